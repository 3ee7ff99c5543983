// Executables and object files, named by a hash of all that went into them.
#pragma once

#include <string>
#include <string_view>

#include "support/files.h"
#include "support/process.h"

namespace mic::driver {

std::string key_of_bytes(std::string_view bytes);
// Covers the words of `command`, and the versions of the programs and files that they name.
std::string key_of_command(const Command& command);

// Many processes may share it, and any entry may vanish at any time.
class Cache {
 public:
  // Throws std::system_error if there is no folder for it.
  Cache();

  std::string program_path(const std::string& key) const;
  std::string object_path(const std::string& key) const;

  // Also counts as a use of the entry.
  static bool has(const std::string& path);
  static bool store(const std::string& path, std::string_view bytes, std::string& error, FileMode mode);
  // Removes the entries that were used least recently, if there are too many.
  void trim() const;

 private:
  std::string folder_;
};

}  // namespace mic::driver

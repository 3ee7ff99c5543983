#include "support/names.h"

#include "support/arena.h"
#include "support/hash_map.h"

namespace mic {
namespace {

// Constant initialisation, so a global may intern a name as it is constructed.
constinit std::vector<std::string_view> texts;

struct Interner {
  Arena letters;
  HashMap<std::string_view, NameId> ids{4096};
};

}  // namespace

NameId intern(std::string_view text) {
  static Interner& table = *new Interner;
  if (const auto found = table.ids.find(text); found != table.ids.end()) return found->second;
  const NameId name{static_cast<uint32_t>(texts.size())};
  const std::span<const char> kept = table.letters.copy(std::span(text));
  table.ids.emplace(texts.emplace_back(kept.data(), kept.size()), name);
  return name;
}

std::string_view text_of(NameId name) { return name ? texts[name.index] : std::string_view(); }

}  // namespace mic

#include <doctest/doctest.h>

#include <array>
#include <filesystem>

#include "support/diagnostics.h"
#include "support/files.h"
#include "support/large_stack.h"
#include "support/process.h"
#include "support/utf8.h"

namespace mic {
namespace {

int depth_reached(int frames) {
  std::array<volatile char, 1024> frame{};
  return frames == 0 ? 0 : depth_reached(frames - 1) + frame[frames % frame.size()] + 1;
}

}  // namespace

TEST_CASE("equal texts are one name") {
  CHECK(intern("total") == intern(std::string("tot") + "al"));
  CHECK(intern("total") != intern("Total"));
  CHECK(text_of(intern("total")) == "total");
}

TEST_CASE("positions count code points, and every kind of line end") {
  Sources sources;
  sources.add({.text = "first"});
  const FileId second = sources.add({.text = "a\r\nb\rc\néx"});
  const Position position = sources.position_at(sources[second].base + 9);
  CHECK(position.file == second);
  CHECK(position.line == 4);
  CHECK(position.column == 2);
  CHECK(sources.line_text(second, 1) == "a");
}

TEST_CASE("overlong, surrogate and unfinished sequences are not UTF-8") {
  for (std::string_view bad : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80"}) {
    CHECK(take_character(bad).text == "\uFFFD");
  }
  std::string_view good = "😀!";
  CHECK(take_character(good).code == U'😀');
  CHECK(good == "!");
}

TEST_CASE("a file keeps every byte, up to the limit") {
  const ScratchFolder scratch;
  const std::string path = scratch.path_of("data");
  const std::string bytes = std::string(size_t{1} << 20U, '\0') + "\r\n";
  std::string error;
  REQUIRE(write_file(path, bytes, error));
  CHECK((read_file(path, error) == bytes));
  CHECK(!read_file(path, error, size_t{1} << 20U));
  CHECK(error == "it is larger than the limit of 1 MiB");
}

TEST_CASE("writing through a link changes its target") {
  const ScratchFolder scratch;
  std::string error;
  REQUIRE(write_file(scratch.path_of("target"), "old", error));
  std::filesystem::create_symlink("target", scratch.path_of("link"));
  REQUIRE(write_file(scratch.path_of("link"), "new", error));
  CHECK(read_file(scratch.path_of("target"), error).value_or("") == "new");
}

TEST_CASE("a process gets its words untouched, and gives its status and both streams") {
  std::string error;
  const Finished finished =
      run_process({"sh", "-c", "echo \"$0\"; echo b >&2; exit 3", "$HOME *"}, error).value_or(Finished{});
  CHECK(finished.status == 3);
  CHECK(finished.output == "$HOME *\nb\n");
  CHECK(!run_process({"./no such program"}, error));
  CHECK(error == "No such file or directory");
}

TEST_CASE("the large stack is deep, and lets exceptions out") {
  int depth = 0;
  call_on_large_stack([&depth] { depth = depth_reached(50'000); });
  CHECK(depth == 50'000);
  CHECK_THROWS_AS(call_on_large_stack([] { throw InternalError{}; }), InternalError);
}

}  // namespace mic

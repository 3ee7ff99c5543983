#include "driver/render.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "driver/excerpt.h"

namespace mic::driver {
namespace {

constexpr Error<std::string_view> kWrong{"E9999", "wrong {}"};
constexpr Warning<> kOdd{"W9999", "odd"};
constexpr Note<> kSeeHere{"see here"};
constexpr Note<> kFixIt{"fix it"};

struct Example {
  explicit Example(std::string text) : file(sources.add({.path = "a.mi", .text = std::move(text)})) {}

  Span span_of(std::string_view text) const {
    const auto begin = static_cast<uint32_t>(sources[file].base + sources[file].text.find(text));
    return {begin, static_cast<uint32_t>(begin + text.size())};
  }
  std::string rendered(Style style = Style::kPlain) const { return render(diagnostics, sources, style); }

  Sources sources;
  FileId file;
  Diagnostics diagnostics;
};

}  // namespace

TEST_CASE("a diagnostic shows its line, its notes and its help") {
  Example example("let limit = 3" + std::string(9, '\n') + "total = 4\n");
  example.diagnostics.report(example.span_of("total"), kWrong, "name")
      .note(example.span_of("limit"), kSeeHere)
      .note({}, kSeeHere)
      .help(kFixIt);
  CHECK(example.rendered() == R"(a.mi:10:1: error[E9999]: wrong name
 10 | total = 4
    | ^^^^^
a.mi:1:5: note: see here
  1 | let limit = 3
    |     -----
    = note: see here
    = help: fix it

1 error. For an explanation, run 'mic explain E9999'.
)");
}

TEST_CASE("a span of several lines is marked on its first") {
  Example example("f(1,\r\n  2)\r\n");
  example.diagnostics.report(example.span_of("(1,\r\n  2)"), kOdd);
  CHECK(example.rendered() == "a.mi:1:2: warning[W9999]: odd\n 1 | f(1,\n   |  ^^^\n\n");
}

TEST_CASE("the end of a file has a place") {
  Example example("x\n");
  const uint32_t end = example.span_of("x\n").end;
  example.diagnostics.report({end, end}, kOdd);
  CHECK(example.rendered() == "a.mi:2:1: warning[W9999]: odd\n 2 | \n   | ^\n\n");
}

TEST_CASE("only the colour style has escapes") {
  Example example("x\x1b[2J\n");
  example.diagnostics.report(example.span_of("x"), kOdd);
  CHECK(example.rendered().find('\x1b') == std::string::npos);
  CHECK(example.rendered(Style::kColour).find("\x1b[1;33mwarning[W9999]\x1b[0m") != std::string::npos);
}

TEST_CASE("JSON has an object a line, in valid UTF-8") {
  Example example("é = 1\n");
  example.diagnostics.report(example.span_of("="), kWrong, "\"\\\n\t\xff").note({}, kSeeHere);
  CHECK(example.rendered(Style::kJson) ==
        R"({"severity": "error", "code": "E9999", "message": "wrong \"\\\n\u0009)"
        "\uFFFD"
        R"(", "file": "a.mi", "line": 1, "column": 3, "end_line": 1, "end_column": 4, "notes": [{"message": )"
        R"("see here", "file": null, "line": null, "column": null, "end_line": null, "end_column": null}], )"
        "\"help\": null}\n");
}

TEST_CASE("a flood of warnings does not hide an error") {
  Example example(std::string(1000, 'x'));
  for (uint32_t at = 1; at < 1000; at++) example.diagnostics.report({at, at + 1}, kOdd);
  example.diagnostics.report({1000, 1001}, kWrong, "end");
  CHECK(std::ranges::count(example.rendered(Style::kJson), '\n') == 201);
  CHECK(example.rendered().find("wrong end") != std::string::npos);
}

TEST_CASE("the caret allows for tabs, wide characters and combining marks") {
  const std::string before = "\t\"日本e\u0301\" + ";
  const Excerpt excerpt = excerpt_of(before + "語", before.size(), before.size() + 3);
  CHECK(excerpt.text == "    \"日本e\u0301\" + 語");
  CHECK(excerpt.indent == 14);
  CHECK(excerpt.width == 2);
}

TEST_CASE("a very long line is cut around the span, between characters") {
  std::string side;
  for (int count = 0; count < 5000; count++) side += "é";
  const Excerpt excerpt = excerpt_of(side + " here " + side, side.size() + 1, side.size() + 5);
  CHECK(excerpt.text.size() < 200);
  CHECK(excerpt.text.starts_with("...é"));
  CHECK(excerpt.text.ends_with("é..."));
  CHECK(excerpt.indent == 3 + 29 + 1);
  CHECK(excerpt.width == 4);
}

}  // namespace mic::driver

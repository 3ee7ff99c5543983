// What golden files cannot hold: exact bytes, generated inputs and spans.
#include <doctest/doctest.h>

#include "syntax/layout.h"
#include "syntax/parse.h"
#include "syntax/scanner.h"

namespace mic::syntax {
namespace {

using namespace std::string_literals;

// The parser's view of `text`: each token as written, and those from the filter by name.
std::string laid_out(std::string text) {
  using enum TokenKind;
  Sources sources;
  Diagnostics diagnostics;
  const SourceFile& file = sources[sources.add({.text = std::move(text)})];
  std::string result;
  for (const Token& token : lay_out(scan(file, diagnostics).tokens, diagnostics)) {
    if (token.is(kEnd)) break;
    if (!result.empty()) result += ' ';
    const bool is_from_filter = ends_line(token) || token.is(kTightLess, kGuardedLet);
    result += is_from_filter ? name_of(token.kind) : text_at(file, token.span);
  }
  return result;
}

struct Parsed {
  explicit Parsed(std::string text)
      : module(parse(sources, sources.add({.text = std::move(text)}), tree, diagnostics)) {}

  std::string dump() const { return print_module(tree, module); }

  std::string errors() const {
    std::string list;
    for (const Diagnostic& error : diagnostics.sorted()) {
      const Position at = sources.position_at(error.span.begin);
      list += fmt::format("{}{}:{} {}", list.empty() ? "" : ", ", at.line, at.column, error.code);
    }
    return list;
  }

  Sources sources;
  ast::Tree tree;
  Diagnostics diagnostics;
  ast::Module module;
};

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  for (size_t done = 0; done < count; done++) result += text;
  return result;
}

std::string replaced(std::string text, std::string_view old, std::string_view to) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + to.size())) {
    text.replace(at, old.size(), to);
  }
  return text;
}

}  // namespace

TEST_CASE("a newline separates lines, and follows the dedents") {
  CHECK(laid_out("a\n  b\n    c\n\nd\n") == "a Indent b Indent c Dedent Dedent Newline d");
  CHECK(laid_out("a\n  b") == "a Indent b Dedent");
  CHECK(laid_out("if a\n  b\nelse\n  c") == "if a Indent b Dedent LineElse Indent c Dedent");
  CHECK(laid_out("  a\n  b") == "a Indent b Dedent");
  CHECK(laid_out("a\n\tb\n    c") == "a Indent b Newline c Dedent");
}

TEST_CASE("a line goes on after an operator and before a member") {
  CHECK(laid_out("a =\n  b *\n c\nd") == "a = b * c Newline d");
  CHECK(laid_out("a\n  .b()\n.0") == "a . b ( ) .0");
  CHECK(laid_out("use m.*\na") == "use m . * Newline a");
  CHECK(laid_out("a b?\nc") == "a b ? Newline c");
}

TEST_CASE("inside brackets, only a lambda or a match opens a block") {
  CHECK(laid_out("f(a,\n    b\n)") == "f ( a , b )");
  CHECK(laid_out("f(fn<A, B>()\n  a\n  b)") == "f ( fn < A , B > ( ) Indent a Newline b Dedent )");
  CHECK(laid_out("f(match a\n  b\n, c)") == "f ( match a Indent b Dedent , c )");
  CHECK(laid_out("f(fn():\n  a, b)") == "f ( fn ( ) : a , b )");
  CHECK(laid_out("f(fn():\n  a\n  b)") == "f ( fn ( ) : Indent a Newline b Dedent )");
}

TEST_CASE("a less-than sign opens type arguments only if it touches a name and is closed") {
  CHECK(laid_out("a<b>()") == "a TightLess b > ( )");
  CHECK(laid_out("a <b>()") == "a < b > ( )");
  CHECK(laid_out("a<b and c>d") == "a < b and c > d");
  CHECK(laid_out("a<b\nc>d") == "a < b Newline c > d");
}

TEST_CASE("an else that no if matches belongs to the let") {
  CHECK(laid_out("let a = b else: c") == "GuardedLet a = b else : c");
  CHECK(laid_out("let a = b if c else d") == "let a = b if c else d");
  CHECK(laid_out("if a: let b = c else: d") == "if a : let b = c else : d");
}

TEST_CASE("how a file was saved does not change its tree") {
  const std::string clean = "fn main() // note\n    #\n    if a\n        go(1,\n    2)\n\n    return\n";
  const std::string tree = Parsed(clean).dump();
  for (const std::string& saved :
       {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), replaced(clean, "\n", " \t\n"),
        replaced(clean, "    ", "\t"), "\xEF\xBB\xBF" + clean, clean.substr(0, clean.size() - 1), clean + "  "}) {
    const Parsed parsed(saved);
    CHECK(parsed.errors() == "");
    CHECK(parsed.dump() == tree);
    CHECK(parsed.sources.text(parsed.module.comments[0].span) == "// note");
  }
  CHECK(Parsed("'a\r\nb\rc\nd'").dump() == "\"a\\nb\\nc\\nd\"\n");
  CHECK(Parsed("r'a\r\nb'").dump() == "\"a\\nb\"\n");
}

TEST_CASE("a file that is not UTF-8 text gets one error at the cause") {
  CHECK(Parsed("\xFF\xFEl\0e\0t\0"s).errors() == "1:1 E0101");
  CHECK(Parsed("\0l\0e\0t"s).errors() == "1:1 E0101");
  CHECK(Parsed("go()\n// caf\xE9 \xE9\n").errors() == "2:7 E0102");
  CHECK(Parsed("'\xED\xA0\x80'").errors() == "1:2 E0102");
  CHECK(Parsed("go('\0')"s).errors() == "1:5 E0103");
}

TEST_CASE("a header cannot end the file in the middle of a line") {
  CHECK(Parsed("fn stub()\n").errors() == "");
  CHECK(Parsed("fn stub()").errors() == "1:10 E0133");
}

TEST_CASE("every kind of nesting has the same limit") {
  struct Shape {
    std::string_view start, open, middle, close;
  };
  for (const Shape shape :
       {Shape{"a = ", "(", "1", ")"}, Shape{"a = ", "not ", "b", ""}, Shape{"let a ", "[", "int", "]"},
        Shape{"let a ", "Box<", "int", ">"}, Shape{"let a ", "fn() ", "int", ""}, Shape{"a = ", "fn(): ", "1", ""},
        Shape{"if let ", "Some(", "b", ")"}, Shape{"", "while a: ", "b", ""}}) {
    const auto nest = [&](size_t depth) {
      return fmt::format("{}{}{}{}{}\n", shape.start, repeated(shape.open, depth), shape.middle,
                         repeated(shape.close, depth), shape.start == "if let " ? " = c" : "");
    };
    CAPTURE(nest(2));
    CHECK(Parsed(nest(kNestingLimit)).errors() == "");
    const Parsed deep(nest(kNestingLimit + 1));
    CHECK(deep.diagnostics.error_count() == 1);
    CHECK(deep.errors().ends_with("E0123"));
    CHECK(deep.module.statements.empty());
  }
}

TEST_CASE("a chain is not nesting") {
  constexpr size_t kLength = size_t{4} * kNestingLimit;
  CHECK(Parsed("a" + repeated(" + -b", kLength)).errors() == "");
  CHECK(Parsed("a" + repeated(".b(c)", kLength)).errors() == "");
  CHECK(Parsed("if a: b\n" + repeated("else if a: b\n", kLength)).errors() == "");
  CHECK(Parsed("x = if a: b" + repeated(" else if a: b", kLength)).errors() == "");
}

TEST_CASE("a statement spans its own tokens and no comment") {
  const Parsed parsed("// a\n@pure\nprivate fn f()\n    g() // b\n\n// c\n(x + 1) * 2\n");
  REQUIRE(parsed.module.statements.size() == 2);
  CHECK(parsed.sources.text(parsed.tree[parsed.module.statements[0]].span) == "@pure\nprivate fn f()\n    g()");
  CHECK(parsed.sources.text(parsed.tree[parsed.module.statements[1]].span) == "(x + 1) * 2");
  REQUIRE(parsed.module.comments.size() == 3);
  CHECK(parsed.module.comments[1].is_trailing);
  CHECK_FALSE(parsed.module.comments[2].is_trailing);
}

}  // namespace mic::syntax

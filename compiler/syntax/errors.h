// The diagnostics of scanning and parsing. docs/diagnostics/syntax.md explains each.
#pragma once

#include "support/diagnostics.h"

namespace mic::syntax {

using Text = std::string_view;

// Bytes and characters

inline constexpr Error<> kUtf16{"E0101", "this file is saved as UTF-16 or UTF-32"};
inline constexpr Error<unsigned> kInvalidUtf8{"E0102", "byte 0x{:02X} is not valid UTF-8"};
inline constexpr Note<> kSaveAsUtf8{"save the file as UTF-8"};
inline constexpr Error<> kNulByte{"E0103", "the file holds a NUL byte"};
inline constexpr Note<> kEscapeNul{"remove it; in a string, write '\\0'"};
inline constexpr Error<Text> kStrayCharacter{"E0104", "unexpected character {}"};
inline constexpr Note<> kOnlyAscii{"outside strings and comments, only ASCII is allowed"};
inline constexpr Note<> kNoLineSplicing{"to continue a line, end it with an operator or put it in parentheses"};
inline constexpr Error<Text, Text> kLookalike{"E0105", "found {} ({})"};
inline constexpr Note<Text> kReplaceWith{"replace it with {}"};

// Literals and comments

inline constexpr Error<> kUnclosedString{"E0106", "this string is never closed"};
inline constexpr Note<char> kCloseString{"end it with {}"};
inline constexpr Error<> kUnclosedComment{"E0107", "this comment is never closed"};
inline constexpr Note<> kCommentsNest{"comments nest, so each '/*' needs its own '*/'"};
inline constexpr Error<Text> kMalformedNumber{"E0108", "'{}' is not a valid number"};
inline constexpr Note<> kUnderscoreBetweenDigits{"an underscore must stand between two digits"};
inline constexpr Note<> kDigitsOfRadix{"'0b' takes the digits 0 and 1, '0o' takes 0 to 7, and '0x' 0 to 9 and A to F"};
inline constexpr Error<> kIntegerTooLarge{"E0109", "this integer is too large"};
inline constexpr Note<> kLargestInteger{"the largest integer literal is 2^127 - 1"};
inline constexpr Error<Text> kBadEscape{"E0110", "invalid escape: {}"};
inline constexpr Note<unsigned> kUseUnicodeEscape{"for that character, write '\\u{{{:X}}}'"};
inline constexpr Error<size_t> kNotOneByte{"E0111", "a byte literal holds one byte, but this has {}"};
inline constexpr Note<> kUseByteString{"for an array of bytes, use double quotes: b\"...\""};
inline constexpr Error<> kUnclosedHole{"E0112", "this '{{' opens a hole that the f-string never closes"};
inline constexpr Note<> kHoleRules{"inside a hole, use the other kind of quote; for a brace as text, write '\\{{'"};
inline constexpr Error<> kBackslashInHole{"E0113", "a hole of an f-string cannot hold a backslash"};
inline constexpr Note<> kNameTheValue{"give the value a name with 'let', and put the name in the hole"};
inline constexpr Error<> kEmptyHole{"E0114", "this hole of the f-string is empty"};
inline constexpr Note<> kFillHole{"put an expression in it; for braces as text, write '\\{{\\}}'"};
inline constexpr Error<int> kFormatTooWide{"E0115", "a format's width and decimals cannot exceed {}"};
inline constexpr Error<> kBadFormatSpec{"E0116", "what follows this ':' is not a format specifier"};
inline constexpr Note<> kFormatSpecForm{
    "the form is [[fill]<|>|^][+][0][width][.decimals][x|X|b|o|e], as in '{{x:>8.2}}'"};

// Brackets and layout

inline constexpr Error<Text> kUnclosedBracket{"E0120", "this '{}' is never closed"};
inline constexpr Note<Text> kAddCloser{"add the missing '{}'"};
inline constexpr Error<Text> kUnopenedBracket{"E0121", "this '{}' closes nothing"};
inline constexpr Error<> kUnevenIndent{"E0122", "the indentation of this line matches no enclosing block"};
inline constexpr Note<unsigned, unsigned, unsigned> kIndentChoices{
    "indent it by {} or {} rather than {} (a tab counts as 4 spaces)"};
inline constexpr Error<uint32_t> kTooDeep{"E0123", "nesting is deeper than the limit of {} levels"};
inline constexpr Note<> kFlatten{"move the inner parts into variables or functions"};

// Grammar

inline constexpr Error<std::string, std::string> kExpected{"E0130", "expected {}, found {}"};
inline constexpr Note<> kStringStartsHere{"this string runs over several lines; is its closing quote missing?"};
inline constexpr Note<> kColonBeforeInlineBody{"a body on the same line needs a ':' before it"};
inline constexpr Note<> kMembersOfValueType{
    "a struct's field is written as in 'size int'; only a class has 'let' and 'var'"};
inline constexpr Error<Text> kKeywordAsName{"E0131", "'{}' is a reserved word and cannot be a name here"};
inline constexpr Note<Text> kRename{"choose another name, such as '{}_'"};
inline constexpr Error<> kStrayElse{"E0132", "this 'else' belongs to no 'if'"};
inline constexpr Note<> kAlignElse{"an 'else' comes directly after the body of its 'if', at the same indentation"};
inline constexpr Error<> kMissingBody{"E0133", "expected a body"};
inline constexpr Note<> kWriteBody{"indent the body on the next line, or write it after a ':'"};
inline constexpr Error<> kDoWithoutTest{"E0134", "this 'do' loop has no 'while' or 'until' after its body"};
inline constexpr Error<> kBadAssignTarget{"E0135", "cannot assign to this expression"};
inline constexpr Note<> kAssignTargets{"assign to a variable, a field or an element; to compare, write '=='"};
inline constexpr Error<NameId> kConstWithoutValue{"E0136", "constant '{}' needs a value"};
inline constexpr Error<NameId> kParameterWithoutType{"E0137", "parameter '{}' needs a type"};
inline constexpr Note<NameId> kWriteParameterType{"write the type after the name, as in '{} int'"};
inline constexpr Error<Text, Text> kModifierClash{"E0138", "a function cannot be both '{}' and '{}'"};
inline constexpr Error<Text> kRepeatedModifier{"E0139", "'{}' is written twice"};
inline constexpr Error<NameId> kUnknownRuntime{"E0140", "there is no runtime called '{}'"};
inline constexpr Note<> kKnownRuntimes{"the runtimes are \"core\", which is the default, and \"gpu\""};
inline constexpr Error<NameId> kEmptyEnum{"E0141", "enum '{}' needs at least one variant"};
inline constexpr Error<size_t> kForallRank{"E0142", "'forall' takes at most three variables, but this has {}"};
inline constexpr Error<size_t, size_t> kForallMismatch{
    "E0143", "'forall' needs a range for each variable, but this has {} for {}"};
inline constexpr Error<> kRangeLoopVariables{"E0144", "a loop over a range has one variable"};
inline constexpr Error<> kDuplicatePattern{"E0145", "this pattern appears twice in the match"};
inline constexpr Note<> kFirstPattern{"it first appears here"};
inline constexpr Error<NameId, Text, size_t> kTypeArgumentCount{"E0146", "'{}' takes {}, but this has {}"};
inline constexpr Error<NameId> kLetNeedsElse{"E0147", "the pattern '{}(...)' may not match, so it needs an 'else'"};
inline constexpr Note<> kWriteLetElse{"add 'else' and a body that leaves, or use 'if let'"};
inline constexpr Error<> kPublicRuntime{"E0148", "a runtime function cannot be marked 'public'"};
inline constexpr Note<> kPublicAlready{"remove the word: outside a class, it is public already"};

// Habits from other languages

inline constexpr Error<Text> kHabitLogic{"E0160", "Miri has no '{}' operator"};
inline constexpr Error<> kHabitBang{"E0161", "Miri has no '!' operator"};
inline constexpr Error<> kHabitTypeColon{"E0162", "a type follows its name without a ':'"};
inline constexpr Error<> kHabitArrow{"E0163", "Miri has no '->'"};
inline constexpr Error<> kHabitFatArrow{"E0164", "Miri has no '=>'"};
inline constexpr Error<> kHabitBraces{"E0165", "blocks are marked by indentation, not by braces"};
inline constexpr Error<Text> kHabitFunctionWord{"E0166", "functions are declared with 'fn', not '{}'"};
inline constexpr Error<Text> kHabitElif{"E0167", "Miri has no '{}'"};
inline constexpr Error<> kHabitSemicolon{"E0168", "statements end at the end of the line, without a ';'"};
inline constexpr Error<Text> kHabitIncrement{"E0169", "Miri has no postfix '{}'"};
inline constexpr Error<Text> kHabitOperator{"E0170", "Miri has no '{}' operator"};
inline constexpr Error<> kHabitTernary{"E0171", "Miri has no '? :' operator"};
inline constexpr Error<Text> kHabitKeyword{"E0172", "'{}' is not a keyword of Miri"};
inline constexpr Error<> kHabitTypeFirst{"E0173", "a type comes after the name, not before it"};
inline constexpr Error<> kHabitCountingFor{"E0174", "a 'for' loop has no parentheses and no counter clauses"};
inline constexpr Error<> kHabitSuffix{"E0175", "a number cannot have a suffix"};
inline constexpr Error<> kHabitHash{"E0176", "a '#' starts a comment only if a space follows it"};
inline constexpr Error<> kHabitTripleQuote{"E0177", "Miri has no triple-quoted strings"};
inline constexpr Error<> kHabitBraceLiteral{"E0178", "a value is built with parentheses, not with braces"};
inline constexpr Error<> kHabitClosure{"E0179", "a lambda's parameters do not stand between bars"};

inline constexpr Note<> kWriteAnd{"write 'and'"};
inline constexpr Note<> kWriteOr{"write 'or'"};
inline constexpr Note<> kWriteNot{"write 'not'"};
inline constexpr Note<> kDropBang{"call a function without it; for the value of an option, use '?\?' or 'if let'"};
inline constexpr Note<> kWriteEqual{"compare with '==' or '!='"};
inline constexpr Note<> kWritePow{"call 'pow' from 'system.math'"};
inline constexpr Note<> kWriteCompound{"write '+= 1' or '-= 1'"};
inline constexpr Note<> kWriteConditional{"write 'a if condition else b'"};
inline constexpr Note<> kWriteCast{"give the variable a type, or convert the number, as in '5 as u8'"};
inline constexpr Note<> kWriteLet{"declare a variable with 'let x = ...' or 'var x = ...'"};
inline constexpr Note<> kWriteVar{"declare a variable that can change with 'var'"};
inline constexpr Note<> kWriteVariable{"write it as in 'var count int = 0'"};
inline constexpr Note<> kWriteFunction{"write it as in 'fn add(a int, b int) int'"};
inline constexpr Note<> kWriteLambda{"write a lambda as in 'fn(x int) int: x + 1'"};
inline constexpr Note<> kWriteArmOrLambda{"an arm is 'pattern: value', and a lambda 'fn(x int) int: x + 1'"};
inline constexpr Note<> kWriteDotOrColon{"a member is 'value.name', and an arm 'pattern: value'"};
inline constexpr Note<> kWriteCall{"call the type, as in 'Point(x: 1, y: 2)'"};
inline constexpr Note<> kWriteElseIf{"write 'else if'"};
inline constexpr Note<> kWriteFor{"write 'for i in 0..n' or 'for item in items'"};
inline constexpr Note<> kWriteForever{"write 'forever'"};
inline constexpr Note<> kWriteMatch{"write 'match value', and under it an arm 'pattern: result' for each case"};
inline constexpr Note<> kWriteResult{"there are no exceptions: return a 'Result', and use 'match' or '?' on it"};
inline constexpr Note<> kWriteUse{"bring in a module with 'use', as in 'use system.math'"};
inline constexpr Note<> kWritePublic{"write 'public'"};
inline constexpr Note<> kWriteTrait{"write 'trait'"};
inline constexpr Note<> kWriteMethods{"write methods inside their type, and name its traits after 'implements'"};
inline constexpr Note<> kWriteComment{"write '# ' or '//' before a comment"};
inline constexpr Note<> kWritePlainString{"an ordinary string may span lines, and a comment starts with '//'"};
inline constexpr Note<> kRemoveColon{"remove the ':', as in 'let count int = 0' or 'fn twice(n int) int'"};
inline constexpr Note<> kRemoveBraces{"remove the braces, and indent the lines between them"};
inline constexpr Note<> kRemoveSemicolon{"remove the ';'"};
inline constexpr Note<> kOneStatementALine{"put each statement on a line of its own"};

}  // namespace mic::syntax

// The checker's diagnostics. docs/diagnostics/check.md explains each code.
#pragma once

#include "support/diagnostics.h"

namespace mic::check {

using Text = std::string_view;

// Names and modules

inline constexpr Error<NameId> kUnknownName{"E0201", "cannot find '{}' in this scope"};
inline constexpr Error<NameId> kUnknownTypeName{"E0202", "cannot find a type called '{}'"};
inline constexpr Error<NameId> kUsedBeforeDeclaration{"E0203", "'{}' is used before its declaration"};
inline constexpr Error<NameId> kDeclaredTwice{"E0204", "'{}' is declared twice"};
inline constexpr Error<NameId> kRedeclared{"E0205", "'{}' is already declared in this scope"};
inline constexpr Error<Text, NameId, Text> kForbiddenShadowing{"E0206", "the {} '{}' cannot shadow a {}"};
inline constexpr Error<NameId> kReservedName{"E0207", "the name '{}' is reserved"};
inline constexpr Error<Text, NameId> kDefinitionCycle{"E0208", "the {} '{}' is defined in terms of itself"};
inline constexpr Error<Text> kNotAtTopLevel{"E0209", "{} can stand only at the top level of a file"};
inline constexpr Error<Text, Text> kNotAValue{"E0210", "'{}' is a {}, not a value"};
inline constexpr Error<Text> kOutsideMethod{"E0211", "'{}' can be used only in an instance method"};
inline constexpr Error<> kBadModuleRoot{"E0212", "a module path must start with 'system' or 'local'"};
inline constexpr Error<Text> kNoSuchModule{"E0213", "cannot find the module '{}'"};
inline constexpr Error<Text> kImportCycle{"E0214", "modules import each other: {}"};
inline constexpr Error<Text, NameId> kNotExported{"E0215", "the module '{}' does not declare '{}'"};
inline constexpr Error<NameId, Text> kPrivateToModule{"E0216", "'{}' is private to the module '{}'"};
inline constexpr Error<NameId> kImportClash{"E0217", "the name '{}' stands for two different things"};
inline constexpr Error<Text> kOwnResult{"E0218", "a module with its own 'Result' cannot import '{}'"};
inline constexpr Error<NameId> kConstructorNotImported{"E0219", "the constructor '{}' needs its module"};
inline constexpr Error<> kStatementBesideMain{"E0220",
                                              "a file with 'main' can hold only declarations at its top level"};
inline constexpr Error<> kBadMain{"E0221", "'main' takes no parameters, and gives an integer or nothing"};
inline constexpr Error<> kRegexNotImported{"E0222", "the methods of a Regex need its module"};

inline constexpr Note<NameId> kDidYouMean{"did you mean '{}'?"};
inline constexpr Note<Text> kAddUse{"add 'use {}'"};
inline constexpr Note<NameId> kWriteSelf{"members are reached through 'self': write 'self.{}'"};
inline constexpr Note<NameId, NameId> kQualify{"write '{}.{}'"};
inline constexpr Note<Text> kSpelledHere{"Miri spells this '{}'"};
inline constexpr Note<NameId> kDeclaredHere{"'{}' is declared here"};
inline constexpr Note<> kFirstDeclared{"first declared here"};
inline constexpr Note<> kFirstMeaning{"it gets its first meaning here"};
inline constexpr Note<> kOnlyImported{"it is only imported there, and imports are not passed on"};
inline constexpr Note<Text> kPrivateThere{"it is private to the module '{}'"};
inline constexpr Note<> kRenameImport{"import only the names you need, or rename one with 'as'"};
inline constexpr Note<> kAssignInstead{"to change a 'var', assign to it without a keyword"};
inline constexpr Note<> kMoveIntoMain{"move this into 'main'"};
inline constexpr Note<Text, Text> kUnreadable{"cannot read {}: {}"};

// Written types and generics

inline constexpr Error<Text, Text, size_t> kTypeArgumentCount{"E0301", "'{}' takes {}, not {}"};
inline constexpr Error<Text, Text, Text> kBoundNotMet{"E0302", "'{}' does not meet the bound '{} {}'"};
inline constexpr Error<NameId, Text, Text> kWrongArgumentKind{"E0303", "the parameter '{}' takes a {}, not a {}"};
inline constexpr Error<Text> kNotConstant{"E0304", "{} must be a constant integer"};
inline constexpr Error<int64_t> kNegativeSize{"E0305", "an Array cannot have the size {}"};
inline constexpr Error<Text, Text> kBadKey{"E0306", "'{}' cannot be a key or a set element, because {}"};
inline constexpr Error<> kHalfOnHost{"E0307", "'f16' can be used only on the GPU"};
inline constexpr Error<NameId> kAliasWithoutDefinition{"E0308", "the type '{}' has no definition"};
inline constexpr Error<NameId, Text> kCannotInfer{"E0309", "cannot infer the type argument '{}' of '{}'"};
inline constexpr Error<Text> kNotAType{"E0310", "'{}' is a value, not a type"};

inline constexpr Note<> kBoundHere{"the bound is declared here"};
inline constexpr Note<> kWhatIsConstant{"use literals, operators and 'const' names that have constant values"};
inline constexpr Note<NameId> kDefineAlias{"write 'type {} is ...'"};
inline constexpr Note<Text> kWriteTypeArguments{"write the type arguments: '{}<...>'"};

// Declarations

inline constexpr Error<NameId> kEmptyStruct{"E0320", "the struct '{}' has no fields"};
inline constexpr Error<NameId> kInfiniteSize{"E0321", "the struct '{}' contains itself, so it has no finite size"};
inline constexpr Error<Text, Text> kBadParent{"E0322", "expected {} here, found '{}'"};
inline constexpr Error<NameId> kInheritanceCycle{"E0323", "'{}' inherits from itself"};
inline constexpr Error<Text, Text> kMemberNotAllowed{"E0324", "{} cannot be declared in {}"};
inline constexpr Error<NameId> kNoTypeOrValue{"E0325", "'{}' needs a type or a value"};
inline constexpr Error<NameId, Text> kHidesInherited{"E0326", "'{}' is already the name of an inherited {}"};
inline constexpr Error<NameId, NameId> kAbstractInConcrete{"E0327",
                                                           "'{}' has no body, but '{}' is not an abstract class"};
inline constexpr Error<NameId> kAbstractWithBody{"E0328", "the abstract method '{}' cannot have a body"};
inline constexpr Error<NameId, NameId, NameId> kMissingMethod{"E0329", "'{}' lacks the method '{}' that '{}' requires"};
inline constexpr Error<NameId, NameId, Text> kBadOverride{"E0330", "'{}' does not match the method of '{}': {}"};
inline constexpr Error<NameId, NameId, NameId, NameId> kConflictingDefaults{
    "E0331", "'{}' gets a default '{}' from both '{}' and '{}'"};
inline constexpr Error<> kBadInit{"E0332", "'init' is an instance method without a result"};
inline constexpr Error<> kBadDrop{"E0333", "'drop' is an instance method without other parameters or a result"};
inline constexpr Error<> kMisplacedSelf{
    "E0334", "'self' can only be the first parameter of an instance method, with its own type"};
inline constexpr Error<Text> kBadNumbering{"E0335", "in a numbered enum, {}"};
inline constexpr Error<NameId> kUnknownAttribute{"E0336", "there is no attribute '@{}'"};
inline constexpr Error<NameId, Text> kMisplacedAttribute{"E0337", "'@{}' applies only to {}"};
inline constexpr Error<NameId, Text> kAttributeArgument{"E0338", "'@{}' {}"};

inline constexpr Note<> kBreakContainment{"hold it through an optional, a List or a class"};
inline constexpr Note<> kExtendsOrImplements{"a class 'extends' one class and 'implements' traits"};
inline constexpr Note<> kGiveBody{"give it a body; 'pass' does nothing"};
inline constexpr Note<NameId> kCycleThrough{"the cycle goes through '{}'"};
inline constexpr Note<> kRequiredHere{"it is required here"};
inline constexpr Note<Text> kAddMethod{"add '{}'"};
inline constexpr Note<Text> kInheritedIs{"the inherited method is '{}'"};
inline constexpr Note<NameId> kChooseDefault{"give it its own '{}'"};

// Expressions

inline constexpr Error<Text, Text> kMismatch{"E0401", "expected '{}', found '{}'"};
inline constexpr Error<Text, Text> kLiteralTooBig{"E0402", "{} does not fit in '{}'"};
inline constexpr Error<Text, Text, Text> kBadOperands{"E0403", "'{}' cannot be applied to '{}' and '{}'"};
inline constexpr Error<Text, Text> kBadOperand{"E0404", "'{}' cannot be applied to '{}'"};
inline constexpr Error<Text, Text> kBadCast{"E0405", "cannot cast '{}' to '{}'"};
inline constexpr Error<> kDivisionByZero{"E0406", "division by zero"};
inline constexpr Error<Text> kBadRangeEnd{"E0407", "the ends of a range are numbers, not '{}'"};
inline constexpr Error<Text> kUnprintable{"E0408", "a value of type '{}' cannot be formatted"};
inline constexpr Error<Text, Text> kBadFormatSpec{"E0409", "this format is for {}, not for '{}'"};
inline constexpr Error<Text> kBadRegex{"E0410", "invalid regular expression: {}"};
inline constexpr Error<Text, Text> kNotIndexable{"E0411", "a value of type '{}' cannot be {}"};
inline constexpr Error<Text> kBadIndexType{"E0412", "an index must be an integer, not '{}'"};
inline constexpr Error<Text, Text> kOutOfBounds{"E0413", "{} is out of bounds for '{}'"};
inline constexpr Error<Text, NameId> kNoSuchMember{"E0414", "'{}' has no member called '{}'"};
inline constexpr Error<NameId, Text, NameId> kMemberNotVisible{"E0415", "'{}' is {} in '{}'"};
inline constexpr Error<NameId, NameId> kStaticOnValue{"E0416", "the static method '{}' is called on its type, '{}'"};
inline constexpr Error<NameId, Text> kInstanceOnType{"E0417", "'{}' belongs to each value of '{}', not to the type"};
inline constexpr Error<Text> kBadSuper{"E0418", "'super' {}"};
inline constexpr Error<NameId, Text> kNotOnTraitValue{"E0419", "'{}' cannot be called on a trait value, because it {}"};
inline constexpr Error<Text, Text> kAssignImmutable{"E0420", "cannot {}, because {}"};
inline constexpr Error<NameId> kAssignLetField{"E0421",
                                               "the 'let' field '{}' can be assigned only in its class's 'init'"};
inline constexpr Error<NameId, NameId> kMutateConstant{"E0422", "'{}' would change the constant '{}'"};
inline constexpr Error<NameId> kForallAssigns{"E0423", "a 'forall' cannot assign '{}', which is declared outside it"};
inline constexpr Error<Text> kDiscardedMustUse{"E0424", "this '{}' must be used"};
inline constexpr Error<> kMisplacedAwait{"E0425",
                                         "'await' can be used only in an 'async' function or at the top level"};
inline constexpr Error<Text, Text> kTryCannotReturn{"E0426", "'?' may return '{}', {}"};

inline constexpr Note<Text> kCastIt{"convert it with 'as {}'"};
inline constexpr Note<Text, Text> kCastOperand{"convert the {} side with 'as {}'"};
inline constexpr Note<Text> kParseIt{"parse it with 'to_{}()'"};
inline constexpr Note<NameId, Text> kImplementOperator{"'{}' would need to implement '{}', from 'system.operators'"};
inline constexpr Note<> kNeverNone{"the left side is not optional, so it needs no fallback"};
inline constexpr Note<> kNotBindsTightly{"'not' applies to the one operand after it: write 'not (...)' to negate more"};
inline constexpr Note<> kNotAsync{"this function is not 'async'"};
inline constexpr Note<> kFunctionHere{"the function is declared here"};
inline constexpr Note<Text> kWriteFloat{"write it as a float: '{}.0'"};
inline constexpr Note<> kUnwrapIt{"an optional may be None: give a fallback with '?\?', or look inside with 'if let'"};
inline constexpr Note<> kFormatIt{"make text of it with an f-string: f\"{{...}}\""};
inline constexpr Note<> kCopyToList{"'List(...)' makes a List of an Array"};
inline constexpr Note<> kEmptySet{"'{{}}' is a Map; an empty Set is 'Set<T>()'"};
inline constexpr Note<Text> kArrayCannotGrow{
    "an Array has a fixed size; to get a List, write its type, as in 'var xs [{}] = [...]'"};
inline constexpr Note<Text> kWrapIt{"wrap it: '{}(...)'"};
inline constexpr Note<> kTestOptional{"test it with 'is_some()', or look inside with 'if let Some(value) = ...'"};
inline constexpr Note<> kMapError{"convert the error first, with 'map_err(...)'"};
inline constexpr Note<Text> kHandleInstead{"handle it here instead, with 'let {}(value) = ... else' or 'match'"};
inline constexpr Note<> kCallIt{"add '(...)' to call it"};
inline constexpr Note<> kCompareIt{"nothing converts to 'bool': compare it, as in 'n != 0'"};
inline constexpr Note<> kStructIsNoTraitValue{
    "only an object of a class can be a trait value; take a bounded type parameter instead"};
inline constexpr Note<> kAnnotateUnknown{
    "'_' is a part that nothing determined; write the type where the value is made, as in 'var xs [int] = []'"};
inline constexpr Note<Text, Text> kRangeOfType{"'{}' holds {}"};
inline constexpr Note<Text, Text> kImplementTrait{"'{}' would need to implement '{}'"};
inline constexpr Note<> kUseLogical{"use 'and', 'or' or '!=' for 'bool'"};
inline constexpr Note<> kAddToString{"give it a method 'to_string() String'"};
inline constexpr Note<NameId> kAddBound{"a type parameter has only the members of its bound: write '{} extends ...'"};
inline constexpr Note<> kUseVar{"declare it with 'var' to allow this"};
inline constexpr Note<NameId> kUseOutOrCopy{"mark it 'out' to change the caller's variable, or copy '{}' into a 'var'"};
inline constexpr Note<> kHandleOrDiscard{"handle it with 'match' or '?', or discard it with 'let _ = ...'"};

// Calls

inline constexpr Error<Text> kNotCallable{"E0501", "a value of type '{}' cannot be called"};
inline constexpr Error<Text, Text> kMissingArgument{"E0502", "this call of '{}' lacks {}"};
inline constexpr Error<Text, Text, size_t> kTooManyArguments{"E0503", "'{}' takes {}, not {}"};
inline constexpr Error<Text, NameId> kUnknownArgument{"E0504", "'{}' takes no argument called '{}'"};
inline constexpr Error<NameId> kRepeatedArgument{"E0505", "the argument '{}' is given twice"};
inline constexpr Error<> kPositionalAfterNamed{"E0506", "a positional argument cannot follow a named one"};
inline constexpr Error<Text, Text> kOutTypeDiffers{"E0507",
                                                   "an 'out' argument must have exactly the type '{}', not '{}'"};
inline constexpr Error<Text> kOutTwice{"E0508", "'{}' is passed as 'out' twice"};
inline constexpr Error<Text, Text> kCannotConstruct{"E0509", "'{}' cannot be constructed, because {}"};
inline constexpr Error<Text, Text, Text> kBadArgumentFamily{"E0510", "'{}' takes {}, not '{}'"};

inline constexpr Note<> kFirstGiven{"first given here"};
inline constexpr Note<Text> kBracketElements{"put the elements in brackets: '{}([...])'"};

// Control flow and patterns

inline constexpr Error<Text> kJumpOutsideLoop{"E0601", "'{}' is not inside a loop"};
inline constexpr Error<Text> kNotIterable{"E0602", "cannot loop over a value of type '{}'"};
inline constexpr Error<Text> kLoopVariables{"E0603", "too many loop variables: {}"};
inline constexpr Error<> kBadForallRange{"E0604", "'forall' runs only over written ranges of integers"};
inline constexpr Error<Text> kMissingElse{"E0605", "this conditional gives '{}', so it needs an 'else'"};
inline constexpr Error<Text, Text> kBranchesDisagree{"E0606", "this gives '{}', but an earlier branch gives '{}'"};
inline constexpr Error<Text> kMissingValue{"E0607", "not every path gives the expected '{}'"};
inline constexpr Error<> kReturnWithValue{"E0608", "a function without a result type cannot return a value"};
inline constexpr Error<Text> kReturnWithoutValue{"E0609", "this 'return' needs a value of type '{}'"};
inline constexpr Error<> kElseMustLeave{"E0610",
                                        "the 'else' of a binding must end in 'return', 'break', 'continue' or 'panic'"};
inline constexpr Error<> kNegatedPattern{"E0611", "'unless' and 'until' cannot take a pattern"};
inline constexpr Error<Text, Text> kPatternMismatch{"E0612", "{} cannot match a value of type '{}'"};
inline constexpr Error<Text, Text, size_t> kPatternLength{"E0613", "'{}' has {}, but the pattern has {}"};
inline constexpr Error<NameId> kAlternativesDiffer{"E0614", "every alternative must bind '{}', with the same type"};
inline constexpr Error<Text> kNotCovered{"E0615", "this match does not cover {}"};
inline constexpr Error<Text> kRefutableBinding{"E0616", "this pattern does not cover {}"};
inline constexpr Error<Text> kNotAPattern{"E0617", "'{}' is neither a variant nor a constant"};

inline constexpr Note<> kLoopOverRange{"to count, loop over a range: '0..n'"};
inline constexpr Note<> kEarlierBranch{"the earlier branch is here"};
inline constexpr Note<> kEndWithOk{"end it with 'Ok(())'"};
inline constexpr Note<> kPathEndsHere{"a path ends here without a value"};
inline constexpr Note<Text> kDeclareResult{"write the result type after the parameters: '{}'"};
inline constexpr Note<> kAddArms{"add an arm for each, or a final '_' arm"};
inline constexpr Note<> kMayGrow{"a '@non_exhaustive' enum may gain variants, so it needs a final '_' arm"};
inline constexpr Note<> kUseLetElse{"use 'if let', or add an 'else' that leaves"};

// Warnings

inline constexpr Warning<NameId> kUnusedVariable{"W0201", "'{}' is never used"};
inline constexpr Warning<Text> kUnusedImport{"W0202", "nothing uses the import of '{}'"};
inline constexpr Warning<> kUnreachableArm{"W0203", "this pattern is never reached, because earlier arms cover it"};
inline constexpr Warning<Text> kPartialMatch{"W0204", "this match panics for {}"};
inline constexpr Warning<> kDoubleNegation{"W0205", "this negates twice, and changes nothing"};
inline constexpr Warning<NameId> kNeedlessOptional{"W0206", "'{}' is declared optional, but can never be None"};
inline constexpr Warning<NameId> kCaptureChanged{"W0207", "this changes a copy of '{}' that lasts only for one call"};
inline constexpr Warning<Text> kChangeLost{"W0208", "this changes a copy, '{}', that is not read again"};
inline constexpr Warning<NameId, NameId> kWriteThroughLost{"W0209",
                                                           "used as a value, '{}' cannot change the caller's '{}'"};
inline constexpr Warning<NameId, NameId> kDeprecated{"W0210", "'{}' is deprecated: {}"};
inline constexpr Warning<> kMustUseKeyword{"W0211", "the keyword 'must_use' is deprecated; write '@must_use'"};
inline constexpr Warning<> kStatementNotRun{"W0212", "the statements of an imported module are not run"};
inline constexpr Warning<NameId> kBindsVariantName{"W0213", "'{}' matches anything here, and binds it"};
inline constexpr Warning<NameId> kConstantReadsVariable{
    "W0214", "constants are computed first, so this reads '{}' before it has a value"};
inline constexpr Warning<NameId> kMissingFormatMark{"W0215", "'{{{}}}' is plain text in this string"};
inline constexpr Warning<> kNegativeIndex{"W0216", "a negative index always panics"};
inline constexpr Warning<NameId> kParameterCopyChanged{"W0217", "this changes only the lambda's own copy of '{}'"};

inline constexpr Note<NameId> kUnderscoreIt{"remove it, or call it '_{}'"};
inline constexpr Note<> kUseLet{"declare the constant with 'let' instead"};
inline constexpr Note<> kAddFormatMark{
    "put 'f' before the opening quote to show the variable, or write '\\{{' for a brace"};
inline constexpr Note<> kCountFromEnd{"count from 'length()', or use 'last()'"};
inline constexpr Note<> kSubtractOne{"to count down, write '-= 1'"};
inline constexpr Note<> kCaptureAnObject{"a closure copies what it captures; to keep state, capture an object"};

}  // namespace mic::check

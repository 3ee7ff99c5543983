// The grammar of Miri. The layout filter has already turned indentation into NL, INDENT and DEDENT; NL separates
// lines, so none stands before an INDENT or a DEDENT, and one follows the DEDENTs.
%require "3.8"
%expect 0

// Bison's C skeleton takes less than half the time of its C++ one.
%define api.pure full
%define api.location.type {Span}
%define api.token.prefix {kParsed}
%define api.token.raw
%define lr.type ielr
%define parse.error custom
%define parse.lac full
%locations

%param {Feed& feed}
%parse-param {Builder& b} {Diagnostics& diagnostics} {Arena& stacks} {bool explains}

%code requires {
#include "syntax/builder.h"

using namespace mic;
using namespace mic::syntax;

// Thrown at the first one, unless the parser was asked to explain them.
struct SyntaxError {};
}

%code {
#include "syntax/unexpected.h"

using namespace mic::ast;

namespace {

// Indexed by TokenKind.
#define MIC_PARSER_KIND(name, spelling) kParsed##name,
constexpr std::array kParserKinds{MIC_TOKENS(MIC_PARSER_KIND)};

int yylex(YYSTYPE* value, Span* span, Feed& feed) {
  const Token& token = feed.next();
  value->token = &token;
  *span = token.span;
  return kParserKinds[static_cast<size_t>(token.kind)];
}

// Only for a lack of memory.
void yyerror(const Span*, Feed&, Builder&, Diagnostics&, Arena&, bool, const char*) { throw std::bad_alloc(); }

template <class Item>
void double_stack(Item** stack, ptrdiff_t bytes, Arena& arena) {
  *stack = static_cast<Item*>(std::memcpy(arena.allocate(2 * bytes, alignof(Item)), *stack, bytes));
}

}  // namespace

// An `else if` chain deepens the stacks without limit.
#define YYMAXDEPTH INT32_MAX
#define yyoverflow(message, states, states_bytes, values, values_bytes, spans, spans_bytes, depth) \
  (double_stack(states, states_bytes, stacks), double_stack(values, values_bytes, stacks),         \
   double_stack(spans, spans_bytes, stacks), *(depth) *= 2)
#define YYLLOC_DEFAULT(whole, parts, count) \
  ((whole) = {(count) > 0 ? (parts)[1].begin : (parts)[0].end, (parts)[count].end})
}

%initial-action {
  static_cast<void>(yynerrs);  // Clang warns that it is never read.
  // Lookahead correction is a fifth of parsing, and only an explanation needs it.
#define yy_lac(...) (explains ? yy_lac(__VA_ARGS__) : 0)
}

%union {
  YYSTYPE() {}

  const Token* token;
  bool flag;
  Span span;
  ast::Name name;
  ast::ExprId expr;
  ast::StmtId stmt;
  ast::TypeId type;
  ast::PatternId pattern;
  ast::FunctionId function;

  ast::Alias alias;
  ast::Argument argument;
  ast::Arm arm;
  ast::Attribute attribute;
  ast::Binding binding;
  ast::Bound bound;
  ast::Condition condition;
  ast::FormatSpec spec;
  ast::FunctionTypeParameter type_parameter;
  ast::Generic generic;
  ast::ImportItem import;
  ast::LoopVariable loop_variable;
  ast::MapEntry entry;
  ast::Parameter parameter;
  ast::Residency residency;
  ast::Variant variant;
  ast::Visibility visibility;
  Body body;
  Decoration decoration;
  Guard guard;
  Members members;
  Modifiers modifiers;
  TypeHead head;

  ast::Block block;
  ast::List<ast::Generic> generic_list;
  ast::List<ast::Parameter> parameter_list;
  ast::List<ast::PatternId> pattern_list;
  ast::List<ast::TypeId> type_list;

  Run<ast::Alias> aliases;
  Run<ast::Argument> arguments;
  Run<ast::Arm> arms;
  Run<ast::Attribute> attributes;
  Run<ast::Binding> bindings;
  Run<ast::ExprId> exprs;
  Run<ast::FunctionTypeParameter> type_parameters;
  Run<ast::Generic> generics;
  Run<ast::Hole> holes;
  Run<ast::ImportItem> imports;
  Run<ast::LoopVariable> loop_variables;
  Run<ast::MapEntry> entries;
  Run<ast::Name> names;
  Run<ast::Parameter> parameters;
  Run<ast::PatternId> patterns;
  Run<ast::StmtId> stmts;
  Run<ast::TypeId> types;
  Run<ast::Variant> variants;
}

%token End 0
%token <token>
  Newline "NL" Indent "INDENT" Dedent "DEDENT" Invalid Foreign
  Name "NAME" Primitive "PRIM" Int "INT" Float "FLOAT" DotNumber "DOTNUM" String "STRING" RawString "RAW"
  Byte "BYTE" Bytes "BYTES" Regex "REGEX"
  FormatPlain "FPLAIN" FormatHead "FHEAD" FormatMiddle "FMID" FormatTail "FTAIL" FormatSpec "FSPEC"
  LineElse "LINE_ELSE" GuardedLet "GUARDED_LET" TightLess "TIGHT_LT" TightGreater "TIGHT_GT"

  Abstract "abstract" And "and" As "as" Async "async" Await "await" Break "break" Class "class" Const "const"
  Continue "continue" Default "default" Do "do" Else "else" Enum "enum" Extends "extends" False "false" Fn "fn"
  For "for" Forall "forall" Forever "forever" Frame "frame" Gpu "gpu" Host "host" If "if" Implements "implements"
  In "in" Includes "includes" Intrinsic "intrinsic" Is "is" Let "let" Local "local" Match "match" MustUse "must_use"
  None "None" Not "not" Or "or" Out "out" Parallel "parallel" Private "private" Protected "protected" Public "public"
  Return "return" Runtime "runtime" Shared "shared" Spawn "spawn" Static "static" Struct "struct" Super "super"
  System "system" Trait "trait" True "true" Type "type" Unless "unless" Until "until" Use "use" Var "var"
  While "while"

  At "@" Semicolon ";" Colon ":" Scope "::" Comma "," Dot "." Range ".." OpenParen "(" CloseParen ")" OpenBracket "["
  CloseBracket "]" OpenBrace "{" CloseBrace "}" Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Ampersand "&"
  Pipe "|" Caret "^" Tilde "~" Question "?" Coalesce "??" Increment "++" Decrement "--" ShiftLeft "<<" Equal "=="
  NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" Assign "=" CompoundAssign "+="

// Lowest first. A rule marked SHORT loses to any token that can extend it; the next line is there only to outrank it.
%precedence SHORT
%precedence error "NL" "INDENT" "LINE_ELSE" ":" "," "fn" "async" "gpu" "parallel" "while" "until"
%right "=" "+="
%precedence GUARD  // A parameter's guard stops before `=`.
%right "if" "unless" "else"
%precedence ITER  // A loop's iterable stops before `if`.
%left "??"
%left "or"
%left "and"
%left "==" "!="
%left "<" "<=" ">" ">=" "in" "not"
%nonassoc ".."
%left "+" "-" "|" "&" "^"
%left "*" "/" "%" "<<" "TIGHT_GT"
%precedence UNARY
%precedence "." "DOTNUM" "(" "[" "TIGHT_LT" "as" "?"

%type <token> if_kw else_kw loop_kw let_kw modifier guard_op prefix_op number_token
%type <token> field_token word_token variable_token variant_token ident_token member_token segment_token
%type <token> soft_token attribute_token other_literal_token
%type <name> word ident segment alias_name
%type <expr> expr test iterable number size size_operand if_expr opt_value index
%type <stmt> stmt if_stmt loop jump loop_jump use declaration markable variables aliases function method linked
%type <stmt> type_decl field struct_member class_member plain_class_member class_method broken_member
%type <stmt> value_method enum_member runtime
%type <type> type opt_type base_type type_argument parent
%type <pattern> pattern tuple_pattern
%type <function> signature
%type <flag> opt_out
%type <span> broken_line broken_header
%type <alias> alias
%type <argument> argument
%type <arm> arm line_arm arm_head
%type <attribute> attribute
%type <binding> binding
%type <bound> bound
%type <condition> condition
%type <spec> opt_spec
%type <type_parameter> type_parameter
%type <generic> generic
%type <import> import
%type <loop_variable> loop_variable
%type <entry> entry
%type <parameter> parameter
%type <residency> residency
%type <variant> variant
%type <visibility> visibility member_visibility
%type <body> body
%type <decoration> decoration member_decoration
%type <guard> guard
%type <members> fields struct_body struct_members enum_body enum_members class_body class_members
%type <modifiers> fn_kw modifiers
%type <head> struct_head enum_head class_head trait_head
%type <block> block branch
%type <generic_list> generics
%type <parameter_list> parameters
%type <pattern_list> subpatterns
%type <type_list> type_arguments extends implements parent_list
%type <aliases> alias_run
%type <arguments> arguments
%type <arms> inline_arms arms
%type <attributes> attributes
%type <bindings> bindings
%type <exprs> exprs iterables two_exprs
%type <type_parameters> type_parameters opt_type_parameters
%type <generics> generic_run
%type <holes> holes open_holes
%type <imports> imports
%type <loop_variables> loop_variables
%type <entries> entries
%type <names> segments path
%type <parameters> parameter_run
%type <patterns> patterns alternatives
%type <stmts> stmts
%type <variants> variants
%type <types> types two_types type_argument_run parents

%%

program: %empty | stmts { b.set_statements(b.finish($1)); };

// Recovery. Each kind of block takes a broken line wherever it takes a line, and after any line, so an error never
// unwinds past an INDENT. The feed then skips to a token that is sure to be accepted.

broken_line:   error { $$ = feed.skip_statement(@1); yyclearin; yyerrok; };  // With the blocks under it.
broken_header: error { $$ = feed.skip_header(@1); yyclearin; yyerrok; };     // Its block is still parsed.

// Statements

stmts
  : stmt                                      { $$ = b.start($1); }
  | stmts "NL" stmt                           { $$ = b.append($1, $3); }
  | stmts block                               { $$ = b.append($1, b.nested_block(@2, $2)); }
  | stmts broken_line                         { $$ = b.append($1, b.stmt($2, ast::Invalid{})); }
  ;
block: "INDENT" stmts "DEDENT"                { $$ = b.finish($2); };
body
  : block                                     { $$ = {$1}; }
  | ":" block                                 { $$ = {$2}; }
  | ":" stmt                                  { $$ = {b.nested(@$, b.only($2))}; }
  | ":" %prec SHORT                           { $$ = {}; }
  | if_stmt                                   { $$ = {b.only($1)}; }
  | %empty %prec SHORT                        { $$ = b.missing_body(); }
  ;

// With this before an expression, `if`, `fn` and `gpu` start a statement by a shift, where two reductions would clash.
nil: %empty %prec SHORT;

stmt
  : nil expr                                  { $$ = b.expr_stmt(@2, $2); }
  | if_stmt
  | loop
  | jump
  | use
  | declaration
  | markable
  | fn_kw signature body                      { $$ = b.expr_stmt(@$, b.lambda(@$, $1, $2, $3)); }
  | "GUARDED_LET" pattern "=" expr "else" body { $$ = b.let_else(@$, $1, $2, $4, $6); }
  | "gpu" let_kw bindings %prec SHORT         { $$ = b.variables(@$, $2, $3, true); }
  | "shared" ident type                       { $$ = b.variables(@$, $1, b.start(b.binding($2, $3, {}))); }
  | visibility declaration                    { $$ = b.decorate(@$, {{}, $1}, $2); }
  | visibility word type                      { $$ = b.decorate(@$, {{}, $1}, b.field(@$, $2, $3)); }
  | visibility markable                       { $$ = b.decorate_free(@$, {{}, $1}, $2); }
  | decoration markable                       { $$ = b.decorate_free(@$, $1, $2); }
  | broken_line                               { $$ = b.broken_stmt($1); }
  ;

if_stmt
  : if_kw condition body %prec SHORT          { $$ = b.if_stmt(@$, $1, $2, $3, nullptr); }
  | if_kw condition body else_kw body         { $$ = b.if_stmt(@$, $1, $2, $3, &$5); }
  ;
if_kw: "if" | "unless";
else_kw: "else" | "LINE_ELSE";
let_kw: "let" | "var";
condition
  : test                                      { $$ = {$1, {}}; }
  | let_kw pattern "=" test                   { $$ = {$4, $2, $1->is(TokenKind::kVar)}; }
  | broken_header                             { $$ = {b.expr($1, ast::Invalid{}), {}}; }
  ;
test: expr %prec SHORT;

loop
  : "while" condition body                    { $$ = b.while_loop(@$, $1, $2, $3, false); }
  | "until" test body                         { $$ = b.while_loop(@$, $1, {$2, {}}, $3, false); }
  | "forever" body                            { $$ = b.stmt(@$, While{{}, $2.block}); }
  | "do" body loop_kw expr                    { $$ = b.while_loop(@$, $3, {$4, {}}, $2, true); }
  | "do" body "NL" loop_kw expr               { $$ = b.while_loop(@$, $4, {$5, {}}, $2, true); }
  | "do" body %prec SHORT                     { $$ = b.untested_do(@1); }
  | "for" loop_variables "in" iterable body   { $$ = b.for_loop(@$, $2, $4, $5); }
  | "forall" loop_variables "in" iterables body       { $$ = b.forall(@$, $2, $4, $5, false); }
  | "gpu" "forall" loop_variables "in" iterables body { $$ = b.forall(@$, $3, $5, $6, true); }
  | "gpu" "frame" body                                { $$ = b.stmt(@$, GpuFrame{{}, {}, $3.block}); }
  | "gpu" "frame" "NAME" opt_type "in" iterable body
      { $$ = b.stmt(@$, GpuFrame{{b.name_pattern(b.name($3)), $4}, $6, $7.block}); }
  | "for" broken_header body                  { $$ = b.stmt(@$, ast::Invalid{}); }
  | "until" broken_header body                { $$ = b.stmt(@$, ast::Invalid{}); }
  ;
loop_kw: "while" | "until";
loop_variables
  : loop_variable                             { $$ = b.start($1); }
  | loop_variables "," loop_variable          { $$ = b.append($1, $3); }
  ;
loop_variable
  : ident opt_type                            { $$ = {b.name_pattern($1), $2}; }
  | tuple_pattern                             { $$ = {$1, {}}; }
  ;
iterable: expr %prec ITER;
iterables
  : iterable                                  { $$ = b.start($1); }
  | iterables "," iterable                    { $$ = b.append($1, $3); }
  ;

jump
  : loop_jump
  | loop_jump if_kw expr                      { $$ = b.guarded_jump(@$, $1, $2, $3); }
  | "return"                                  { $$ = b.stmt(@$, Return{}); }
  | "return" if_kw expr                       { $$ = b.guarded_jump(@$, b.stmt(@1, Return{}), $2, $3); }
  | "return" nil expr                         { $$ = b.stmt(@$, Return{$3}); }
  ;
loop_jump
  : "break"                                   { $$ = b.stmt(@$, Break{}); }
  | "continue"                                { $$ = b.stmt(@$, Continue{}); }
  ;

use
  : "use" segments alias_name                 { $$ = b.stmt(@$, Use{b.finish($2), {}, false, $3}); }
  | "use" segments "." "*" alias_name         { $$ = b.stmt(@$, Use{b.finish($2), {}, true, $5}); }
  | "use" segments "." "{" imports opt_comma "}" alias_name
      { $$ = b.stmt(@$, Use{b.finish($2), b.finish($5), false, $8}); }
  ;
segments
  : "system"                                  { $$ = b.start(b.name($1)); }
  | segment                                   { $$ = b.start($1); }
  | segments "." segment                      { $$ = b.append($1, $3); }
  ;
imports
  : import                                    { $$ = b.start($1); }
  | imports "," import                        { $$ = b.append($1, $3); }
  ;
import: segment alias_name                    { $$ = {$1, $2}; };
alias_name
  : %empty                                    { $$ = {}; }
  | "as" ident                                { $$ = $2; }
  ;

// Declarations

declaration: variables | aliases;
markable: function | linked | type_decl;

decoration
  : attributes                                { $$ = {b.finish($1)}; }
  | attributes visibility                     { $$ = {b.finish($1), $2}; }
  | visibility attributes                     { $$ = {b.finish($2), $1}; }
  ;
visibility
  : "public"                                  { $$ = Visibility::kPublic; }
  | "private"                                 { $$ = Visibility::kPrivate; }
  ;
attributes
  : attribute opt_newline                     { $$ = b.start($1); }
  | attributes attribute opt_newline          { $$ = b.append($1, $2); }
  ;
attribute
  : "@" attribute_token                       { $$ = {b.name($2), {}, @$}; }
  | "@" attribute_token "(" "STRING" ")"      { $$ = {b.name($2), b.string_value($4), @$}; }
  ;

variables
  : let_kw bindings %prec SHORT               { $$ = b.variables(@$, $1, $2); }
  | "const" bindings %prec SHORT              { $$ = b.variables(@$, $1, $2); }
  ;
bindings
  : binding                                   { $$ = b.start($1); }
  | bindings "," binding                      { $$ = b.append($1, $3); }
  ;
binding
  : ident opt_type opt_value                  { $$ = b.binding($1, $2, $3); }
  | "(" patterns opt_comma ")" opt_type "=" expr
      { $$ = {b.pattern({@1.begin, @4.end}, TuplePattern{b.finish($2)}), $5, $7}; }
  ;
opt_value
  : %empty                                    { $$ = {}; }
  | "=" expr                                  { $$ = $2; }
  ;

aliases
  : "type" alias_run                          { $$ = b.stmt(@$, Aliases{.items = b.finish($2)}); }
  | "type" alias_run ","
      { b.check_trailing_comma($3); $$ = b.stmt(@$, Aliases{.items = b.finish($2)}); }
  ;
alias_run
  : alias                                     { $$ = b.start($1); }
  | alias_run "," alias                       { $$ = b.append($1, $3); }
  ;
alias
  : ident generics                            { $$ = {$1, $2, Bound::kNone, {}}; }
  | ident generics "is" type                  { $$ = {$1, $2, Bound::kIs, $4}; }
  | ident generics bound type                 { $$ = {$1, $2, $3, $4}; }
  ;

// Functions

function
  : fn_kw word signature body                 { $$ = b.function(@$, $1, $2, $3, $4); }
  | fn_kw word broken_header body             { $$ = b.function(@$, $1, $2, b.broken_signature($3), $4); }
  ;
method
  : function
  | "static" function                         { $$ = b.mark_method(@$, $1, $2); }
  ;
linked
  : runtime
  | "intrinsic" "fn" ident signature          { $$ = b.intrinsic_function(@$, $3, $4); }
  ;
runtime
  : "runtime" "fn" ident parameters opt_type
      { $$ = b.runtime_function(@$, nullptr, $3, b.signature({}, $4, $5)); }
  | "runtime" "STRING" "fn" ident parameters opt_type { $$ = b.runtime_function(@$, $2, $4, b.signature({}, $5, $6)); }
  ;
fn_kw
  : "fn"                                      { $$ = {}; }
  | modifiers "fn"
  ;
modifiers
  : modifier                                  { $$ = b.add_modifier({}, $1); }
  | modifiers modifier                        { $$ = b.add_modifier($1, $2); }
  ;
modifier: "async" | "gpu" | "parallel";
signature: generics parameters opt_type       { $$ = b.signature($1, $2, $3); };

generics
  : %empty %prec SHORT                        { $$ = {}; }
  | lt generic_run opt_comma gt               { $$ = b.finish($2); }
  ;
generic_run
  : generic                                   { $$ = b.start($1); }
  | generic_run "," generic                   { $$ = b.append($1, $3); }
  ;
generic
  : ident                                     { $$ = {$1, Bound::kNone, {}}; }
  | ident bound type                          { $$ = {$1, $2, $3}; }
  ;
bound
  : "extends"                                 { $$ = Bound::kExtends; }
  | "implements"                              { $$ = Bound::kImplements; }
  | "includes"                                { $$ = Bound::kIncludes; }
  ;

parameters
  : "(" ")"                                   { $$ = {}; }
  | "(" parameter_run opt_comma ")"           { $$ = b.finish($2); }
  ;
parameter_run
  : parameter                                 { $$ = b.start($1); }
  | parameter_run "," parameter               { $$ = b.append($1, $3); }
  ;
parameter: word opt_out residency opt_type guard opt_value { $$ = b.parameter({$1, $4, $2, $3, {}, {}}, $5, $6); };
opt_out
  : %empty                                    { $$ = false; }
  | "out"                                     { $$ = true; }
  ;
residency
  : %empty                                    { $$ = Residency::kAny; }
  | "gpu"                                     { $$ = Residency::kGpu; }
  | "host"                                    { $$ = Residency::kHost; }
  ;
guard
  : %empty                                    { $$ = {}; }
  | guard_op expr %prec GUARD                 { $$ = {b.binary_op($1), $2}; }
  | "not" "in" expr %prec GUARD               { $$ = {BinaryOp::kNotIn, $3}; }
  ;
guard_op: "<" | "<=" | ">" | ">=" | "!=" | "in" | "not";

// Structs, enums, classes and traits

type_decl
  : struct_head generics implements struct_body       { $$ = b.type_decl(@$, $1, {$2, {}, $3}, $4); }
  | struct_head generics implements ":" fields        { $$ = b.type_decl(@$, $1, {$2, {}, $3}, $5); }
  | enum_head generics implements enum_body           { $$ = b.type_decl(@$, $1, {$2, {}, $3}, $4); }
  | enum_head generics implements ":" variants        { $$ = b.type_decl(@$, $1, {$2, {}, $3}, {{}, $5}); }
  | class_head generics extends implements class_body { $$ = b.type_decl(@$, $1, {$2, $3, $4}, $5); }
  | trait_head generics class_body                    { $$ = b.type_decl(@$, $1, {$2, {}, {}}, $3); }
  | trait_head generics "extends" parent_list class_body { $$ = b.type_decl(@$, $1, {$2, $4, {}}, $5); }
  | struct_head broken_header %prec SHORT             { $$ = b.broken_type_decl(@$, $1, {}); }
  | struct_head broken_header struct_body             { $$ = b.broken_type_decl(@$, $1, $3); }
  | enum_head broken_header %prec SHORT               { $$ = b.broken_type_decl(@$, $1, {}); }
  | enum_head broken_header enum_body                 { $$ = b.broken_type_decl(@$, $1, $3); }
  | class_head broken_header class_body               { $$ = b.broken_type_decl(@$, $1, $3); }
  | trait_head broken_header class_body               { $$ = b.broken_type_decl(@$, $1, $3); }
  ;
struct_head: "struct" ident                   { $$ = {TypeDecl::Keyword::kStruct, $2}; };
trait_head: "trait" ident                     { $$ = {TypeDecl::Keyword::kTrait, $2}; };
enum_head
  : "enum" ident                              { $$ = {TypeDecl::Keyword::kEnum, $2}; }
  | "must_use" "enum" ident                   { $$ = {TypeDecl::Keyword::kEnum, $3, true}; }
  ;
class_head
  : "class" ident                             { $$ = {TypeDecl::Keyword::kClass, $2}; }
  | "abstract" "class" ident                  { $$ = {TypeDecl::Keyword::kClass, $3, true}; }
  ;

extends
  : %empty                                    { $$ = {}; }
  | "extends" parent                          { $$ = b.only($2); }
  ;
implements
  : %empty                                    { $$ = {}; }
  | "implements" parent_list                  { $$ = $2; }
  ;
parent_list: parents opt_comma                { $$ = b.finish($1); };
parents
  : parent                                    { $$ = b.start($1); }
  | parents "," parent                        { $$ = b.append($1, $3); }
  ;
parent
  : ident                                     { $$ = b.type(@$, NamedType{{}, $1, {}}); }
  | ident type_arguments                      { $$ = b.type(@$, NamedType{{}, $1, $2}); }
  ;

broken_member: broken_line                    { $$ = b.stmt($1, ast::Invalid{}); };

fields
  : ident type                                { $$ = b.add({}, b.field(@$, $1, $2)); }
  | fields "," ident type                     { $$ = b.add($1, b.field({@3.begin, @4.end}, $3, $4)); }
  ;
struct_body: "INDENT" struct_members "DEDENT" { $$ = $2; };
struct_members
  : struct_member                             { $$ = b.add({}, $1); }
  | struct_members "NL" struct_member         { $$ = b.add($1, $3); }
  | struct_members broken_member              { $$ = b.add($1, $2); }
  ;
struct_member
  : field
  | visibility field                          { $$ = b.decorate(@$, {{}, $1}, $2); }
  | value_method
  | broken_member
  ;
field  // `static` is apart because a method may follow it too.
  : variant_token type opt_value              { $$ = b.field(@$, b.name($1), $2, $3); }
  | "static" type opt_value                   { $$ = b.field(@$, b.name($1), $2, $3); }
  ;
value_method
  : method
  | visibility method                         { $$ = b.decorate(@$, {{}, $1}, $2); }
  | decoration method                         { $$ = b.decorate(@$, $1, $2); }
  ;

enum_body: "INDENT" enum_members "DEDENT"     { $$ = $2; };
enum_members
  : variants opt_comma                        { $$ = b.add({}, $1); }
  | enum_member                               { $$ = b.add({}, $1); }
  | enum_members "NL" variants opt_comma      { $$ = b.add($1, $3); }
  | enum_members "NL" enum_member             { $$ = b.add($1, $3); }
  | enum_members broken_member                { $$ = b.add($1, $2); }
  ;
enum_member: value_method | broken_member;
variants
  : variant                                   { $$ = b.start($1); }
  | variants "," variant                      { $$ = b.append($1, $3); }
  ;
variant
  : variant_token opt_value                   { $$ = {b.name($1), {}, $2}; }
  | variant_token "(" types opt_comma ")"     { $$ = {b.name($1), b.finish($3), {}}; }
  ;

class_body
  : %empty %prec SHORT                        { $$ = {}; }
  | "INDENT" class_members "DEDENT"           { $$ = $2; }
  ;
class_members
  : class_member                              { $$ = b.add({}, $1); }
  | class_members "NL" class_member           { $$ = b.add($1, $3); }
  | class_members broken_member               { $$ = b.add($1, $2); }
  ;
class_member
  : plain_class_member
  | class_method
  | member_visibility plain_class_member      { $$ = b.decorate(@$, {{}, $1}, $2); }
  | member_decoration class_method            { $$ = b.decorate(@$, $1, $2); }
  | broken_member
  ;
plain_class_member
  : declaration
  | field_token type opt_value                { $$ = b.field(@$, b.name($1), $2, $3); }
  ;
class_method
  : method
  | runtime
  | "abstract" function                       { $$ = b.mark_method(@$, $1, $2); }
  ;
member_decoration
  : member_visibility                         { $$ = {{}, $1}; }
  | attributes                                { $$ = {b.finish($1)}; }
  | attributes member_visibility              { $$ = {b.finish($1), $2}; }
  ;
member_visibility
  : visibility
  | "protected"                               { $$ = Visibility::kProtected; }
  ;

// Types

opt_type
  : %empty %prec SHORT                        { $$ = {}; }
  | type
  ;
type
  : base_type %prec SHORT
  | base_type "?"                             { $$ = b.type(@$, OptionalType{$1}); }
  ;
base_type
  : "PRIM"                                    { $$ = b.type(@$, NamedType{{}, b.name($1), {}}); }
  | "NAME" %prec SHORT                        { $$ = b.named_type(@$, {}, b.name($1), {}); }
  | "NAME" type_arguments                     { $$ = b.named_type(@$, {}, b.name($1), $2); }
  | "NAME" "::" word %prec SHORT              { $$ = b.named_type(@$, b.name($1), $3, {}); }
  | "NAME" "::" word type_arguments           { $$ = b.named_type(@$, b.name($1), $3, $4); }
  | "[" type "]"                              { $$ = b.type(@$, ListType{$2}); }
  | "[" type ";" expr "]"                     { $$ = b.type(@$, ArrayType{$2, $4}); }
  | "{" type "}"                              { $$ = b.type(@$, SetType{$2}); }
  | "{" type ":" type "}"                     { $$ = b.type(@$, MapType{$2, $4}); }
  | "(" ")"                                   { $$ = b.type(@$, TupleType{}); }
  | "(" type ")"                              { $$ = $2; }
  | "(" type "," ")"                          { $$ = b.type(@$, TupleType{b.only($2)}); }
  | "(" two_types opt_comma ")"               { $$ = b.type(@$, TupleType{b.finish($2)}); }
  | "fn" generics "(" opt_type_parameters ")" opt_type
      { $$ = b.nested(@$, b.type(@$, FunctionType{$2, b.finish($4), $6})); }
  ;
types
  : type                                      { $$ = b.start($1); }
  | types "," type                            { $$ = b.append($1, $3); }
  ;
two_types
  : type "," type                             { $$ = b.append(b.start($1), $3); }
  | two_types "," type                        { $$ = b.append($1, $3); }
  ;
opt_type_parameters
  : %empty                                    { $$ = {}; }
  | type_parameters opt_comma
  ;
type_parameters
  : type_parameter                            { $$ = b.start($1); }
  | type_parameters "," type_parameter        { $$ = b.append($1, $3); }
  ;
type_parameter
  : type                                      { $$ = {{}, $1}; }
  | "NAME" type                               { $$ = {b.name($1), $2}; }
  | "host" type                               { $$ = {b.name($1), $2}; }
  | "static" type                             { $$ = {b.name($1), $2}; }
  ;

type_arguments: lt type_argument_run opt_comma gt { $$ = b.nested(@$, b.finish($2)); };
type_argument_run
  : type_argument                             { $$ = b.start($1); }
  | type_argument_run "," type_argument       { $$ = b.append($1, $3); }
  ;
type_argument
  : type
  | size                                      { $$ = b.type(@$, SizeArgument{$1}); }
  ;
size
  : number_token                              { $$ = b.literal($1); }
  | other_literal_token                       { $$ = b.literal($1); }
  | "(" size ")"                              { $$ = $2; }
  | "-" size_operand %prec UNARY              { $$ = b.unary(@$, $1, $2); }
  | size_operand "+" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "-" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "|" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "&" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "^" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "*" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "/" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "%" size_operand             { $$ = b.binary(@$, $1, $2, $3); }
  | size_operand "<<" size_operand            { $$ = b.binary(@$, $1, $2, $3); }
  ;
size_operand
  : size
  | "NAME"                                    { $$ = b.name_expr(b.name($1)); }
  ;

// Expressions

expr
  : number_token                              { $$ = b.literal($1); }
  | other_literal_token                       { $$ = b.literal($1); }
  | "FPLAIN"                                  { $$ = b.literal($1); }
  | "FHEAD" holes                             { $$ = b.expr(@$, FormatString{b.string_value($1), b.finish($2)}); }
  | "NAME"                                    { $$ = b.name_expr(b.name($1)); }
  | soft_token                                { $$ = b.name_expr(b.name($1)); }
  | variable_token "::" word                  { $$ = b.expr(@$, NameExpr{$3.id}); }
  | "super"                                   { $$ = b.expr(@$, Super{}); }
  | "(" expr ")"                              { $$ = $2; }
  | "(" ")"                                   { $$ = b.expr(@$, TupleLiteral{}); }
  | "(" expr "," ")"                          { $$ = b.expr(@$, TupleLiteral{b.only($2)}); }
  | "(" two_exprs opt_comma ")"               { $$ = b.expr(@$, TupleLiteral{b.finish($2)}); }
  | "[" "]"                                   { $$ = b.expr(@$, ArrayLiteral{}); }
  | "[" exprs opt_comma "]"                   { $$ = b.expr(@$, ArrayLiteral{b.finish($2)}); }
  | "[" expr ";" expr "]"                     { $$ = b.expr(@$, RepeatLiteral{$2, $4}); }
  | "{" "}"                                   { $$ = b.expr(@$, MapLiteral{}); }
  | "{" entries opt_comma "}"                 { $$ = b.expr(@$, MapLiteral{b.finish($2)}); }
  | "{" exprs opt_comma "}"                   { $$ = b.expr(@$, SetLiteral{b.finish($2)}); }

  | expr "." member_token                     { $$ = b.expr(@$, Member{$1, b.name($3)}); }
  | expr "." "INT"                            { $$ = b.tuple_index(@$, $1, $3); }
  | expr "DOTNUM"                             { $$ = b.tuple_index(@$, $1, $2); }
  | expr "[" index "]"                        { $$ = b.expr(@$, Index{$1, $3}); }
  | expr "(" ")"                              { $$ = b.expr(@$, Call{$1, {}}); }
  | expr "(" arguments opt_comma ")"          { $$ = b.expr(@$, Call{$1, b.finish($3)}); }
  | expr "TIGHT_LT" type_argument_run opt_comma gt { $$ = b.expr(@$, Instantiate{$1, b.finish($3)}); }
  | expr "as" type                            { $$ = b.expr(@$, Cast{$1, $3}); }
  | expr "?"                                  { $$ = b.expr(@$, Try{$1}); }
  | prefix_op expr %prec UNARY                { $$ = b.unary(@$, $1, $2); }

  | expr "*" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "/" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "%" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "<<" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "+" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "-" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "|" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "&" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "^" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "<" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr "<=" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr ">" expr                             { $$ = b.binary(@$, $1, $2, $3); }
  | expr ">=" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "in" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "==" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "!=" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "and" expr                           { $$ = b.binary(@$, $1, $2, $3); }
  | expr "or" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "??" expr                            { $$ = b.binary(@$, $1, $2, $3); }
  | expr "TIGHT_GT" ">" expr %prec "<<"       { $$ = b.binary(@$, BinaryOp::kShiftRight, $1, $4); }
  | expr "not" "in" expr                      { $$ = b.binary(@$, BinaryOp::kNotIn, $1, $4); }
  | expr ".." expr                            { $$ = b.range(@$, $1, $2, $3); }
  | expr "=" expr                             { $$ = b.assign(@$, $1, $2, $3); }
  | expr "+=" expr                            { $$ = b.assign(@$, $1, $2, $3); }

  | expr if_kw expr %prec "if"                { $$ = b.postfix_if(@$, $1, $2, $3, {}); }
  | expr if_kw expr "else" expr               { $$ = b.postfix_if(@$, $1, $2, $3, $5); }
  | if_expr
  | fn_kw signature branch                    { $$ = b.lambda(@$, $1, $2, {$3}); }
  | fn_kw signature %prec SHORT               { $$ = b.lambda(@$, $1, $2, b.missing_body()); }
  | "match" expr ":" inline_arms %prec SHORT  { $$ = b.nested(@$, b.match(@$, $2, $4)); }
  | "match" expr "INDENT" arms "DEDENT"       { $$ = b.nested(@$, b.match(@$, $2, $4)); }
  | "match" expr ":" "INDENT" arms "DEDENT"   { $$ = b.nested(@$, b.match(@$, $2, $5)); }
  ;
prefix_op: "+" | "-" | "~" | "not" | "await" | "spawn" | "++" | "--";
number_token: "INT" | "FLOAT" | "DOTNUM" | "BYTE";
other_literal_token: "STRING" | "RAW" | "BYTES" | "REGEX" | "true" | "false" | "None";

index
  : expr
  | expr ".."                                 { $$ = b.range(@$, $1, $2, {}); }
  | ".." expr                                 { $$ = b.range(@$, {}, $1, $2); }
  ;
holes: open_holes expr opt_spec "FTAIL"       { $$ = b.append($1, Hole{$2, $3, b.string_value($4)}); };
open_holes
  : %empty                                    { $$ = {}; }
  | open_holes expr opt_spec "FMID"           { $$ = b.append($1, Hole{$2, $3, b.string_value($4)}); }
  ;
opt_spec
  : %empty                                    { $$ = {}; }
  | "FSPEC"                                   { $$ = b.format_spec($1); }
  ;
exprs
  : expr                                      { $$ = b.start($1); }
  | exprs "," expr                            { $$ = b.append($1, $3); }
  ;
two_exprs
  : expr "," expr                             { $$ = b.append(b.start($1), $3); }
  | two_exprs "," expr                        { $$ = b.append($1, $3); }
  ;
entries
  : entry                                     { $$ = b.start($1); }
  | entries "," entry                         { $$ = b.append($1, $3); }
  ;
entry: expr ":" expr                          { $$ = {$1, $3}; };
arguments
  : argument                                  { $$ = b.start($1); }
  | arguments "," argument                    { $$ = b.append($1, $3); }
  ;
argument
  : expr                                      { $$ = {{}, $1}; }
  | variable_token ":" expr                   { $$ = {b.name($1), $3}; }
  ;

branch
  : ":" expr %prec SHORT                      { $$ = b.nested(@$, b.expr_block(@2, $2)); }
  | ":" block                                 { $$ = $2; }
  | block
  ;
if_expr
  : if_kw expr branch %prec SHORT             { $$ = b.prefix_if(@$, $1, $2, $3, {}); }
  | if_kw expr branch else_kw branch          { $$ = b.prefix_if(@$, $1, $2, $3, $5); }
  | if_kw expr branch else_kw if_expr         { $$ = b.prefix_if(@$, $1, $2, $3, b.expr_block(@5, $5)); }
  ;

// Matches

inline_arms
  : arm                                       { $$ = b.start($1); }
  | inline_arms "," arm                       { $$ = b.append($1, $3); }
  ;
arms
  : line_arm                                  { $$ = b.start($1); }
  | arms "NL" line_arm                        { $$ = b.append($1, $3); }
  | arms broken_line                          { $$ = b.append($1, b.broken_arm($2)); }
  ;
line_arm
  : arm
  | arm_head ":" jump                         { $$ = {$1.alternatives, $1.guard, b.only($3), @$}; }
  | broken_line                               { $$ = b.broken_arm($1); }
  ;
arm: arm_head branch                          { $$ = {$1.alternatives, $1.guard, $2, @$}; };
arm_head
  : alternatives                              { $$ = {b.finish($1), {}, {}, @$}; }
  | alternatives "if" expr                    { $$ = {b.finish($1), $3, {}, @$}; }
  ;
alternatives
  : pattern                                   { $$ = b.start($1); }
  | alternatives "|" pattern                  { $$ = b.append($1, $3); }
  ;

pattern
  : "default"                                 { $$ = b.pattern(@$, WildcardPattern{}); }
  | number                                    { $$ = b.pattern(@$, LiteralPattern{$1}); }
  | other_literal_token                       { $$ = b.pattern(@$, LiteralPattern{b.literal($1)}); }
  | number ".." number                        { $$ = b.range_pattern(@$, $1, $2, $3); }
  | path                                      { $$ = b.path_pattern(@$, $1); }
  | path subpatterns                          { $$ = b.pattern(@$, CasePattern{b.finish($1), $2, true}); }
  | tuple_pattern
  ;
number
  : number_token                              { $$ = b.literal($1); }
  | "-" number_token                          { $$ = b.unary(@$, $1, b.literal($2)); }
  ;
path
  : word                                      { $$ = b.start($1); }
  | path "." ident                            { $$ = b.append($1, $3); }
  ;
tuple_pattern: subpatterns                    { $$ = b.pattern(@$, TuplePattern{$1}); };
subpatterns
  : "(" ")"                                   { $$ = {}; }
  | "(" patterns opt_comma ")"                { $$ = b.finish($2); }
  ;
patterns
  : pattern                                   { $$ = b.start($1); }
  | patterns "," pattern                      { $$ = b.append($1, $3); }
  ;

// Names. A few words are reserved only in some places, and each of these rules lets some of them back in.

field_token:     "NAME" | "PRIM" | "host";
word_token:      field_token | "static";
soft_token:      "PRIM" | "host" | "static" | "out";
variable_token:  "NAME" | soft_token;
variant_token:   field_token | "out" | "None";
ident_token:     variable_token | "None";
member_token:    ident_token | "type" | "default" | "match";
segment_token:   ident_token | "gpu" | "local";
attribute_token: word_token | "must_use";

word:    word_token    { $$ = b.name($1); };
segment: segment_token { $$ = b.name($1); };
// As ident_token, but a plain name takes one step and not three.
ident
  : "NAME"                                    { $$ = b.name($1); }
  | soft_token                                { $$ = b.name($1); }
  | "None"                                    { $$ = b.name($1); }
  ;

lt: "<" | "TIGHT_LT";
gt: ">" | "TIGHT_GT";
opt_comma: %empty | ",";
opt_newline: %empty | "NL";

%%

static int yyreport_syntax_error(const yypcontext_t* state, Feed& feed, Builder&, Diagnostics& diagnostics, Arena&,
                                 bool explains) {
  if (!explains) throw SyntaxError{};
  std::array<yysymbol_kind_t, YYNTOKENS> symbols{};
  const int count = yypcontext_expected_tokens(state, symbols.data(), YYNTOKENS);
  if (count < 0) return count;
  std::vector<TokenKind> expected;
  for (const yysymbol_kind_t symbol : std::span(symbols.data(), count)) {
    const auto* kind = std::ranges::find(kParserKinds, static_cast<yytoken_kind_t>(symbol));
    expected.push_back(static_cast<TokenKind>(kind - kParserKinds.begin()));
  }
  report_unexpected(feed, expected, diagnostics);
  return 0;
}

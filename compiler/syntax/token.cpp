#include "syntax/token.h"

#include <array>

namespace mic::syntax {
namespace {

struct KindInfo {
  std::string_view name;
  std::string_view spelling;
};

#define MIC_KIND_INFO(name, spelling) KindInfo{#name, spelling},
constexpr std::array kKinds{MIC_TOKENS(MIC_KIND_INFO)};
#undef MIC_KIND_INFO

}  // namespace

std::string_view name_of(TokenKind kind) { return kKinds[static_cast<size_t>(kind)].name; }

std::string_view spelling(TokenKind kind) { return kKinds[static_cast<size_t>(kind)].spelling; }

bool starts_statement(const Token* token) {
  using enum TokenKind;
  if (token->is(kFn)) return is_name(token[1]);
  return token->is(kLet, kVar, kConst, kReturn, kBreak, kContinue, kWhile, kUntil, kDo, kFor, kForall, kForever, kUse,
                   kStruct, kEnum, kClass, kTrait, kAbstract, kPublic, kProtected, kPrivate, kRuntime, kAt);
}

}  // namespace mic::syntax

// Pairs each argument with its parameter, and checks it.
#include <algorithm>

#include "check/signature.h"

namespace mic::check {
namespace {

struct Pairing {
  ast::ExprId argument;
  const Slot* slot;
};

Text described(Family family) {
  return family == Family::kFloats ? "floats" : family == Family::kIntegers ? "integers" : "numbers";
}

class ArgumentChecker {
 public:
  ArgumentChecker(Context& cx, Signature& signature, Span span)
      : cx_(cx), signature_(signature), inference_(signature.inference), span_(span), given_(signature.slots.size()) {}

  std::vector<ast::ExprId> check(const ast::Call& call, TypeId expected) {
    const std::vector<Pairing> pairings = pair_up(call.arguments);

    // Type arguments are invariant, so those of a declared result are whatever is expected.
    const bool is_declared = cx_.types[signature_.result].kind == TypeKind::kNamed;
    if (is_declared && (signature_.may_stay_unknown || !payload_of(cx_.program, signature_.result))) {
      inference_.match_expected(cx_, signature_.result, expected);
    }
    if (is_well_formed_) report_missing();
    for (const bool is_late : {false, true}) {
      if (is_late) settle_family();
      for (const Pairing& pairing : pairings) {
        if (waits_for_others(pairing) == is_late) check_one(pairing);
      }
    }
    if (!is_well_formed_) give_up_on_unknowns();
    for (const Pairing& pairing : postponed_) {
      if (!require(pairing, inference_.apply(cx_, pairing.slot->type))) give_up_on_unknowns();
    }
    signature_.result = finish_inference(cx_, signature_, span_, expected);
    check_family();
    std::vector<ast::ExprId> outs;
    for (const Pairing& pairing : pairings) {
      if (pairing.slot->is_out) outs.push_back(pairing.argument);
    }
    check_out_arguments(cx_, outs);
    return std::move(given_);
  }

 private:
  Diagnostic& with_declaration(Diagnostic& error) {
    is_well_formed_ = false;
    return signature_.declared ? error.note(signature_.declared, kDeclaredHere, intern(signature_.name)) : error;
  }

  // The position of its slot, or nothing after an error.
  std::optional<size_t> slot_for(const ast::Argument& argument, size_t position, size_t count) {
    const auto& slots = signature_.slots;
    const Span span = cx_.tree[argument.value].span;
    if (!argument.label.id) {
      if (!has_named_ && position < slots.size()) return position;
      if (has_named_) cx_.report(span, kPositionalAfterNamed);
      if (!has_named_ && is_well_formed_)
        with_declaration(
            cx_.report(span, kTooManyArguments, signature_.name, counted(slots.size(), "argument"), count));
      return std::nullopt;
    }
    if (!std::exchange(has_named_, true)) {
      for (size_t i = slots.size(); i-- > 0;) position_of_[slots[i].name] = i;
    }
    const auto found = position_of_.find(argument.label.id);
    if (found == position_of_.end()) {
      std::vector<NameId> names;
      for (const Slot& slot : slots) names.push_back(slot.name);
      suggest(with_declaration(cx_.report(argument.label.span, kUnknownArgument, signature_.name, argument.label.id)),
              argument.label.id, names);
      return std::nullopt;
    }
    if (!given_[found->second]) return found->second;
    cx_.report(argument.label.span, kRepeatedArgument, argument.label.id)
        .note(cx_.tree[given_[found->second]].span, kFirstGiven);
    return std::nullopt;
  }

  std::vector<Pairing> pair_up(ast::List<ast::Argument> arguments) {
    std::vector<Pairing> pairings;
    for (size_t i = 0; i < arguments.size(); i++) {
      if (const std::optional<size_t> slot = slot_for(arguments[i], i, arguments.size())) {
        given_[*slot] = arguments[i].value;
        pairings.push_back({arguments[i].value, &signature_.slots[*slot]});
      } else {
        is_well_formed_ = false;
        check_expr(cx_, arguments[i].value, {kErrorType});
      }
    }
    return pairings;
  }

  void report_missing() {
    std::string missing;
    size_t count = 0;
    for (size_t i = 0; i < given_.size(); i++) {
      const Slot& slot = signature_.slots[i];
      if (given_[i] || slot.is_optional) continue;
      missing += count++ == 0 ? "" : ", ";
      missing += slot.name ? fmt::format("'{}'", slot.name)
                           : fmt::format("of type '{}'", cx_.show(inference_.apply(cx_, slot.type)));
    }
    if (count == 0) return;
    with_declaration(cx_.report(span_, kMissingArgument, signature_.name,
                                fmt::format("the argument{} {}", count == 1 ? "" : "s", missing)));
  }

  // A literal takes its type from the other numbers of a math function, or from the function that folds it.
  bool waits_for_others(const Pairing& pairing) const {
    const Type& type = cx_.types[pairing.slot->type];
    if (type.kind != TypeKind::kGeneric || !adapts_to_context(cx_, pairing.argument)) return false;
    return signature_.family != Family::kAny || std::ranges::any_of(signature_.slots, [&](const Slot& other) {
             const Type& function = cx_.types[other.type];
             return function.kind == TypeKind::kFunction &&
                    std::ranges::find(function.parameters(), pairing.slot->type) != function.parameters().end();
           });
  }

  void check_one(const Pairing& pairing) {
    const TypeId wanted = inference_.apply(cx_, pairing.slot->type);
    const bool widens =
        signature_.family != Family::kAny && !is_family_settled_ && cx_.types[pairing.slot->type].has_generics;
    if (!widens && !cx_.types[wanted].has_unknown) {
      check_expr(cx_, pairing.argument, {wanted, true, signature_.is_reduce});
      require(pairing, wanted);
      return;
    }
    const TypeId type = check_expr(cx_, pairing.argument, {widens ? TypeId{} : wanted, false, signature_.is_reduce});
    if (widens) widen(type);
    inference_.match(cx_, pairing.slot->type, type);
    postponed_.push_back(pairing);
  }

  // Of two numbers that convert to each other, a math function computes in the one that loses nothing.
  void widen(TypeId type) {
    TypeId& held = inference_.arguments.back();
    if (!is_number(held) || !is_number(type) || is_integer(held) != is_integer(type)) return;
    if (bit_width(type) > bit_width(held)) held = type;
  }

  void settle_family() {
    is_family_settled_ = true;
    if (signature_.family == Family::kFloats && inference_.arguments.back() == primitive(TypeKind::kF64)) {
      inference_.arguments.back() = kFloatType;
    }
  }

  void check_family() {
    if (signature_.family == Family::kAny) return;
    const TypeId type = inference_.arguments.back();
    const bool is_member = (is_float(type) && signature_.family != Family::kIntegers) ||
                           (is_integer(type) && signature_.family != Family::kFloats);
    if (is_member || type == kErrorType || type == kUnknownType || (cx_.types[type].kind == TypeKind::kGeneric)) return;
    const Span span = given_[0] ? cx_.tree[given_[0]].span : span_;
    Diagnostic& error =
        cx_.report(span, kBadArgumentFamily, signature_.name, described(signature_.family), cx_.show(type));
    explain_mismatch(cx_, error, type, signature_.family == Family::kIntegers ? kIntType : kFloatType);
    signature_.result = kErrorType;
  }

  bool require(const Pairing& pairing, TypeId wanted) {
    const TypeId type = cx_.program.type_of[pairing.argument];
    if (!pairing.slot->is_out) return require_assignable(cx_, pairing.argument, wanted);
    if (type == kErrorType || wanted == kErrorType || is_same(cx_.program, type, wanted)) return true;
    cx_.report(cx_.tree[pairing.argument].span, kOutTypeDiffers, cx_.show(wanted), cx_.show(type));
    return false;
  }

  void give_up_on_unknowns() { std::ranges::replace(inference_.arguments, kUnknownType, kErrorType); }

  Context& cx_;
  Signature& signature_;
  Inference& inference_;
  Span span_;
  std::vector<ast::ExprId> given_;
  std::vector<Pairing> postponed_;  // Until inference has seen every argument.
  HashMap<NameId, size_t> position_of_;
  bool has_named_ = false;
  bool is_well_formed_ = true;
  bool is_family_settled_ = false;
};

}  // namespace

std::vector<ast::ExprId> check_arguments(Context& cx, Signature& signature, const ast::Call& call, Span span,
                                         TypeId expected) {
  return ArgumentChecker(cx, signature, span).check(call, expected);
}

TypeId check_arguments_alone(Context& cx, const ast::Call& call) {
  for (const ast::Argument& argument : call.arguments) check_expr(cx, argument.value, {kErrorType});
  return kErrorType;
}

}  // namespace mic::check

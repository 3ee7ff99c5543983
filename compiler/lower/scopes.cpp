// Variables, when they let go, and the comments between statements.
#include "lower/lowerer.h"

namespace mic::lower {

void Lowerer::in_scope(mir::Builder::Body body) {
  scopes_.push_back({});
  body();
  if (scopes_.size() == 1 || !scopes_.back().empty()) end_scopes(scopes_.size() - 1);
  scopes_.pop_back();
}

Operand Lowerer::in_temporary_scope(ast::ExprId expr) {
  Operand value;
  in_scope([&] { value = lower_expr(expr); });
  return value;
}

// An operand that may not run. Its temporaries last to the end of the statement too, and are vacant if it did not.
Operand Lowerer::lower_if_needed(ast::ExprId expr, mir::BlockId before) {
  const size_t held_before = scopes_.back().size();
  const Operand value = lower_expr(expr);
  for (const Operand temporary : std::span(scopes_.back()).subspan(held_before)) {
    const Operand vacant = program_.vacant(build_.type_of(temporary));
    build_.function().blocks[before].statements.push_back(
        {.op = Op::kCopy, .result = temporary.local(), .operands = {vacant}, .span = build_.span});
  }
  return value;
}

void Lowerer::end_scopes(size_t keep) {
  for (size_t depth = scopes_.size(); depth-- > keep;) {
    if (depth == 0 && build_.function().role == mir::Function::Role::kEntry) finish_tasks();
    for (size_t at = scopes_[depth].size(); at > 0; at--) {
      build_.add({.op = Op::kEndScope, .places = {{scopes_[depth][at - 1]}}});
    }
  }
}

// Where control may never reach the end of a scope, its values still must not go early.
void Lowerer::keep_held() {
  for (const mir::Operands& scope : scopes_) {
    for (const Operand root : scope) {
      if (root.local()) build_.add({.op = Op::kEndScope, .places = {{root}}, .index = 1});
    }
  }
}

void Lowerer::panic(std::string_view message) {
  keep_held();
  build_.add({.op = Op::kPanic, .operands = {program_.string(intern(message))}});
  build_.unreachable();
}

void Lowerer::hold(Operand root) {
  if (!bodies_.has_drops_ || root.constant()) return;
  // The library reads a buffer's memory out of its object, and needs it for longer.
  if (!build_.function().is_users && !is_device_buffer(root)) return;
  if (root.global() && program_.is_library) return;
  const TypeId type = build_.type_of(root);
  if (type > check::primitive(check::TypeKind::kRawPtr) && known(type) != Known::kString)
    scopes_.back().push_back(root);
}

Operand Lowerer::held(Operand temporary) {
  hold(temporary);
  return temporary;
}

Operand Lowerer::declare(VariableId id) {
  if (const mir::GlobalId global = bodies_.global_of(id)) return global;
  const check::Variable& variable = checked_.variables[id];
  const LocalId local =
      build_.variable(variable.name, storage_type(checked_, build_.function().source, id, here(variable.type)));
  build_.function().locals[local].span = variable.span;
  return roots_[id] = local;
}

Operand Lowerer::root_of(VariableId id) {
  if (const auto found = roots_.find(id); found != roots_.end() && found->second) return found->second;
  if (const mir::ConstantId value = bodies_.static_value(id)) return value;
  const mir::GlobalId global = bodies_.global_of(id);
  if (!global) {
    unsupported("a default value that uses 'self', for 'init' or through a function value,");
    return program_.vacant(here(checked_.variables[id].type));
  }
  if (function_ != nullptr || !open_defaults_.empty()) build_.add({.op = Op::kCheckReady, .places = {{global}}});
  return global;
}

void Lowerer::initialise(Operand root, Operand value) {
  if (root.local()) return build_.assign(root.local(), value);
  build_.write({root}, value);
  build_.add({.op = Op::kSetReady, .places = {{root}}, .index = 1});
}

void Lowerer::skip_comments_before(Span span) {
  const auto first = std::ranges::lower_bound(comments_, span.begin, {}, [](auto& one) { return one.span.begin; });
  comments_ = {first, comments_.end()};
}

void Lowerer::add_comments_before(Span span) {
  const check::Program& checked = checked_;
  const auto belongs = [&](const ast::Comment& comment) {
    if (comment.span.begin < span.begin) return true;
    return comment.is_trailing && checked.sources.line_at(comment.span.begin) == checked.sources.line_at(span.begin);
  };
  for (; open_defaults_.empty() && !comments_.empty() && belongs(comments_[0]); comments_ = comments_.subspan(1)) {
    build_.add({.op = Op::kComment, .index = intern(checked.sources.text(comments_[0].span)).index});
  }
}

}  // namespace mic::lower

// Equality, hashing, text and conversion for types that have them part by part. The bodies are generic MIR.
#include <array>

#include "mono/instances.h"

namespace mic::mono {
namespace {

using ast::BinaryOp;
using Parts = mir::Places;

constexpr TypeId kHashType = check::primitive(check::TypeKind::kU64);

class Deriver {
 public:
  Deriver(Instances& instances, mir::Function& function)
      : program_(instances.program),
        layouts_(instances.layouts),
        build_(program_, function),
        type_(function.subject),
        layout_(layouts_.of(type_)),
        declared_(check::declaration_of(instances.checked, type_)),
        self_(build_.parameter(intern("self"), type_)) {}

  void finish() { build_.finish(); }

  void equals() {
    const LocalId other = build_.parameter(intern("other"), type_);
    by_case([&](uint32_t variant) {
      Operand all = layout_.cases.empty() ? Operand() : build_.is_case({other}, variant);
      const Parts mine = parts(self_, variant);
      const Parts theirs = parts(other, variant);
      for (size_t at = 0; at < mine.size(); at++) {
        const auto same = [&] {
          const LocalId left = build_.read(mine[at]);
          return build_.compare(BinaryOp::kEqual, left, build_.read(theirs[at]));
        };
        all = all ? build_.both(all, same) : same();
      }
      build_.return_value(all ? all : program_.boolean(true));
    });
  }

  void hash() {
    by_case([&](uint32_t variant) {
      Operand all = program_.integer(kHashType, variant);
      for (const Place& part : parts(self_, variant)) {
        const LocalId one = build_.compute(kHashType, {.op = Op::kHash, .operands = {build_.read(part)}});
        all = build_.compute(kHashType, {.op = Op::kCallRuntime,
                                         .operands = {all, one},
                                         .index = intern("mi_hash_combine").index,
                                         .is_pure = true});
      }
      build_.return_value(all);
    });
  }

  void text() {
    const TypeId result = build_.function().result;
    by_case([&](uint32_t variant) {
      const Parts values = parts(self_, variant);
      const bool has_brackets = layout_.cases.empty() || !values.empty();
      mir::Statement format{.op = Op::kFormat};
      std::string between = title(variant) + (has_brackets ? "(" : "");
      for (size_t at = 0; at < values.size(); at++) {
        if (layout_.cases.empty() && layout_.fields[at].name) between += fmt::format("{}: ", layout_.fields[at].name);
        format.operands.emplace_back(program_.string(intern(between)));
        format.operands.emplace_back(
            build_.compute(result, {.op = Op::kText, .operands = {build_.read(values[at])}, .index = 1}));
        between = at + 1 < values.size() ? ", " : (declared_ == nullptr && at == 0 ? "," : "");
      }
      format.operands.emplace_back(program_.string(intern(between + (has_brackets ? ")" : ""))));
      build_.return_value(build_.compute(result, std::move(format)));
    });
  }

  void convert() {
    const TypeId result = build_.function().result;
    if (layout_.element) return convert_items(result);
    by_case([&](uint32_t variant) {
      mir::Statement made{.op = layout_.cases.empty() ? Op::kAggregate : Op::kVariant, .index = variant};
      for (const Place& part : parts(self_, variant)) made.operands.emplace_back(build_.read(part));
      build_.return_value(build_.compute(result, std::move(made)));
    });
  }

  void catch_panic() {
    build_.add({.op = Op::kCallValue, .operands = {self_}, .index = build_.target({})});
    build_.return_value(program_.boolean(false));
  }

 private:
  void by_case(Callback<void(uint32_t)> body) {
    mir::Cases cases(std::max<size_t>(layout_.cases.size(), 1));
    for (uint32_t at = 0; at < cases.size(); at++) cases[at].labels = {at};
    build_.choose(self_, std::move(cases), [&](size_t at) { body(static_cast<uint32_t>(at)); });
  }

  Parts parts(LocalId whole, uint32_t variant) {
    Parts found;
    for (uint32_t at = 0; at < layout_.fields.size(); at++) {
      const TypeId type = layout_.fields[at].type;
      found.push_back({whole, {layout_.is_pointer() ? mir::object_step(type, type_, at) : mir::field_step(type, at)}});
    }
    for (uint32_t at = 0; !layout_.cases.empty() && at < layout_.cases[variant].size(); at++) {
      found.push_back({whole, {mir::payload_step(program_.checked, type_, variant, at)}});
    }
    return found;
  }

  std::string title(uint32_t variant) const {
    if (declared_ == nullptr) return {};
    if (layout_.cases.empty()) return std::string(text_of(declared_->name));
    const NameId name = declared_->variants[variant].name;
    return declared_->known != Known::kNone ? std::string(text_of(name)) : fmt::format("{}.{}", declared_->name, name);
  }

  void convert_items(TypeId result) {
    const bool is_list = layout_.length < 0;
    const TypeId element = layouts_.of(result).element;
    const LocalId items = build_.variable(intern("items"), result);
    const LocalId position = build_.variable(intern("i"), check::kIntType);
    build_.assign(items, is_list ? Operand(program_.vacant(result))
                                 : build_.compute(result, {.op = Op::kRepeat, .operands = {program_.vacant(element)}}));
    build_.assign(position, program_.integer(check::kIntType, 0));
    build_.loop(
        [&] {
          const LocalId length = build_.compute(check::kIntType, {.op = Op::kLength, .places = {{self_}}});
          build_.break_unless(build_.compare(BinaryOp::kLess, position, length));
          const LocalId item = build_.read({self_, {mir::index_step(layout_.element, position, false)}});
          if (is_list) return build_.call_mutator({items}, "push", {item});
          build_.write({items, {mir::index_step(element, position, false)}}, item);
        },
        [&] {
          build_.assign(position,
                        build_.binary(check::kIntType, BinaryOp::kAdd, position, program_.integer(check::kIntType, 1)));
        });
    build_.return_value(items);
  }

  mir::Program& program_;
  Layouts& layouts_;
  mir::Builder build_;
  TypeId type_;
  const Layout& layout_;
  const check::TypeDecl* declared_;
  LocalId self_;
};

}  // namespace

FunctionId Instances::derive(Derived what, TypeId subject, TypeId other) {
  const Key key = make_key('d', {static_cast<uint32_t>(what), subject.index, other.index});
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  struct Recipe {
    std::string_view name;
    TypeId result;
    void (Deriver::*write)();
  };
  const std::array recipes{
      Recipe{"equals", check::kBoolType, &Deriver::equals}, Recipe{"hash", kHashType, &Deriver::hash},
      Recipe{"text", check::known_type(checked, Known::kString), &Deriver::text},
      Recipe{"convert", other, &Deriver::convert}, Recipe{"panics", check::kBoolType, &Deriver::catch_panic}};
  const Recipe& recipe = recipes[static_cast<size_t>(what)];
  const auto role = what == Derived::kCatch ? mir::Function::Role::kCatcher : mir::Function::Role::kDerived;
  mir::Function& function = new_generated(role, subject, intern(recipe.name), recipe.result);
  Deriver deriver(*this, function);
  (deriver.*recipe.write)();
  deriver.finish();
  return known_[key] = add_instance(function, {});
}

}  // namespace mic::mono

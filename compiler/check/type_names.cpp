// Types spelled as a user would write them.
#include "check/relations.h"

namespace mic::check {
namespace {

// Types that share their parts can be exponentially long when spelled out.
constexpr size_t kLongestName = 2000;

class Speller {
 public:
  explicit Speller(const Program& program) : program_(program) {}

  std::string spell(TypeId type) && {
    add(type);
    return std::move(text_);
  }

 private:
  void add(TypeId id) {
    if (text_.size() > kLongestName) return;
    const Type& type = program_.types[id];
    switch (type.kind) {
      case TypeKind::kError:
      case TypeKind::kUnknown: text_ += '_'; break;
      case TypeKind::kNever: text_ += "never"; break;
      case TypeKind::kNamed: add_named(type); break;
      case TypeKind::kTuple: add_list("(", type.arguments, ", ", type.arguments.size() == 1 ? ",)" : ")"); break;
      case TypeKind::kFunction: add_function(type); break;
      case TypeKind::kGeneric: text_ += text_of(program_.generics[type.generic()].name); break;
      case TypeKind::kBound: add_bound(type.index); break;
      case TypeKind::kValue: text_ += std::to_string(type.value); break;
      case TypeKind::kSum:
        add_list("(", type.arguments, " " + std::string(ast::spelling(static_cast<ast::BinaryOp>(type.index))) + " ",
                 ")");
        break;
      case TypeKind::kCaptures: text_ += "closure"; break;
      default: text_ += primitive_name(id);
    }
  }

  void add_list(std::string_view open, TypeList items, std::string_view between, std::string_view close) {
    text_ += open;
    for (size_t i = 0; i < items.size(); i++) {
      if (i != 0) text_ += between;
      add(items[i]);
    }
    text_ += close;
  }

  void add_bound(uint32_t index) { text_ += "T" + std::to_string(index + 1); }

  void add_named(const Type& type) {
    const TypeDecl& declaration = program_.type_decls[type.declaration()];
    switch (declaration.known) {
      case Known::kList: return add_list("[", type.arguments, "", "]");
      case Known::kArray: return add_list("[", type.arguments, "; ", "]");
      case Known::kSet:
      case Known::kMap: return add_list("{", type.arguments, ": ", "}");
      case Known::kOption:
        if (takes_question_mark(type.arguments[0])) return add_list("", type.arguments, "", "?");
        break;
      default: break;
    }
    text_ += text_of(declaration.name);
    if (!type.arguments.empty()) add_list("<", type.arguments, ", ", ">");
  }

  bool takes_question_mark(TypeId payload) const {
    return payload != kUnknownType && !payload_of(program_, payload) &&
           program_.types[payload].kind != TypeKind::kFunction;
  }

  void add_function(const Type& type) {
    text_ += "fn";
    for (uint32_t i = 0; i < type.index; i++) {
      text_ += i == 0 ? "<" : ", ";
      add_bound(i);
    }
    text_ += type.index != 0 ? ">(" : "(";
    for (size_t i = 0; i < type.parameters().size(); i++) {
      if (i != 0) text_ += ", ";
      if (type.is_out(i)) text_ += "out ";
      add(type.arguments[i]);
    }
    text_ += ')';
    if (type.result() == kVoidType) return;
    text_ += ' ';
    add(type.result());
  }

  const Program& program_;
  std::string text_;
};

}  // namespace

std::string type_name(const Program& program, TypeId type) { return Speller(program).spell(type); }

}  // namespace mic::check

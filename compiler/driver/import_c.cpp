#include "driver/import_c.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "check/types.h"
#include "driver/errors.h"
#include "driver/libclang.h"
#include "syntax/token.h"

namespace mic::driver {
namespace {

using clang::Cursor;
using clang::CursorKind;
using clang::Type;
using clang::TypeKind;

constexpr std::string_view kProbe = "mic_probe_";
constexpr std::string_view kSizeProbe = "mic_size_";

bool is_miri_name(std::string_view name) {
#define MIC_SPELLING(kind, spelling) spelling,
  static const std::set<std::string_view> kTaken{
      MIC_KEYWORD_TOKENS(MIC_SPELLING) "self", "Self", "Some", "Ok", "Err", "String", "_"};
#undef MIC_SPELLING
  for (auto kind = check::kVoidType.index; kind <= check::primitive(check::TypeKind::kRawPtr).index; kind++) {
    if (name == check::primitive_name(check::TypeId{kind})) return false;
  }
  return !name.empty() && !kTaken.contains(name) && name.find_first_of(" ($") == std::string_view::npos;
}

// Empty unless the text is ASCII.
std::string miri_string(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    if ((byte & 0x80) != 0) return {};
    if (byte == '"' || byte == '\\') literal += '\\';
    literal += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02X}", byte) : std::string(1, byte);
  }
  return literal + '"';
}

std::string miri_float(double value) {
  std::string text = fmt::to_string(value);
  return text.find('.') != std::string::npos ? text : text.insert(std::min(text.find('e'), text.size()), ".0");
}

class Importer {
 public:
  Importer(const clang::Library& library, const Options& options)
      : c_(library), options_(options), include_(fmt::format("#include \"{}\"\n", options.file)) {}

  std::string run(std::string& errors) {
    const clang::Unit unit = c_.parse(include_, options_.c.flags, errors);
    if (!errors.empty()) return {};
    const std::vector<Cursor> own = own_declarations(unit.root);
    for (const Cursor one : own) {
      if (one.kind == CursorKind::kFunction) taken_.insert(name_of(one));
    }
    for (const Cursor one : own) {
      if (one.kind == CursorKind::kTypedef) name_type(c_.getCursorType(one), name_of(one), name_of(one));
    }
    for (const Cursor one : own) {
      if (one.kind == CursorKind::kStruct || one.kind == CursorKind::kEnum) add_type(one);
    }
    add_macros(own);
    for (const Cursor one : own) {
      if (one.kind == CursorKind::kFunction && declared_.insert(name_of(one)).second) add_function(one);
    }
    std::string text = fmt::format(
        "// Made by `mic import-c` from {}, with this machine's sizes. Edit it as you need.\n", options_.file);
    for (const std::string* part : {&constants_, &types_, &functions_, &left_out_}) {
      if (!part->empty()) text += (part->starts_with('\n') ? "" : "\n") + *part;
    }
    return text;
  }

 private:
  struct Named {
    std::string miri;
    std::string c;
    bool is_declared = false;
  };

  std::string name_of(Cursor cursor) const { return c_.text(c_.getCursorSpelling(cursor)); }
  std::string key_of(Type type) const { return c_.text(c_.getCursorUSR(c_.getTypeDeclaration(type))); }
  std::string header_attribute() const { return fmt::format("@header({})\n", miri_string(options_.file)); }
  void leave_out(const std::string& name, std::string_view why) {
    left_out_ += fmt::format("// Left out: {}, {}.\n", name, why);
  }

  // Those of the header itself, and not of what it includes.
  std::vector<Cursor> own_declarations(Cursor unit) const {
    std::vector<Cursor> all = c_.children(unit);
    void* header = nullptr;
    for (const Cursor one : all) {
      if (one.kind == CursorKind::kInclusion && c_.Location_isFromMainFile(c_.getCursorLocation(one)) != 0)
        header = c_.getIncludedFile(one);
    }
    std::erase_if(all, [&](Cursor one) {
      void* file = nullptr;
      c_.getExpansionLocation(c_.getCursorLocation(one), &file, nullptr, nullptr, nullptr);
      return file == nullptr || c_.File_isEqual(file, header) == 0;
    });
    return all;
  }

  void name_type(Type type, const std::string& miri, const std::string& spelled) {
    type = c_.getCanonicalType(type);
    if (type.kind != TypeKind::kRecord && type.kind != TypeKind::kEnum) return;
    if (is_miri_name(miri) && !named_.contains(key_of(type)) && taken_.insert(miri).second)
      named_[key_of(type)] = {miri, spelled};
  }

  void add_type(Cursor declaration) {
    if (c_.isCursorDefinition(declaration) == 0) return;
    const Type type = c_.getCursorType(declaration);
    const std::string tag = name_of(declaration);
    if (is_miri_name(tag)) name_type(type, taken_.contains(tag) ? tag + "_type" : tag, "struct " + tag);
    const auto found = named_.find(key_of(type));
    Named* named = found != named_.end() ? &found->second : nullptr;
    if (declaration.kind == CursorKind::kEnum) return add_enum(declaration, named);
    if (named != nullptr) add_struct(declaration, *named);
  }

  // One without a name, with two names for a value, or with a value beyond `int`, becomes constants.
  void add_enum(Cursor declaration, Named* named) {
    const std::string type = value_type(c_.getCursorType(declaration));
    std::vector<std::pair<std::string, Int128>> cases;
    std::set<Int128> values;
    for (const Cursor one : c_.children(declaration)) {
      if (one.kind != CursorKind::kEnumConstant || !is_miri_name(name_of(one))) continue;
      cases.emplace_back(name_of(one), type.starts_with('u') ? Int128{c_.getEnumConstantDeclUnsignedValue(one)}
                                                             : c_.getEnumConstantDeclValue(one));
      values.insert(cases.back().second);
    }
    if (named == nullptr || cases.empty() || values.size() < cases.size() || *values.rbegin() > INT64_MAX) {
      for (const auto& [name, value] : cases) add_constant(name, type, fmt::to_string(value));
      return;
    }
    named->is_declared = true;
    types_ += fmt::format("\nenum {}\n", named->miri);
    for (const auto& [name, value] : cases) types_ += fmt::format("    {} = {}\n", name, value);
  }

  // The header's own declaration is used, so a member that Miri cannot name is still there.
  void add_struct(Cursor declaration, Named& named) {
    std::string fields;
    for (const Cursor one : c_.children(declaration)) {
      if (one.kind != CursorKind::kField) continue;
      const std::string type = value_type(c_.getCursorType(one));
      if (type.empty() || !is_miri_name(name_of(one)) || is_function_pointer(c_.getCursorType(one))) continue;
      if (c_.isConstQualifiedType(c_.getCanonicalType(c_.getCursorType(one))) != 0)
        return leave_out(named.miri, "which cannot be assigned");
      fields += fmt::format("    {} {}\n", name_of(one), type);
    }
    if (fields.empty()) return;
    named.is_declared = true;
    types_ += fmt::format("\n{}{}struct {}\n{}", header_attribute(),
                          named.c == named.miri ? "" : fmt::format("@c_name(\"{}\")\n", named.c), named.miri, fields);
  }

  void add_constant(const std::string& name, const std::string& type, const std::string& value) {
    if (type.empty() || value.empty() || !taken_.insert(name).second) return;
    constants_ += fmt::format("const {} {} = {}\n", name, type, value);
  }

  // Only the compiler can tell what a macro comes to, so each initialises a variable in a second file.
  void add_macros(const std::vector<Cursor>& own) {
    std::string probes = include_;
    for (const Cursor one : own) {
      if (one.kind == CursorKind::kMacro && c_.Cursor_isMacroFunctionLike(one) == 0 && is_miri_name(name_of(one)))
        probes += fmt::format("static char {0}{2}[sizeof({2})];\nstatic const __auto_type {1}{2} = {2};\n", kSizeProbe,
                              kProbe, name_of(one));
    }
    std::string ignored;
    size_t size = 0;
    const clang::Unit unit = c_.parse(probes, options_.c.flags, ignored);
    for (const Cursor one : c_.children(unit.root)) {
      if (one.kind != CursorKind::kVariable || c_.isInvalidDeclaration(one) != 0) continue;
      if (name_of(one).starts_with(kSizeProbe)) size = c_.Type_getSizeOf(c_.getCursorType(one));
      if (!name_of(one).starts_with(kProbe)) continue;
      const clang::Unit::Owner value(c_.Cursor_Evaluate(one), c_.EvalResult_dispose);
      if (value) add_macro(name_of(one).substr(kProbe.size()), c_.getCursorType(one), size, value.get());
    }
  }

  void add_macro(const std::string& name, Type type, size_t size, void* value) {
    const clang::ValueKind kind = c_.EvalResult_getKind(value);
    const std::string number = number_type(c_.getCanonicalType(type));
    // libclang gives a wide string, or one that holds NUL, only up to its first zero byte.
    if (kind == clang::ValueKind::kString && std::strlen(c_.EvalResult_getAsStr(value)) + 1 == size)
      add_constant(name, "String", miri_string(c_.EvalResult_getAsStr(value)));
    if (kind == clang::ValueKind::kFloat && std::isfinite(c_.EvalResult_getAsDouble(value)))
      add_constant(name, number, miri_float(c_.EvalResult_getAsDouble(value)));
    if (kind != clang::ValueKind::kInteger) return;
    const long long bits = c_.EvalResult_getAsLongLong(value);
    add_constant(name, number,
                 number == "bool"  ? fmt::to_string(bits != 0)
                 : number == "u64" ? std::to_string(static_cast<unsigned long long>(bits))
                                   : std::to_string(bits));
  }

  void add_function(Cursor function) {
    const std::string name = name_of(function);
    const Type type = c_.getCanonicalType(c_.getCursorType(function));
    if (!is_miri_name(name)) return leave_out(name, "whose name Miri reserves");
    if (type.kind == TypeKind::kFunction && c_.isFunctionTypeVariadic(type) != 0)
      return leave_out(name, "which takes any number of arguments");
    std::vector<std::string> parameters;
    std::set<std::string> names;
    for (unsigned at = 0; static_cast<int>(at) < c_.getNumArgTypes(type); at++) {
      const std::string spelled = parameter_type(c_.getCanonicalType(c_.getArgType(type, at)));
      if (spelled.empty())
        return leave_out(name, "which takes " + c_.text(c_.getTypeSpelling(c_.getArgType(type, at))));
      std::string own = name_of(c_.Cursor_getArgument(function, at));
      own.erase(0, own.find_first_not_of('_'));
      if (own.empty()) own = fmt::format("argument{}", at + 1);
      while (!is_miri_name(own) || taken_.contains(own) || !names.insert(own).second) own += '_';
      parameters.push_back(fmt::format("{} {}", own, spelled));
    }
    const std::optional<std::string> result = result_of(type);
    if (!result) return leave_out(name, "which returns " + c_.text(c_.getTypeSpelling(c_.getResultType(type))));
    const bool is_first = functions_.empty();
    functions_ += '\n' + header_attribute();
    for (const std::string& library : is_first ? options_.libraries : std::vector<std::string>())
      functions_ += fmt::format("@link({})\n", miri_string(library));
    functions_ += fmt::format("runtime fn {}({}){}\n", name, fmt::join(parameters, ", "), *result);
  }

  // With its leading space.
  std::optional<std::string> result_of(Type function) const {
    const Type result = c_.getCanonicalType(c_.getResultType(function));
    if (result.kind == TypeKind::kVoid) return "";
    const std::string spelled = value_type(result);
    return spelled.empty() ? std::nullopt : std::optional(' ' + spelled);
  }

  // Each of these gives an empty string for a type that Miri has no form for.
  std::string number_type(Type type) const {
    if (type.kind == TypeKind::kBool) return "bool";
    if (type.kind == TypeKind::kFloat || type.kind == TypeKind::kDouble)
      return type.kind == TypeKind::kFloat ? "f32" : "f64";
    const bool is_unsigned = type.kind >= TypeKind::kUnsignedPlainChar && type.kind <= TypeKind::kUnsignedLongLong;
    const bool is_signed = type.kind >= TypeKind::kSignedPlainChar && type.kind <= TypeKind::kLongLong;
    return is_signed || is_unsigned ? fmt::format("{}{}", is_signed ? 'i' : 'u', 8 * c_.Type_getSizeOf(type)) : "";
  }

  std::string value_type(Type type) const {
    type = c_.getCanonicalType(type);
    if (type.kind == TypeKind::kPointer) return "RawPtr";
    if (type.kind != TypeKind::kRecord && type.kind != TypeKind::kEnum) return number_type(type);
    const auto found = named_.find(key_of(type));
    if (found != named_.end() && found->second.is_declared) return found->second.miri;
    return type.kind == TypeKind::kEnum
               ? number_type(c_.getCanonicalType(c_.getEnumDeclIntegerType(c_.getTypeDeclaration(type))))
               : "";
  }

  std::string parameter_type(Type type) const {
    const bool is_array = type.kind == TypeKind::kArray || type.kind == TypeKind::kIncompleteArray;
    if (type.kind != TypeKind::kPointer && !is_array) return value_type(type);
    const Type target = c_.getCanonicalType(is_array ? c_.getArrayElementType(type) : c_.getPointeeType(type));
    if (target.kind == TypeKind::kFunction) return callback_type(target);
    if (c_.text(c_.getTypeSpelling(target)).find("va_list") != std::string::npos) return {};
    const bool is_const = c_.isConstQualifiedType(target) != 0 || (is_array && c_.isConstQualifiedType(type) != 0);
    const bool is_text = target.kind == TypeKind::kSignedPlainChar || target.kind == TypeKind::kUnsignedPlainChar;
    if (is_text || target.kind == TypeKind::kVoid)
      return is_const ? (is_text ? "String" : "[u8]") : is_text ? "out [u8]" : "RawPtr";
    const std::string item = value_type(target);
    if (item.empty()) return "RawPtr";
    if (target.kind == TypeKind::kRecord || !(is_const || is_array || item == "u8")) return "out " + item;
    return fmt::format("{}[{}]", is_const ? "" : "out ", item);
  }

  std::string callback_type(Type function) const {
    std::vector<std::string> parameters;
    for (unsigned at = 0; static_cast<int>(at) < c_.getNumArgTypes(function); at++)
      parameters.push_back(value_type(c_.getArgType(function, at)));
    const std::optional<std::string> result = result_of(function);
    const bool has_form = result && c_.isFunctionTypeVariadic(function) == 0 && std::ranges::count(parameters, "") == 0;
    return has_form ? fmt::format("fn({}){}", fmt::join(parameters, ", "), *result) : "RawPtr";
  }

  bool is_function_pointer(Type type) const {
    return c_.getCanonicalType(c_.getPointeeType(c_.getCanonicalType(type))).kind == TypeKind::kFunction;
  }

  const clang::Library& c_;
  const Options& options_;
  std::string include_;
  std::set<std::string> taken_;     // At the top level of the module.
  std::set<std::string> declared_;  // C may declare a function twice.
  std::map<std::string, Named> named_;
  std::string constants_;
  std::string types_;
  std::string functions_;
  std::string left_out_;
};

}  // namespace

std::string import_c(const Options& options, Diagnostics& diagnostics) {
  clang::Library library;
  std::string errors;
  if (!library.load(errors)) {
    diagnostics.report({}, kNoLibclang, errors).help(kInstallLibclang);
    return {};
  }
  std::string module = Importer(library, options).run(errors);
  if (errors.empty()) return module;
  errors.pop_back();
  diagnostics.report({}, kBadHeader, options.file).note({}, kCCompilerSaid, errors).help(kGiveHeaderFlags);
  return {};
}

}  // namespace mic::driver

// The C file being written. Asking for a name adds its definition, so the file holds nothing that is not used.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "check/foreign.h"
#include "check/relations.h"
#include "emit/emit.h"
#include "emit/frames.h"
#include "emit/needs.h"
#include "emit/spelling.h"
#include "support/callback.h"
#include "support/diagnostics.h"

namespace mic::emit {

using check::TypeId;
using mono::Layout;
using Shape = Layout::Shape;

// In the order of the file.
enum class Section : uint8_t {
  kTypeNames,
  kTypes,
  kLines,
  kData,
  kPrototypes,
  kInlineHelpers,
  kHelpers,
  kLibrary,
  kUsersData,
  kUsersPrototypes,
  kUsersFunctions,
};

inline bool is_wide(TypeId type) { return check::is_integer(type) && check::bit_width(type) == 128; }
// As in `mi_add_i64`.
std::string_view operator_name(ast::BinaryOp op);

class Boundary;

class Unit {
 public:
  Unit(const opt::Context& context, const opt::Effects& all_effects, const rc::Cycles& all_cycles)
      : program(context.program),
        checked(context.program.checked),
        layouts(context.layouts),
        effects(all_effects),
        cycles(all_cycles) {}

  std::string& section(Section which) { return sections_[which]; }
  // Writes the definitions that have only been named so far.
  void finish();

  // names.cpp
  const std::string& type_name(TypeId type);
  const std::string& function_name(mir::FunctionId id);
  const std::string& field_name(TypeId owner, uint32_t field);
  std::string module_name(check::ModuleId module) const;
  // Claims a name for a library's header.
  std::string public_name(std::string_view name) { return names.claim(fmt::format("{}_{}", prefix, name)); }
  // Each must come before the first question about that name.
  void share_type(TypeId type);
  void name_function(mir::FunctionId id, const std::string& name);

  // comments.cpp
  std::vector<std::string> comment_above(check::ModuleId module, uint32_t start) const;
  std::vector<std::string> comment_of(check::FunctionId id) const;
  std::vector<std::string> comment_of(TypeId type) const;
  std::string member_comment(TypeId owner, Span member) const;

  // types.cpp
  std::string c_type(TypeId type);
  // The type as it stands before a name: "int64_t " or "Node *".
  const std::string& declarator(TypeId type);
  std::string result_declarator(TypeId type) { return type == check::kVoidType ? "void " : declarator(type); }
  const std::string& case_name(TypeId type, uint32_t variant);
  // The members that lead from an enum's value or cell to one payload.
  std::string payload_path(TypeId type, uint32_t variant, uint32_t field);
  // The members that lead from an object to a field of `owner`, which it is or extends.
  std::string field_path(TypeId type, TypeId owner, uint32_t field);
  const std::string& class_tag(TypeId exact);
  void define(TypeId type);
  // `spell` gives the declarator of a part's type, once that is defined.
  std::string members(TypeId type, Callback<std::string(TypeId)> spell);
  std::string case_definitions(TypeId type, Callback<std::string(uint32_t)> name_of);

  // foreign.cpp
  // Must come before anything is named.
  void note_foreign_declarations();
  void include(std::string_view header);
  // Gives false if the C function has none.
  bool include_header_of(NameId function);
  std::string foreign_declarator(TypeId type, bool is_reference);
  // The name to pass as a function pointer.
  std::string function_for_c(mir::FunctionId id, std::string* pointer_type = nullptr);

  // constants.cpp
  const std::string& constant(mir::ConstantId id);
  // A `static const` object with the value, whose address can be taken.
  std::string constant_object(mir::ConstantId id);
  std::string integer_literal(TypeId type, Int128 value);
  std::string zero_initialiser(TypeId type);
  std::string static_closure(TypeId capsule);
  std::string global(mir::GlobalId id);
  std::string ready_flag(mir::GlobalId id);
  const std::set<mir::GlobalId>& used_globals() const { return used_globals_; }
  // Statements that leave them without values, the last first.
  std::string release_globals();

  // counting.cpp
  std::string inc_ref(TypeId type);  // Gives its argument back.
  std::string dec_ref(TypeId type);
  std::string assigner(TypeId type);

  // tracing.cpp
  void write_shapes();

  // constructors.cpp
  std::string record_maker(TypeId type);
  std::string object_maker(TypeId exact);
  // Takes the room, then the fields or items.
  std::string stack_maker(TypeId exact, size_t count);
  std::string variant_maker(TypeId type, uint32_t variant);
  std::string items_maker(TypeId type, size_t count);
  std::string filler(TypeId array);
  // Gives an option's value, or else its second argument. Empty if the option is too large to pass.
  std::string unwrapper(TypeId option);

  // cells.cpp
  std::string cell_opener(TypeId type, uint32_t variant, uint32_t kept);
  std::string cell_reuser(TypeId type, uint32_t variant, uint32_t unchanged);
  std::string cell_freer(TypeId type);
  // The C type that holds an object, or a list of `count` items, on the stack.
  std::string stack_room(TypeId type, size_t count);
  // Empty if there is nothing to release.
  std::string stack_releaser(TypeId exact);

  // buffers.cpp
  std::string buffer_maker(TypeId type);
  std::string item_finder(TypeId type);
  std::string item_storer(TypeId type, bool is_checked);
  std::string unsharer(TypeId type);
  std::string reserver(TypeId type);
  std::string pusher(TypeId type);

  // arithmetic.cpp
  const std::string& integer_operator(ast::BinaryOp op, TypeId type);
  // Shifts left by a count that lies within the width.
  std::string left_shifter(TypeId type);
  std::string integer_negator(TypeId type);
  std::string saturator(TypeId integer_type);

  // lines.cpp
  // The name of the constant for a line that can panic.
  const std::string& line_of(mir::FunctionId function, Span span);
  // Defines those constants, and if asked the function that turns a line into its file.
  void write_lines(bool needs_files);

  // unit.cpp
  using Writer = Callback<std::string(const std::string& name)>;
  // The name of `type`'s helper of this kind. The first time, `write` gives its definition.
  const std::string& helper(TypeId type, std::string_view kind, Section where, Writer write);
  // The same for a function that calls one of the library or the runtime, and is named after it.
  const std::string& call_variant(const std::string& wanted, Writer write);
  bool takes_line(mir::FunctionId id) const { return takes_line_[id] != 0; }
  void find_line_takers(const std::vector<mir::FunctionId>& functions);
  // The name of a function that is about to be called from `caller`, or with none from a helper.
  const std::string& callee_name(mir::FunctionId callee, mir::FunctionId caller = {});

  mir::Program& program;
  check::Program& checked;
  mono::Layouts& layouts;
  const opt::Effects& effects;
  const rc::Cycles& cycles;
  Options options;
  std::string prefix;
  Boundary* boundary = nullptr;  // Of a library.
  std::optional<Needs> needs;    // Only if freestanding.
  NameScope names;
  Frames frames{*this};
  std::set<std::string_view> headers;
  std::vector<std::string> users_headers;
  std::map<std::string, std::string> foreign_prototypes;
  // Functions that are called before their definition: those that the library or a helper calls, and the rest.
  std::set<mir::FunctionId> early_callees;
  std::set<mir::FunctionId> late_callees;
  std::set<mir::FunctionId> written;
  std::map<mir::FunctionId, std::string> launchers;
  std::string site_table;                    // The lines of the places in the .cu file that can fault.
  std::vector<Span>* fault_sites = nullptr;  // Set for that file, which numbers those places instead of naming lines.

 private:
  const std::string& once(const std::string& key, Callback<std::string()> make_name, Section where, Writer write);
  template <class Key, class Spell>
  const std::string& remembered(SideTable<Key, const std::string*>& table, Key key, const Spell& spell) {
    if (table[key] == nullptr) table.set(key, &texts_.emplace_back(spell()));
    return *table[key];
  }
  // A helper that others may need before it is written, as when types hold one another.
  const std::string& postponed_helper(TypeId type, std::string_view kind, std::string_view parameter,
                                      std::string (Unit::*write_body)(TypeId, const std::string&));

  // names.cpp
  std::string spell_type(TypeId type);
  std::string_view name_as_part(TypeId type);
  std::string spell_function(const mir::Function& function);
  std::string spell_source(check::FunctionId id, check::TypeList type_arguments);
  std::string spell_capsule(TypeId type);

  // types.cpp
  void declare(TypeId type);
  // Whether something may point to it before it is defined.
  bool is_named_ahead(TypeId type) { return layouts.of(type).is_pointer() || layouts.is_recursive(type); }
  bool is_from_header(TypeId type) const { return !check::header_of(checked, type).empty(); }
  std::string union_members(TypeId type, Callback<std::string(TypeId)> spell);

  // constants.cpp
  std::string spell_constant(mir::ConstantId id);
  std::string initialiser(mir::ConstantId id);
  std::string telling_words(const mir::Constant& value) const;
  std::string items_initialiser(const mir::Constant& value);
  std::string string_constant(NameId text, bool is_initialiser);
  std::string zero_union(TypeId type);
  std::string static_cell(TypeId type, uint32_t variant);

  // counting.cpp
  std::string for_each_part(TypeId type, const std::string& self, std::string (Unit::*operation)(TypeId));
  std::string for_each_item(TypeId element, std::string_view items, std::string_view count,
                            std::string (Unit::*operation)(TypeId));
  std::string freer(TypeId type);
  std::string write_class_switch(TypeId type, const std::string& name);
  std::string write_destroyer(TypeId exact, const std::string& name);
  std::string write_buffer_destroyer(TypeId type, const std::string& name);
  bool needs_depth_guard(TypeId type);
  std::string drop_calls(TypeId exact, bool is_last_holder);
  std::string with_self(TypeId type, const std::string& body);

  // tracing.cpp
  std::string tracer(TypeId type);  // Nothing if the type cannot lead to a root.
  std::string parts_tracer(TypeId type);
  std::string write_parts_tracer(TypeId type, const std::string& name);
  std::string write_dropper(TypeId exact, const std::string& name);
  std::string write_field_releaser(TypeId exact, const std::string& name);

  // arithmetic.cpp
  std::string write_integer_operator(ast::BinaryOp op, TypeId type);

  // buffers.cpp
  std::string grower(TypeId type);
  std::string block_name(TypeId type) const;

  struct Postponed {
    TypeId type;
    std::string name;
    std::string header;
    std::string (Unit::*write_body)(TypeId, const std::string&);
  };

  std::map<Section, std::string> sections_;
  std::deque<std::string> texts_;
  HashMap<std::string, const std::string*> known_;
  SideTable<TypeId, const std::string*> type_names_;
  SideTable<TypeId, const std::string*> declarators_;
  SideTable<mir::ConstantId, const std::string*> constants_;
  std::map<ast::BinaryOp, SideTable<TypeId, const std::string*>> operators_;
  SideTable<mir::FunctionId, const std::string*> function_names_;
  std::map<TypeId, std::vector<std::string>> field_names_;
  std::map<TypeId, std::vector<std::string>> case_names_;
  HashMap<NameId, std::string_view> header_of_function_;
  std::set<const check::TypeDecl*> seen_by_c_;
  HashSet<TypeId> shared_;
  HashSet<std::string_view> users_types_;
  HashSet<TypeId> declared_;
  HashSet<TypeId> defined_;
  std::deque<TypeId> undefined_;
  std::deque<Postponed> postponed_;
  std::vector<std::string> class_tags_;
  std::set<mir::GlobalId> used_globals_;
  std::map<std::string, std::map<uint32_t, std::string>> line_names_;  // By file and line.
  SideTable<mir::FunctionId, uint8_t> takes_line_;
};

}  // namespace mic::emit

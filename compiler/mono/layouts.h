// How each type of the finished program is stored.
#pragma once

#include <deque>

#include "mir/mir.h"

namespace mic::mono {

using check::TypeId;

// An Array above this many bytes lives in a counted block, so that it is never copied on the stack.
inline constexpr uint64_t kLargestInlineArray = 4096;
// A value above this many bytes is passed and read through its address.
inline constexpr uint64_t kLargestPassedValue = 32;

struct Layout {
  enum class Shape : uint8_t {
    kUnit,  // `void`, and the types that no value has
    kScalar,
    kString,
    kBuffer,  // A List, or a large Array
    kArray,
    kRecord,     // A tuple or a struct
    kPlainEnum,  // No case has a payload
    kTagged,     // An enum or option stored in place
    kBoxed,      // One that contains itself, stored in a counted cell
    kNullable,   // An optional pointer
    kObject,     // A class, a trait, a function or what one captures
  };
  struct Field {
    NameId name;  // Nothing for a tuple's.
    TypeId type;
  };

  Shape shape = Shape::kUnit;
  std::vector<Field> fields;  // Of an object, without its ancestors'.
  TypeId parent;
  std::vector<std::vector<TypeId>> cases;
  TypeId element;
  int64_t length = -1;  // Of an Array.
  uint64_t size = 0;    // An estimate, for a 64-bit target.
  bool is_option = false;
  bool is_managed = false;  // Copying it involves counts.

  bool is_pointer() const { return shape >= Shape::kBoxed; }
  bool is_large() const { return size > kLargestPassedValue; }
};

// An object that mic makes: what a closure captures, or a value that became a trait value.
struct Capsule {
  std::vector<Layout::Field> fields;
  TypeId holder;  // The function type, or the type of the value.
  mir::Target target;
};

// A type whose parts have ever larger type arguments.
struct EndlessType {
  TypeId type;
};

class Layouts {
 public:
  explicit Layouts(check::Program& checked) : checked_(checked) {}

  // The reference stays valid.
  const Layout& of(TypeId type) {
    const Layout* known = layout_of_[type];
    return known != nullptr ? *known : lay_out(type);
  }
  // All the fields of an object, its ancestors' first.
  std::vector<Layout::Field> all_fields(TypeId type);
  // Whether the type's zero is all zero bits.
  bool is_zero_vacant(TypeId type);

  TypeId add_capsule(Capsule capsule);
  const Capsule& capsule(TypeId type) const { return capsules_[checked_.types[type].index]; }
  bool is_capsule(TypeId type) const { return checked_.types[type].kind == check::TypeKind::kCaptures; }
  // Records that the program makes objects of exactly this type. Returns whether that is news.
  bool add_class(TypeId type);
  void set_drop(TypeId type, mir::FunctionId drop) {
    drops_.set(type, drop);
    has_drops_ = true;
  }

  // Lays out every type that one laid out so far can hold.
  void close();

  // The exact types that an object of this type can have. Complete, like all below, once every instance is made.
  std::vector<TypeId> classes_of(TypeId type) const;
  const HashSet<TypeId>& classes() const { return classes_; }
  // The types of its parts and, for an object, its subclasses.
  std::vector<TypeId> held_types(TypeId type);
  // The class's own `drop`, or nothing.
  mir::FunctionId drop_of(TypeId type) const { return drops_[type]; }
  // Whether letting go of such a value can run a `drop`.
  bool runs_drop(TypeId type);
  // Whether freeing one can go on to free another, to any depth.
  bool is_recursive(TypeId type);

 private:
  const Layout& lay_out(TypeId type);
  Layout describe(TypeId type);
  void choose_enum_shape(TypeId type, Layout& layout);
  void measure(Layout& layout);
  std::vector<TypeId> parts_in_place(TypeId type);
  void check_depth(TypeId type);

  check::Program& checked_;
  std::deque<Layout> layouts_;
  SideTable<TypeId, const Layout*> layout_of_;
  std::deque<Capsule> capsules_;
  HashSet<TypeId> classes_;
  HashMap<TypeId, std::vector<TypeId>> classes_of_;
  SideTable<TypeId, mir::FunctionId> drops_;
  HashMap<TypeId, bool> runs_drop_;
  HashMap<TypeId, bool> is_recursive_;
  bool has_drops_ = false;
};

}  // namespace mic::mono

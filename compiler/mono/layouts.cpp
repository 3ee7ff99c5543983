#include "mono/layouts.h"

#include <algorithm>

#include "check/relations.h"
#include "support/graph.h"

namespace mic::mono {
namespace {

using check::Known;
using check::TypeKind;
using Shape = Layout::Shape;

constexpr uint64_t kWord = 8;
constexpr int kDeepestType = 300;

// Whether a type for which `is_goal` holds lies one or more steps from `start`.
template <class Next, class Goal>
bool reaches(TypeId start, const Next& next, const Goal& is_goal) {
  HashSet<TypeId> seen;
  std::vector<TypeId> pending = next(start);
  while (!pending.empty()) {
    const TypeId type = pending.back();
    pending.pop_back();
    if (type <= check::primitive(TypeKind::kRawPtr) || !seen.insert(type).second) continue;
    if (is_goal(type)) return true;
    for (const TypeId part : next(type)) pending.push_back(part);
  }
  return false;
}

// The types that `start` leads to, itself first, and who holds whom among them. Those in `settled` lead nowhere.
struct Holdings {
  std::vector<TypeId> types;
  Graph graph;
};

Holdings holdings_from(Layouts& layouts, TypeId start, const HashMap<TypeId, bool>& settled) {
  Holdings found{{start}};
  HashMap<TypeId, uint32_t> nodes{{start, 0}};
  for (size_t at = 0; at < found.types.size(); at++) {
    std::vector<uint32_t>& edges = found.graph.emplace_back();
    if (settled.contains(found.types[at])) continue;
    for (const TypeId held : layouts.held_types(found.types[at])) {
      const auto [node, is_new] = nodes.try_emplace(held, static_cast<uint32_t>(found.types.size()));
      if (is_new) found.types.push_back(held);
      edges.push_back(node->second);
    }
  }
  return found;
}

std::vector<TypeId> parts_of(const Layout& layout) {
  std::vector<TypeId> parts;
  for (const Layout::Field& field : layout.fields) parts.push_back(field.type);
  for (const std::vector<TypeId>& payloads : layout.cases) parts.insert(parts.end(), payloads.begin(), payloads.end());
  if (layout.element) parts.push_back(layout.element);
  return parts;
}

}  // namespace

const Layout& Layouts::lay_out(TypeId type) {
  Layout layout = describe(type);
  if (!layout.cases.empty()) choose_enum_shape(type, layout);
  measure(layout);
  layout_of_.set(type, &layouts_.emplace_back(std::move(layout)));
  return layouts_.back();
}

// The parts alone: this looks at no other type's layout.
Layout Layouts::describe(TypeId type) {
  const check::Type& node = checked_.types[type];
  if (type <= check::kVoidType) return {.size = 1};
  if (node.kind <= TypeKind::kRawPtr) {
    return {.shape = Shape::kScalar,
            .size = check::is_number(type) ? static_cast<uint64_t>(check::bit_width(type)) / 8 : kWord};
  }
  check_depth(type);
  Layout layout{.shape = Shape::kObject};
  if (node.kind == TypeKind::kFunction) return layout;
  if (node.kind == TypeKind::kCaptures) return {.shape = Shape::kObject, .fields = capsule(type).fields};
  if (node.kind == TypeKind::kTuple) {
    layout.shape = Shape::kRecord;
    for (const TypeId element : node.arguments) layout.fields.push_back({{}, element});
    return layout;
  }
  const check::TypeDecl& declared = checked_.type_decls[node.declaration()];
  if (declared.known == Known::kString) return {.shape = Shape::kString};
  if (declared.known == Known::kList) return {.shape = Shape::kBuffer, .element = node.arguments[0]};
  if (declared.known == Known::kArray) {
    return {.shape = Shape::kArray, .element = node.arguments[0], .length = checked_.types[node.arguments[1]].value};
  }
  if (declared.kind == check::TypeDecl::Kind::kOpaque) return {.size = 1};
  const auto part = [&](TypeId written) { return checked_.types.erase(check::member_type(checked_, type, written)); };
  if (!check::is_object(checked_, type)) layout.shape = declared.variants.empty() ? Shape::kRecord : Shape::kTagged;
  if (declared.parent) layout.parent = part(declared.parent);
  layout.is_option = declared.known == Known::kOption;
  for (const check::Field& field : declared.fields) layout.fields.push_back({field.name, part(field.type)});
  for (const check::Variant& variant : declared.variants) {
    std::ranges::transform(variant.payloads, std::back_inserter(layout.cases.emplace_back()), part);
  }
  return layout;
}

void Layouts::check_depth(TypeId type) {
  // An argument is interned before the type that has it, so the newest one is where any growth is.
  TypeId inner = type;
  for (int depth = 0; !checked_.types[inner].arguments.empty(); depth++) {
    if (depth == kDeepestType) throw EndlessType{type};
    inner = std::ranges::max(checked_.types[inner].arguments);
  }
}

std::vector<TypeId> Layouts::parts_in_place(TypeId type) {
  const Layout layout = describe(type);
  return layout.shape == Shape::kObject || layout.shape == Shape::kBuffer ? std::vector<TypeId>() : parts_of(layout);
}

void Layouts::choose_enum_shape(TypeId type, Layout& layout) {
  if (std::ranges::all_of(layout.cases, &std::vector<TypeId>::empty)) {
    layout.shape = Shape::kPlainEnum;
    return;
  }
  // An option or a result is boxed only where no other enum breaks the cycle.
  const auto is_wrapper = [&](TypeId one) { return check::known_of(checked_, one) != Known::kNone; };
  const auto next = [&](TypeId from) {
    const check::TypeDecl* declared = check::declaration_of(checked_, from);
    const bool breaks_cycle =
        is_wrapper(type) && !is_wrapper(from) && declared != nullptr && !declared->variants.empty();
    return breaks_cycle ? std::vector<TypeId>() : parts_in_place(from);
  };
  if (reaches(type, next, [&](TypeId part) { return part == type; })) {
    layout.shape = Shape::kBoxed;
  } else if (layout.is_option) {
    const Layout& payload = of(layout.cases[check::kSomeCase][0]);
    if (payload.is_pointer() && !payload.is_option) layout.shape = Shape::kNullable;
  }
}

void Layouts::measure(Layout& layout) {
  const auto add = [&](TypeId part) {
    layout.is_managed = layout.is_managed || of(part).is_managed;
    return of(part).size;
  };
  if (layout.shape == Shape::kArray) {
    const uint64_t item = add(layout.element);
    const auto count = static_cast<uint64_t>(std::max<int64_t>(layout.length, 1));
    const bool is_large = count > kLargestInlineArray || item * count > kLargestInlineArray;
    if (is_large && checked_.platform.has_heap) layout.shape = Shape::kBuffer;
    layout.size = item * count;
  }
  if (layout.shape == Shape::kRecord) {
    for (const Layout::Field& field : layout.fields) layout.size += add(field.type);
  } else if (layout.shape == Shape::kTagged || layout.shape == Shape::kPlainEnum) {
    for (const std::vector<TypeId>& payloads : layout.cases) {
      uint64_t size = payloads.empty() ? 1 : kWord;
      for (const TypeId payload : payloads) size += add(payload);
      layout.size = std::max(layout.size, size);
    }
  } else if (layout.is_pointer() || layout.shape == Shape::kString || layout.shape == Shape::kBuffer) {
    layout.is_managed = true;
    layout.size = layout.is_pointer() ? kWord : 2 * kWord;
  }
}

std::vector<Layout::Field> Layouts::all_fields(TypeId type) {
  const Layout& layout = of(type);
  std::vector<Layout::Field> fields = layout.parent ? all_fields(layout.parent) : std::vector<Layout::Field>();
  fields.insert(fields.end(), layout.fields.begin(), layout.fields.end());
  return fields;
}

bool Layouts::is_zero_vacant(TypeId type) {
  const Layout& layout = of(type);
  if (layout.shape == Shape::kBuffer) return layout.length <= 0;
  if (layout.shape == Shape::kObject) return false;
  if (layout.shape != Shape::kArray && layout.shape != Shape::kRecord) return true;
  return layout.length == 0 || std::ranges::all_of(parts_of(layout), [&](TypeId part) { return is_zero_vacant(part); });
}

TypeId Layouts::add_capsule(Capsule capsule) {
  capsules_.push_back(std::move(capsule));
  return checked_.types.intern({.kind = TypeKind::kCaptures, .index = static_cast<uint32_t>(capsules_.size() - 1)});
}

bool Layouts::add_class(TypeId type) {
  if (!classes_.insert(type).second) return false;
  const TypeId seen_as = is_capsule(type) ? capsule(type).holder : type;
  if (is_capsule(type)) classes_of_[type].push_back(type);
  if (checked_.types[seen_as].kind == TypeKind::kFunction) {
    classes_of_[seen_as].push_back(type);
    return true;
  }
  for (const TypeId super : check::supertypes(checked_, seen_as)) {
    const bool is_trait = check::declaration_of(checked_, super)->kind == check::TypeDecl::Kind::kTrait;
    if (is_trait || !is_capsule(type)) classes_of_[checked_.types.erase(super)].push_back(type);
  }
  return true;
}

void Layouts::close() {
  size_t done = 0;
  while (done < layouts_.size()) {
    for (const TypeId part : parts_of(layouts_[done++])) of(part);
  }
}

std::vector<TypeId> Layouts::classes_of(TypeId type) const {
  const auto found = classes_of_.find(type);
  return found != classes_of_.end() ? found->second : std::vector<TypeId>();
}

std::vector<TypeId> Layouts::held_types(TypeId type) {
  if (of(type).shape != Shape::kObject) return parts_of(of(type));
  std::vector<TypeId> held;
  for (const TypeId exact : classes_of(type)) {
    if (exact != type) held.push_back(exact);
  }
  for (const Layout::Field& field : all_fields(type)) held.push_back(field.type);
  return held;
}

bool Layouts::runs_drop(TypeId type) {
  if (!has_drops_ || !of(type).is_managed) return false;
  if (const auto found = runs_drop_.find(type); found != runs_drop_.end()) return found->second;
  const auto has_drop = [&](TypeId one) {
    while (one && !drop_of(one)) one = of(one).parent;
    return static_cast<bool>(one);
  };
  // Settling all that it holds at once keeps a long chain of types linear.
  const auto [types, graph] = holdings_from(*this, type, runs_drop_);
  std::vector<bool> runs;
  for (const TypeId one : types) runs.push_back(runs_drop_.contains(one) ? runs_drop_.at(one) : has_drop(one));
  mark_predecessors(graph, runs);
  for (size_t at = 0; at < types.size(); at++) runs_drop_[types[at]] = runs[at];
  return runs[0];
}

bool Layouts::is_recursive(TypeId type) {
  if (const auto found = is_recursive_.find(type); found != is_recursive_.end()) return found->second;
  const auto [types, graph] = holdings_from(*this, type, is_recursive_);
  const Components components = find_components(graph);
  for (uint32_t at = 0; at < types.size(); at++) is_recursive_.try_emplace(types[at], components.is_on_cycle(at));
  return components.is_on_cycle(0);
}

}  // namespace mic::mono

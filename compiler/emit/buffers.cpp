// The typed operations of a List or a large Array. The slow paths take and give the value, so that a caller's own
// can stay in registers.
#include "emit/unit.h"

namespace mic::emit {

std::string Unit::block_name(TypeId type) const { return string_literal(check::type_name(checked, type)); }

std::string Unit::buffer_maker(TypeId type) {
  return helper(type, "allocate", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(R"(static inline {0} {1}(mi_Size length) {{
    {0} self;
    self.items = ({2}*)mi_buffer_new(length, sizeof *self.items, {3});
    self.length = length;
    return self;
}}
)",
                       c_type(type), name, declarator(layouts.of(type).element), block_name(type));
  });
}

std::string Unit::item_finder(TypeId type) {
  return helper(type, "at", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(R"(static inline {2}*{1}({0} self, {3} index, mi_Line line) {{
    return self.items + mi_index(index, self.length, line);
}}
)",
                       c_type(type), name, declarator(layouts.of(type).element), c_type(check::kIntType));
  });
}

std::string Unit::item_storer(TypeId type, bool is_checked) {
  return helper(type, is_checked ? "store" : "store_unchecked", Section::kInlineHelpers, [&](const std::string& name) {
    const TypeId element = layouts.of(type).element;
    const std::string slot = is_checked ? "self->items[mi_index(index, self->length, line)]" : "self->items[index]";
    return fmt::format(
        R"(static inline void {1}({0} *self, {2} index, {3}item{4}) {{
    {5}(self);
    {6};
}}
)",
        c_type(type), name, c_type(check::kIntType), declarator(element), is_checked ? ", mi_Line line" : "",
        unsharer(type),
        layouts.of(element).is_managed ? fmt::format("{}(&{}, item)", assigner(element), slot) : slot + " = item");
  });
}

std::string Unit::grower(TypeId type) {
  return helper(type, "grown", Section::kInlineHelpers, [&](const std::string& name) {
    const TypeId element = layouts.of(type).element;
    std::string copies = for_each_item(element, "items", "length", &Unit::inc_ref);
    if (!copies.empty()) copies = fmt::format("    if (mi_buffer_is_shared(items)) {{\n    {}    }}\n", copies);
    return fmt::format(R"(static MI_OPAQUE {1}*{0}({1}*items, mi_Size length, int64_t capacity) {{
{2}    return ({1}*)mi_buffer_grow(items, length, capacity, sizeof *items, {3});
}}
)",
                       name, declarator(element), copies, block_name(type));
  });
}

std::string Unit::unsharer(TypeId type) {
  return helper(type, "unshare", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(R"(static inline void {1}({0} *self) {{
    if (MI_LIKELY(!mi_buffer_is_shared(self->items))) return;
    self->items = {2}(self->items, self->length, self->length);
}}
)",
                       c_type(type), name, grower(type));
  });
}

std::string Unit::reserver(TypeId type) {
  return helper(type, "make_room", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(R"(static inline void {1}({0} *self, int64_t capacity) {{
    if (MI_LIKELY(mi_buffer_has_room(self->items, capacity))) return;
    self->items = {2}(self->items, self->length, capacity);
}}
)",
                       c_type(type), name, grower(type));
  });
}

std::string Unit::pusher(TypeId type) {
  return helper(type, "push", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(R"(static inline void {1}({0} *self, {2}item) {{
    {3}(self, self->length + 1);
    self->items[self->length++] = item;
}}
)",
                       c_type(type), name, declarator(layouts.of(type).element), reserver(type));
  });
}

}  // namespace mic::emit

// Storage for items that need no destructor and live as long as the arena.
#pragma once

#include <cstring>
#include <memory_resource>
#include <span>
#include <type_traits>

namespace mic {

class Arena {
 public:
  void* allocate(size_t size, size_t alignment) { return memory_.allocate(size, alignment); }

  template <class Item>
  std::span<const Item> copy(std::span<const Item> items) {
    static_assert(std::is_trivially_copyable_v<Item>);
    if (items.empty()) return {};
    void* room = allocate(items.size_bytes(), alignof(Item));
    std::memcpy(room, items.data(), items.size_bytes());
    return {static_cast<const Item*>(room), items.size()};
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace mic

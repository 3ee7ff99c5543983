// A vector in 8 bytes and a pointer, which holds its first few items in the pointer's place. Most lists in the IRs have
// two items or none, and at 24 bytes and a block each, std::vector or a library's small vector would double their size.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

namespace mic {

// Growing moves the items, and so does moving the vector while they are in place.
template <class Item, uint32_t kInPlace = 0>
class SmallVector {
 public:
  using value_type = Item;

  SmallVector() = default;
  explicit SmallVector(size_t count) { resize(count); }
  SmallVector(size_t count, const Item& item) { resize(count, item); }
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    append(first, last);
  }
  SmallVector(std::initializer_list<Item> items) { append(items.begin(), items.end()); }
  SmallVector(const SmallVector& other) {
    if (kInPlace > 0 && other.is_in_place()) {
      size_ = other.size_;
      room_ = other.room_;
    } else {
      append(other.begin(), other.end());
    }
  }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(SmallVector other) noexcept {
    release();
    take(other);
    return *this;
  }
  ~SmallVector() { release(); }

  Item* data() { return const_cast<Item*>(std::as_const(*this).data()); }
  const Item* data() const {
    return kInPlace > 0 && is_in_place() ? reinterpret_cast<const Item*>(room_.bytes.data()) : room_.block;
  }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Item* begin() { return data(); }
  Item* end() { return data() + size_; }
  const Item* begin() const { return data(); }
  const Item* end() const { return data() + size_; }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() const { return std::reverse_iterator(begin()); }
  Item& operator[](size_t at) { return data()[at]; }
  const Item& operator[](size_t at) const { return data()[at]; }
  Item& back() { return data()[size_ - 1]; }
  const Item& back() const { return data()[size_ - 1]; }
  bool operator==(const SmallVector& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  void reserve(size_t count) {
    if (count <= capacity_) return;
    grow(count);
    if (is_in_place()) __builtin_unreachable();  // Or g++ would warn of writes past the room in place.
  }
  // By value, since the item may be one of this vector's own.
  void push_back(Item item) {
    reserve(size_t{size_} + 1);
    std::construct_at(end(), std::move(item));
    size_++;
  }
  template <class... Parts>
  Item& emplace_back(Parts&&... parts) {
    push_back(Item(std::forward<Parts>(parts)...));
    return back();
  }
  void pop_back() { std::destroy_at(data() + --size_); }
  void resize(size_t count, const Item& filler = {}) {
    reserve(count);
    if (count > size_) std::uninitialized_fill(end(), data() + count, filler);
    if (count < size_) std::destroy(data() + count, end());
    size_ = static_cast<uint32_t>(count);
  }
  void clear() { erase(begin(), end()); }

  // The items come from elsewhere.
  template <std::forward_iterator Iterator>
  void insert(const Item* before, Iterator first, Iterator last) {
    const ptrdiff_t at = before - begin();
    const size_t old_size = size_;
    append(first, last);
    std::rotate(begin() + at, begin() + old_size, end());
  }
  void insert(const Item* before, std::initializer_list<Item> items) { insert(before, items.begin(), items.end()); }
  void insert(const Item* before, Item item) {
    const ptrdiff_t at = before - begin();
    push_back(item);
    std::move_backward(begin() + at, end() - 1, end());
    data()[at] = std::move(item);
  }
  void erase(Item* first, Item* last) {
    Item* const kept_end = std::move(last, end(), first);
    std::destroy(kept_end, end());
    size_ = static_cast<uint32_t>(kept_end - begin());
  }
  void erase(Item* item) { erase(item, item + 1); }
  // Returns whether any went.
  template <class Test>
  bool erase_if(const Test& test) {
    const uint32_t old_size = size_;
    erase(std::remove_if(begin(), end(), test), end());
    return size_ != old_size;
  }

 private:
  union Room {
    Item* block;
    alignas(Item) std::array<std::byte, std::max(sizeof(std::array<Item, 1>) * kInPlace, sizeof(void*))> bytes;
  };

  bool is_in_place() const { return capacity_ == kInPlace; }

  template <class Iterator>
  void append(Iterator first, Iterator last) {
    reserve(size_ + static_cast<size_t>(std::distance(first, last)));
    for (Item* slot = end(); first != last; ++first, size_++) std::construct_at(slot++, *first);
  }

  [[gnu::noinline]] void grow(size_t count) {
    count = std::max(count, size_t{capacity_} * 2);
    Item* const block = std::allocator<Item>().allocate(count);
    std::uninitialized_move(begin(), end(), block);
    release();
    room_.block = block;
    capacity_ = static_cast<uint32_t>(count);
  }

  void take(SmallVector& other) {
    static_assert(kInPlace == 0 || std::is_trivially_copyable_v<Item>);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, kInPlace);
    room_ = other.room_;
    other.room_.block = nullptr;
  }

  void release() {
    if (is_in_place()) return;
    std::destroy_n(room_.block, size_);
    std::allocator<Item>().deallocate(room_.block, capacity_);
  }

  uint32_t size_ = 0;
  uint32_t capacity_ = kInPlace;
  Room room_{nullptr};
};

}  // namespace mic

// A sequence whose items never move. Unlike std::deque, it finds one with a shift and a mask.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <iterator>
#include <memory>

#include "support/small_vector.h"

namespace mic {

template <class Item>
class Chunks {
 public:
  template <class Owner, class Value>
  struct Iterator {
    using difference_type = ptrdiff_t;
    using value_type = Item;

    Value& operator*() const { return (*owner)[index]; }
    Value* operator->() const { return &**this; }
    Iterator& operator++() { return index++, *this; }
    Iterator operator++(int) { return {owner, index++}; }
    ptrdiff_t operator-(const Iterator& other) const { return static_cast<ptrdiff_t>(index - other.index); }
    bool operator==(const Iterator&) const = default;

    Owner* owner = nullptr;
    size_t index = 0;
  };

  Chunks() = default;
  Chunks(const Chunks& other) : Chunks() {
    for (const Item& item : other) emplace_back(item);
  }
  Chunks(Chunks&& other) noexcept : chunks_(std::move(other.chunks_)), size_(std::exchange(other.size_, 0)) {}
  Chunks& operator=(Chunks other) noexcept {
    std::swap(chunks_, other.chunks_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Chunks() {
    for (Item* chunk : chunks_) {
      const size_t count = std::min(size_, chunk_size());
      std::destroy_n(chunk, count);
      std::allocator<Item>().deallocate(chunk, chunk_size());
      size_ -= count;
    }
  }

  template <class... Parts>
  Item& emplace_back(Parts&&... parts) {
    if (size_ % chunk_size() == 0) add_chunk();
    Item* const item = std::construct_at(&(*this)[size_], std::forward<Parts>(parts)...);
    size_++;
    return *item;
  }
  Item& operator[](size_t at) { return chunks_[at / chunk_size()][at % chunk_size()]; }
  const Item& operator[](size_t at) const { return chunks_[at / chunk_size()][at % chunk_size()]; }
  size_t size() const { return size_; }

  Iterator<Chunks, Item> begin() { return {this, 0}; }
  Iterator<Chunks, Item> end() { return {this, size_}; }
  Iterator<const Chunks, const Item> begin() const { return {this, 0}; }
  Iterator<const Chunks, const Item> end() const { return {this, size_}; }

 private:
  static constexpr size_t chunk_size() { return std::bit_ceil(size_t{16384} / sizeof(Item)); }

  [[gnu::noinline]] void add_chunk() { chunks_.push_back(std::allocator<Item>().allocate(chunk_size())); }

  SmallVector<Item*> chunks_;
  size_t size_ = 0;
};

}  // namespace mic

// A sequence whose items never move. Unlike std::deque, it finds one with a shift and a mask.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <iterator>
#include <vector>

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
  Chunks(const Chunks& other) {
    for (const Item& item : other) push_back(Item(item));
  }
  Chunks(Chunks&&) noexcept = default;
  Chunks& operator=(const Chunks& other) { return *this = Chunks(other); }
  Chunks& operator=(Chunks&&) noexcept = default;
  ~Chunks() = default;

  Item& push_back(Item&& item) {
    if (size_++ % chunk_size() == 0) chunks_.emplace_back().reserve(chunk_size());
    return chunks_.back().emplace_back(std::move(item));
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

  std::vector<std::vector<Item>> chunks_;
  size_t size_ = 0;
};

}  // namespace mic

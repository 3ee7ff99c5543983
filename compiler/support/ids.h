// Typed ids, and the flat tables they index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/chunks.h"

namespace mic {

// A default-constructed id names nothing and is false.
template <class Tag>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  explicit operator bool() const { return index != kNone; }
  auto operator<=>(const Id&) const = default;
};

template <class Key>
struct IdRange {
  struct Iterator {
    uint32_t index;
    Key operator*() const { return Key{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  uint32_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

// Growing moves the items: keep ids across an add(), never references.
template <class Key, class Value, class Items = std::vector<Value>>
class Store {
 public:
  Key add(Value&& value) {
    items_.emplace_back(std::move(value));
    return Key{size() - 1};
  }
  Key add(const Value& value) { return add(Value(value)); }
  Value& operator[](Key id) { return items_[id.index]; }
  const Value& operator[](Key id) const { return items_[id.index]; }
  uint32_t size() const { return static_cast<uint32_t>(items_.size()); }
  IdRange<Key> ids() const { return {size()}; }
  Items& values() { return items_; }
  const Items& values() const { return items_; }

 private:
  Items items_;
};

// References into this one survive an add().
template <class Key, class Value>
using StableStore = Store<Key, Value, Chunks<Value>>;

// Facts about the items of some store. An id that was never set has the default value.
template <class Key, class Value>
class SideTable {
 public:
  // Growing moves the values: use the reference at once.
  Value& at(Key id) {
    if (id.index >= values_.size()) grow_past(id);
    return values_[id.index];
  }
  void set(Key id, Value value) { at(id) = std::move(value); }
  // Room for a store of this size, and for a little more.
  void reserve(size_t count) {
    if (count > values_.capacity()) values_.reserve(count + count / 4);
  }
  Value operator[](Key id) const { return id.index < values_.size() ? values_[id.index] : Value{}; }

 private:
  [[gnu::noinline]] void grow_past(Key id) { values_.resize(size_t{id.index} + id.index / 16 + 8); }

  std::vector<Value> values_;
};

// For std::visit with one lambda an alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

}  // namespace mic

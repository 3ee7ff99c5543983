// Hash tables. Their order is arbitrary, so nothing that reaches the output may walk one.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <string>
#include <string_view>

#include "support/ids.h"

namespace mic {

size_t hash_bytes(const void* bytes, size_t size);

struct Hash {
  size_t operator()(uint64_t value) const { return (value * 0x9E3779B97F4A7C15U) >> 24U; }
  // Most names are so short that a call would cost more than the hash.
  size_t operator()(std::string_view text) const {
    if (text.size() > 4) return hash_bytes(text.data(), text.size());
    uint64_t letters = 0;
    for (const char letter : text) letters = letters << 8U | static_cast<uint8_t>(letter);
    return (*this)(letters);
  }
  template <class Tag>
  size_t operator()(Id<Tag> id) const {
    return (*this)(uint64_t{id.index});
  }
  size_t operator()(const std::vector<uint32_t>& words) const {
    return hash_bytes(words.data(), words.size() * sizeof(uint32_t));
  }
};

// Inserting moves the entries.
template <class Key, class Value>
using HashMap = tsl::robin_map<Key, Value, Hash>;
template <class Key>
using HashSet = tsl::robin_set<Key, Hash>;

}  // namespace mic

#include "support/hash_map.h"

#include <xxhash.h>

namespace mic {

size_t hash_bytes(const void* bytes, size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace mic

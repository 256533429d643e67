#include "core/engine/id_hash.h"

#include "core/base/bytes.h"
#include "core/engine/sha256.h"

namespace linkrec {

// The key has a fixed length and most of the digest is dropped, so putting it in front is a sound
// keyed hash.
uint64_t HashOfId(const ErasedIds& erased, std::string_view id) {
  return ByteReader(Sha256::Of(erased.key() + std::string(id))).BigEndian<uint64_t>();
}

// An id that the graph has cannot be an erased one, so most writes hash nothing.
bool IsErased(const CatalogEntry& entry, std::string_view id, Time now) {
  const ErasedIds& erased = *entry.erased_ids;
  return erased.size() > 0 && entry.graph->Find(id) == kNoNode &&
         erased.Contains(HashOfId(erased, id), now);
}

}  // namespace linkrec

// Recognises the ids of deleted nodes by the keyed hashes that ErasedIds keeps.

#pragma once

#include <cstdint>
#include <string_view>

#include "core/graph/catalog.h"

namespace linkrec {

uint64_t HashOfId(const ErasedIds& erased, std::string_view id);

// Whether writes to the graph that name the id are skipped at that time.
bool IsErased(const CatalogEntry& entry, std::string_view id, Time now);

}  // namespace linkrec

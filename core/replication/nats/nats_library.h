#pragma once

// What all users of libnats need. For this folder alone.

#include <nats/nats.h>

#include <memory>

namespace linkrec {

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
template <typename T, auto kDestroy>
using Owned = std::unique_ptr<T, Destroyer<kDestroy>>;

}  // namespace linkrec

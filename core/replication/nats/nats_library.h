#pragma once

// Includes libnats, and gives its objects an owner. Only this folder may use it.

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

#pragma once

#include "prometheus/gauge.h"
#include "prometheus/registry.h"

namespace linkrec {

// Sets one series of a gauge, and adds the gauge or the series if the registry lacks it.
inline void SetGauge(prometheus::Registry& registry, const char* name, const char* help,
                     const prometheus::Labels& labels, double value) {
  prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels).Set(value);
}

}  // namespace linkrec

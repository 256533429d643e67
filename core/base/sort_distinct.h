#pragma once

#include <algorithm>
#include <vector>

namespace linkrec {

// Sorts the values in ascending order, and keeps one of each.
template <typename T>
void SortDistinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace linkrec

#pragma once

#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// The recall of each of one scorer's lists, from which the error of their mean is estimated.
struct Recalls {
  struct OfList {
    NodeId user;
    float recall;
  };

  // Returns 0 if there are no lists.
  double Mean() const;

  // Returns half the width of the mean's 95% interval. A user's lists resemble each other, so they
  // count as one sample together.
  double Margin() const;

  // Returns the difference for each list. The other scorer must have made lists for the same users
  // in the same order.
  Recalls Minus(const Recalls& other) const;

  std::vector<OfList> lists;
};

}  // namespace linkrec

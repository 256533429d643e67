#pragma once

#include <vector>

#include "tests/support/naive_graph.h"

namespace linkrec {

struct Planted {
  int nodes = 400;
  int links = 4000;  // before repeats are dropped
  int communities = 16;
  bool timed = false;
  unsigned seed = 1;
};

// A graph with something to learn, grown link by link: node "n<i>" belongs to community i modulo
// their number, and most links stay within one. A third answer a recent link, and some nodes are
// far more popular than others.
std::vector<NamedEdit> PlantedLinks(const Planted& planted = {});

}  // namespace linkrec

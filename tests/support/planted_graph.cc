#include "tests/support/planted_graph.h"

#include <algorithm>

namespace linkrec {

std::vector<NamedEdit> PlantedLinks(const Planted& planted) {
  std::mt19937 random(planted.seed);
  const int size = planted.nodes / planted.communities;
  std::vector<NamedEdit> links;
  while (std::ssize(links) < planted.links) {
    const int source = random() % planted.nodes;
    const int community = (random() % 20 == 0 ? random() : source) % planted.communities;
    const int member = std::min(random() % size, random() % size);
    NamedEdit link{"n" + std::to_string(source),
                   "n" + std::to_string(member * planted.communities + community)};
    if (links.size() > 500 && random() % 3 == 0) {
      const NamedEdit& recent = links[links.size() - 1 - random() % 500];
      link = {recent.target, recent.source};
    }
    if (planted.timed) link.time = 1'700'000'000 + 60 * links.size();
    if (link.source != link.target) links.push_back(link);
  }
  return links;
}

}  // namespace linkrec

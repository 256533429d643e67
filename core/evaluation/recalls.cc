#include "core/evaluation/recalls.h"

#include <cmath>
#include <map>

namespace linkrec {

double Recalls::Mean() const {
  double sum = 0;
  for (const OfList& list : lists) sum += list.recall;
  return lists.empty() ? 0 : sum / lists.size();
}

double Recalls::Margin() const {
  const double mean = Mean();
  std::map<NodeId, double> deviations;
  for (const OfList& list : lists) deviations[list.user] += list.recall - mean;
  // One user says nothing about how users differ.
  if (deviations.size() < 2) return 1;
  double squares = 0;
  for (const auto& [user, deviation] : deviations) squares += deviation * deviation;
  const double users = deviations.size();
  return 1.96 * std::sqrt(squares * users / (users - 1)) / lists.size();
}

Recalls Recalls::Minus(const Recalls& other) const {
  Recalls difference = *this;
  for (size_t i = 0; i < lists.size(); ++i) difference.lists[i].recall -= other.lists[i].recall;
  return difference;
}

}  // namespace linkrec

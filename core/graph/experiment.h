#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/graph/outcomes.h"

namespace linkrec {

struct Arm {
  std::string name;
  uint32_t weight = 1;
  // This is what it was asked to be. A scorer or a version of 0 was not named.
  ListSource asked;
  ListSettings settings;
  // This answers for it, and was settled when the experiment began.
  ListSource source;

  // The users who were shown one of its lists, and what came of those lists.
  uint64_t users = 0;
  ShownCounts outcome;
  // The sum over those users of the square of their follows.
  uint64_t squared_follows = 0;
};

// A split of a graph's users between ways of making lists. It holds only sums over the users.
struct Experiment {
  bool is_running() const { return !stopped_at; }

  // Returns the number of the user's arm. It depends only on the id, the experiment's name and the
  // weights, so it is the same on every replica and in every version.
  size_t ArmOf(std::string_view user) const;
  // Returns null if no arm has that name.
  const Arm* Find(std::string_view arm) const;
  // Fails if there is no such arm, or another has been served, whose changes this one would not
  // undo. An empty name stands for no arm, and passes.
  absl::Status CheckMayServe(std::string_view arm) const;

  // This counts a graph's experiments from 1.
  uint32_t serial = 0;
  std::string name;
  Time started_at = 0;
  std::optional<Time> stopped_at;
  std::string served_arm;
  // There is at least one, and each has a weight.
  std::vector<Arm> arms;
};

// An experiment and its arms have their fields in order, as varints and strings. The arms have
// their count in front. `stopped_at` has 1 added, and is 0 if there is none.
void Put(std::string& bytes, const Experiment& experiment);
void Read(ByteReader& reader, Experiment& experiment);

}  // namespace linkrec

#include "core/graph/experiment.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// The libraries' hashes may change between their versions, or from one process to the next.
uint64_t StableHash(uint64_t hash, std::string_view text) {
  for (const char byte : text) hash = Random{hash, static_cast<uint8_t>(byte)}();
  return Random{hash, text.size()}();
}

}  // namespace

size_t Experiment::ArmOf(std::string_view user) const {
  uint64_t total = 0;
  for (const Arm& arm : arms) total += arm.weight;
  uint64_t lot = Random{StableHash(StableHash(0, name), user)}.Below(total);
  size_t arm = 0;
  for (; lot >= arms[arm].weight; ++arm) lot -= arms[arm].weight;
  return arm;
}

const Arm* Experiment::Find(std::string_view arm) const {
  const auto found = std::ranges::find(arms, arm, &Arm::name);
  return found == arms.end() ? nullptr : &*found;
}

absl::Status Experiment::CheckMayServe(std::string_view arm) const {
  if (arm.empty() || arm == served_arm) return absl::OkStatus();
  if (Find(arm) == nullptr)
    return Error(Reason::kInvalidField, "serve_arm: the experiment has no arm called {}",
                 Quoted(arm));
  if (served_arm.empty()) return absl::OkStatus();
  return Error(Reason::kInvalidField,
               "serve_arm: {} has been served already; take that back with `linkrec policy lists` "
               "and `linkrec models use`",
               Quoted(served_arm));
}

void Put(std::string& bytes, const Experiment& experiment) {
  PutVarint(bytes, experiment.serial);
  PutString(bytes, experiment.name);
  PutVarint(bytes, experiment.started_at);
  PutVarint(bytes, experiment.stopped_at.value_or(-1) + 1);
  PutString(bytes, experiment.served_arm);
  PutVarint(bytes, experiment.arms.size());
  for (const Arm& arm : experiment.arms) {
    PutString(bytes, arm.name);
    PutVarint(bytes, arm.weight);
    Put(bytes, arm.asked);
    Put(bytes, arm.settings);
    Put(bytes, arm.source);
    PutVarint(bytes, arm.users);
    Put(bytes, arm.outcome);
    PutVarint(bytes, arm.squared_follows);
  }
}

void Read(ByteReader& reader, Experiment& experiment) {
  experiment.serial = reader.Varint();
  experiment.name = reader.String();
  experiment.started_at = reader.Varint();
  if (const uint64_t stopped = reader.Varint(); stopped != 0) experiment.stopped_at = stopped - 1;
  experiment.served_arm = reader.String();
  for (uint64_t left = reader.Varint(); left > 0 && reader.ok(); --left) {
    Arm& arm = experiment.arms.emplace_back();
    arm.name = reader.String();
    arm.weight = reader.Varint();
    Read(reader, arm.asked);
    Read(reader, arm.settings);
    Read(reader, arm.source);
    arm.users = reader.Varint();
    Read(reader, arm.outcome);
    arm.squared_follows = reader.Varint();
  }
}

}  // namespace linkrec

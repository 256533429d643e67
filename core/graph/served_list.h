#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/list_settings.h"

namespace linkrec {

// Tells a user's lists apart, and orders them. It is the time at which the list was made, in
// microseconds, above kListIdSpareBits bits that differ between lists of the same moment.
using ListId = uint64_t;
inline constexpr int kListIdSpareBits = 12;

constexpr ListId ListIdAt(uint64_t microseconds, uint64_t serial = 0) {
  return microseconds << kListIdSpareBits | serial % (1 << kListIdSpareBits);
}
constexpr Time TimeOfList(ListId id) { return (id >> kListIdSpareBits) / 1'000'000; }

// What has made a list. A list of similar accounts has the scorer 0.
struct ListSource {
  auto operator<=>(const ListSource&) const = default;

  ScorerCode scorer = 0;
  uint64_t model_version = 0;
};

// One suggestion that was shown, and what came of it. A graph holds many millions of these.
struct Impression {
  static constexpr size_t kOrigins = 16;
  static constexpr double kMeritSteps = 16;

  bool operator==(const Impression&) const = default;

  // The merit is the logarithm of the account's chance before any discount; see MeritOf.
  double merit() const { return -merit_code / kMeritSteps; }
  void set_merit(double merit) {
    merit_code = std::lround(std::clamp(-merit * kMeritSteps, 0.0, 255.0));
  }

  NodeId account = kNoNode;
  uint16_t rank = 0;  // This counts from 1, through all pages.
  uint8_t merit_code = 0;
  uint8_t origin : 4 = 0;  // This is the API's value.
  bool followed : 1 = false;
  bool dismissed : 1 = false;
};
static_assert(sizeof(Impression) == 8);

// A list as it was answered. Its token carries this, so nothing is stored until it is shown.
struct ServedList {
  struct Item {
    Impression impression;
    // This tells the account from a later one with the same number; see NameTable.
    uint64_t arrival = 0;
  };

  ListId id = 0;
  ListSource source;
  std::string screen;
  uint32_t experiment = 0;  // This is the experiment's serial number, or 0 for none.
  uint8_t arm = 0;
  std::vector<Item> items;
};

// A source is its scorer and its model's version, as varints. An impression is its account and rank
// as varints, its merit's code as a byte, and a byte with its origin + 16 if it was followed + 32
// if it was dismissed. A list has its fields in order, as varints and strings. The items have their
// count in front, and each arrival has the account's number taken off.
void Put(std::string& bytes, const ListSource& source);
void Put(std::string& bytes, const Impression& impression);
void Put(std::string& bytes, const ServedList& list);
void Read(ByteReader& reader, ListSource& source);
void Read(ByteReader& reader, Impression& impression);
void Read(ByteReader& reader, ServedList& list);

}  // namespace linkrec

// How many suggestions were shown, followed and dismissed on each day. The counts name no user and
// no account, and are kept for good.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/cow_array.h"
#include "core/graph/served_list.h"

namespace linkrec {

struct ShownCounts {
  bool operator==(const ShownCounts&) const = default;
  ShownCounts& operator+=(const ShownCounts& other) {
    shown += other.shown;
    followed += other.followed;
    dismissed += other.dismissed;
    return *this;
  }
  // Adding the result takes these counts back, as unsigned numbers wrap around.
  ShownCounts operator-() const { return {-shown, -followed, -dismissed}; }

  uint64_t shown = 0;
  uint64_t followed = 0;
  uint64_t dismissed = 0;
};

// Ranks are counted in bands, which begin at these.
inline constexpr auto kRankBands =
    std::to_array<uint16_t>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 21, 51, 101});

// No screen can have this name. It stands for those beyond kMaxScreensADay.
inline constexpr char kOtherScreens[] = "(other)";

// What came of one UTC day's showings. Each of the four breakdowns adds up to the same total.
struct DayOutcomes {
  // Says where a list is counted. Rows are never moved, so a stored list keeps only these.
  struct Rows {
    bool operator==(const Rows&) const = default;

    uint32_t source = 0;
    uint32_t screen = 0;
  };

  // Adds the rows if they are new.
  Rows RowsFor(const ListSource& source, const std::string& screen);
  void Add(Rows rows, const Impression& impression, const ShownCounts& outcome);
  ShownCounts Total() const;

  std::vector<std::pair<ListSource, ShownCounts>> by_source;
  std::vector<std::pair<std::string, ShownCounts>> by_screen;
  std::array<ShownCounts, Impression::kOrigins> by_origin;
  std::array<ShownCounts, kRankBands.size()> by_rank;
};

// The days, by their number since 1970. One on which nothing was shown is null.
using Days = CowArray<std::shared_ptr<DayOutcomes>, 6>;

// Both have their fields in order, as varints and strings. A vector has its length in front.
void Put(std::string& bytes, const ShownCounts& outcome);
void Put(std::string& bytes, const DayOutcomes& day);
void Read(ByteReader& reader, ShownCounts& outcome);
void Read(ByteReader& reader, DayOutcomes& day);

}  // namespace linkrec

#include "core/graph/outcomes.h"

#include <algorithm>

#include "core/base/limits.h"

namespace linkrec {
namespace {

// Returns the number of the row with that name, or the count of rows if there is none.
template <typename Name>
uint32_t Find(const std::vector<std::pair<Name, ShownCounts>>& rows, const Name& name) {
  return std::ranges::find(rows, name, &std::pair<Name, ShownCounts>::first) - rows.begin();
}

template <typename Name>
uint32_t FindOrAdd(std::vector<std::pair<Name, ShownCounts>>& rows, const Name& name) {
  const uint32_t row = Find(rows, name);
  if (row == rows.size()) rows.emplace_back(name, ShownCounts());
  return row;
}

}  // namespace

DayOutcomes::Rows DayOutcomes::RowsFor(const ListSource& source, const std::string& screen) {
  const bool fits = Find(by_screen, screen) < kMaxScreensADay;
  return {FindOrAdd(by_source, source), FindOrAdd(by_screen, fits ? screen : kOtherScreens)};
}

void DayOutcomes::Add(Rows rows, const Impression& impression, const ShownCounts& outcome) {
  by_source[rows.source].second += outcome;
  by_screen[rows.screen].second += outcome;
  by_origin[impression.origin] += outcome;
  const auto* next_band =
      std::upper_bound(kRankBands.begin() + 1, kRankBands.end(), impression.rank);
  by_rank[next_band - kRankBands.begin() - 1] += outcome;
}

ShownCounts DayOutcomes::Total() const {
  ShownCounts total;
  for (const ShownCounts& outcome : by_rank) total += outcome;
  return total;
}

void Put(std::string& bytes, const ShownCounts& outcome) {
  for (const uint64_t count : {outcome.shown, outcome.followed, outcome.dismissed})
    PutVarint(bytes, count);
}

void Read(ByteReader& reader, ShownCounts& outcome) {
  outcome = {reader.Varint(), reader.Varint(), reader.Varint()};
}

void Put(std::string& bytes, const DayOutcomes& day) {
  PutVarint(bytes, day.by_source.size());
  for (const auto& [source, outcome] : day.by_source) {
    Put(bytes, source);
    Put(bytes, outcome);
  }
  PutVarint(bytes, day.by_screen.size());
  for (const auto& [screen, outcome] : day.by_screen) {
    PutString(bytes, screen);
    Put(bytes, outcome);
  }
  for (const ShownCounts& outcome : day.by_origin) Put(bytes, outcome);
  for (const ShownCounts& outcome : day.by_rank) Put(bytes, outcome);
}

void Read(ByteReader& reader, DayOutcomes& day) {
  for (uint64_t left = reader.Varint(); left > 0 && reader.ok(); --left) {
    auto& [source, outcome] = day.by_source.emplace_back();
    Read(reader, source);
    Read(reader, outcome);
  }
  for (uint64_t left = reader.Varint(); left > 0 && reader.ok(); --left) {
    auto& [screen, outcome] = day.by_screen.emplace_back();
    screen = reader.String();
    Read(reader, outcome);
  }
  for (ShownCounts& outcome : day.by_origin) Read(reader, outcome);
  for (ShownCounts& outcome : day.by_rank) Read(reader, outcome);
}

}  // namespace linkrec

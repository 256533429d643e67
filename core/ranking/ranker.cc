// The stored form: the layout's version (1) as a varint; the network's means, scales and parts, as
// floats, column by column; the clock's links and its number of quantiles as varints, both 0
// without a clock; and the quantiles, 8 bytes each.

#include "core/ranking/ranker.h"

#include "core/base/bytes.h"

namespace linkrec {
namespace {

constexpr uint64_t kLayout = 1;

void ForEachFloats(auto& network, auto visit) {
  visit(std::span(network.mean.data(), network.mean.size()));
  visit(std::span(network.scale.data(), network.scale.size()));
  for (auto& part : network.parts) visit(std::span(part.data(), part.size()));
}

}  // namespace

std::string Ranker::Encode() const {
  std::string bytes;
  PutVarint(bytes, kLayout);
  ForEachFloats(network, [&](std::span<const float> values) { PutFloats(bytes, values); });
  const LinkClock stored = clock == nullptr ? LinkClock() : *clock;
  PutVarint(bytes, stored.links);
  PutVarint(bytes, stored.quantiles.size());
  for (const Time time : stored.quantiles) PutBigEndian<uint64_t>(bytes, time);
  return bytes;
}

std::optional<Ranker> Ranker::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.Varint() != kLayout) return std::nullopt;
  Ranker ranker;
  ForEachFloats(ranker.network, [&](std::span<float> values) { reader.Floats(values); });
  LinkClock clock{.links = reader.Varint()};
  for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count) {
    clock.quantiles.push_back(reader.BigEndian<uint64_t>());
  }
  if (!reader.complete()) return std::nullopt;
  if (clock.links > 0) ranker.clock = std::make_shared<const LinkClock>(std::move(clock));
  return ranker;
}

}  // namespace linkrec

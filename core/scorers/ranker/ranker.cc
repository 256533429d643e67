// The stored form: the layout's version (2) as a varint; the network's means, scales and parts, as
// floats, column by column; the clock's links and its number of quantiles as varints, both 0
// without a clock; the quantiles, 8 bytes each; and the codes of Trust, with their number in
// front. A ranker without trust has layout 1, which ends before those.

#include "core/scorers/ranker/ranker.h"

#include "core/base/bytes.h"

namespace linkrec {
namespace {

constexpr uint64_t kLayout = 2;

void ForEachFloats(auto& network, auto visit) {
  visit(std::span(network.mean.data(), network.mean.size()));
  visit(std::span(network.scale.data(), network.scale.size()));
  for (auto& part : network.parts) visit(std::span(part.data(), part.size()));
}

}  // namespace

std::string Ranker::Encode() const {
  std::string bytes;
  PutVarint(bytes, trust == nullptr ? 1 : kLayout);
  ForEachFloats(network, [&](std::span<const float> values) { PutFloats(bytes, values); });
  const LinkClock stored = clock == nullptr ? LinkClock() : *clock;
  PutVarint(bytes, stored.links);
  PutVarint(bytes, stored.quantiles.size());
  for (const Time time : stored.quantiles) PutBigEndian<uint64_t>(bytes, time);
  if (trust != nullptr) PutString(bytes, std::string(trust->codes.begin(), trust->codes.end()));
  return bytes;
}

std::optional<Ranker> Ranker::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  const uint64_t layout = reader.Varint();
  if (layout != 1 && layout != kLayout) return std::nullopt;
  Ranker ranker;
  ForEachFloats(ranker.network, [&](std::span<float> values) { reader.Floats(values); });
  LinkClock clock{.links = reader.Varint()};
  for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count) {
    clock.quantiles.push_back(reader.BigEndian<uint64_t>());
  }
  if (const std::string_view codes = layout == 1 ? "" : reader.String(); !codes.empty())
    ranker.trust = std::make_shared<const Trust>(Trust{{codes.begin(), codes.end()}});
  if (!reader.complete()) return std::nullopt;
  if (clock.links > 0) ranker.clock = std::make_shared<const LinkClock>(std::move(clock));
  return ranker;
}

}  // namespace linkrec

#include "core/scorers/orfp/model_codec.h"

#include "core/base/bytes.h"

namespace linkrec::orfp {
namespace {

constexpr uint64_t kLayout = 1;

// Calls visit(span of floats) in the stored order.
void ForEachFloats(auto& parameters, auto visit) {
  for (auto* number :
       {&parameters.kernel.gamma, &parameters.noise, &parameters.bias, &parameters.prior,
        &parameters.sampled_share, &parameters.zero_link_weight}) {
    visit(std::span(number, 1));
  }
  for (auto* matrix : {&parameters.kernel.centres, &parameters.coupling, &parameters.positions}) {
    visit(std::span(matrix->data(), matrix->size()));
  }
}

}  // namespace

std::string Encode(const Parameters& parameters) {
  std::string bytes;
  PutVarint(bytes, kLayout);
  PutVarint(bytes, parameters.undirected ? 1 : 0);
  PutVarint(bytes, parameters.positions.rows());
  PutVarint(bytes, parameters.coupling.rows());
  PutVarint(bytes, parameters.positions.cols());
  ForEachFloats(parameters, [&](std::span<const float> values) { PutFloats(bytes, values); });
  for (const LinkDigest& digest : parameters.digests) {
    PutVarint(bytes, digest.degree);
    PutBigEndian(bytes, digest.hash);
  }
  return bytes;
}

std::optional<Parameters> Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.Varint() != kLayout) return std::nullopt;
  Parameters parameters{.undirected = reader.Varint() == 1};
  const uint64_t dimension = reader.Varint();
  const uint64_t centres = reader.Varint();
  const uint64_t nodes = reader.Varint();
  const double floats = (1.0 * dimension + centres) * centres + 1.0 * dimension * nodes;
  if (dimension == 0 || centres == 0 || nodes == 0 || floats * sizeof(float) > reader.remaining()) {
    return std::nullopt;
  }
  parameters.kernel.centres.resize(dimension, centres);
  parameters.coupling.resize(centres, centres);
  parameters.positions.resize(dimension, nodes);
  ForEachFloats(parameters, [&](std::span<float> values) { reader.Floats(values); });
  parameters.digests.resize(nodes);
  for (LinkDigest& digest : parameters.digests) {
    digest = {static_cast<uint32_t>(reader.Varint()), reader.BigEndian<uint32_t>()};
  }
  if (!reader.complete()) return std::nullopt;
  return parameters;
}

}  // namespace linkrec::orfp

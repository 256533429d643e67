#include "core/models/format1_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/bytes.h"

namespace linkrec {
namespace {

constexpr uint32_t kDegreeOfDeleted = std::numeric_limits<uint32_t>::max();

Eigen::MatrixXf ReadMatrix(ByteReader& reader, size_t rows, size_t columns) {
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Zero(rows, columns);
  reader.Floats(std::span(matrix.data(), matrix.size()));
  return matrix;
}

bool ReadOrfp(ByteReader reader, orfp::Parameters& orfp) {
  if (reader.Varint() != 1) return false;
  orfp.undirected = reader.Varint() == 1;
  const uint64_t dimension = reader.Varint();
  const uint64_t centres = reader.Varint();
  const uint64_t nodes = reader.Varint();
  const double floats = (1.0 * dimension + centres) * centres + 1.0 * dimension * nodes;
  if (dimension == 0 || centres == 0 || floats * sizeof(float) > reader.remaining()) return false;
  for (float* number : {&orfp.kernel.gamma, &orfp.noise, &orfp.bias, &orfp.prior,
                        &orfp.sampled_share, &orfp.zero_link_weight})
    reader.Floats({number, 1});
  orfp.kernel.centres = ReadMatrix(reader, dimension, centres);
  orfp.coupling = ReadMatrix(reader, centres, centres);
  orfp.positions = ReadMatrix(reader, dimension, nodes);
  for (NodeId node = 0; node < nodes; ++node) {
    const orfp::LinkDigest digest{static_cast<uint32_t>(reader.Varint()),
                                  reader.BigEndian<uint32_t>()};
    const bool deleted = digest.degree == kDegreeOfDeleted;
    orfp.digests.push_back(deleted ? orfp::LinkDigest() : digest);
    orfp.nodes.push_back(deleted ? kNoNode : node);
  }
  // No number was ever used twice.
  orfp.arrivals = nodes;
  return reader.complete();
}

}  // namespace

std::optional<orfp::Parameters> DecodeFormat1Model(std::string_view bytes) {
  ByteReader reader(bytes);
  orfp::Parameters orfp;
  if (!ReadOrfp(ByteReader(reader.String()), orfp)) return std::nullopt;
  reader.String();
  return reader.complete() ? std::optional(std::move(orfp)) : std::nullopt;
}

v1::OrfpSettings ChosenInFormat1(v1::OrfpSettings settings) {
  const auto is = [](double value, double usual) { return std::abs(value - usual) < 1e-6; };
  const double dimension = settings.dimension();
  if (is(settings.gamma() * dimension, 1)) settings.clear_gamma();
  if (is(settings.noise(), std::min(0.3, std::sqrt(dimension) / 8))) settings.clear_noise();
  if (is(dimension, 8)) settings.clear_dimension();
  if (is(settings.centres(), 32)) settings.clear_centres();
  if (is(settings.amplitude(), 3)) settings.clear_amplitude();
  if (is(settings.prior(), 0.5)) settings.clear_prior();
  if (is(settings.zero_links(), 1)) settings.clear_zero_links();
  return settings;
}

}  // namespace linkrec

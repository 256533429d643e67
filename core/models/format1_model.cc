#include "core/models/format1_model.h"

#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/bytes.h"

namespace linkrec {
namespace {

constexpr uint32_t kDegreeOfDeleted = std::numeric_limits<uint32_t>::max();

// The features of format 1 were known by their positions, which were these. The one without a
// name was always 0.
// clang-format off
constexpr std::array<std::string_view, 64> kFeatures = {
    "source_out_degree", "source_in_degree", "source_mutual_share_of_out",
    "source_mutual_share_of_in", "source_out_degree_short_term", "source_out_degree_medium_term",
    "source_out_degree_long_term", "source_latest_out_age", "source_in_degree_short_term",
    "source_in_degree_medium_term", "source_in_degree_long_term", "source_latest_in_age",
    "neighborhood_size", "best_out_out_share", "best_co_follow", "target_out_degree",
    "target_in_degree", "target_mutual_share_of_out", "target_mutual_share_of_in",
    "target_out_degree_short_term", "target_out_degree_medium_term", "target_out_degree_long_term",
    "target_latest_out_age", "target_in_degree_short_term", "target_in_degree_medium_term",
    "target_in_degree_long_term", "target_latest_in_age", "out_out", "out_in", "in_out", "in_in",
    "adamic_adar", "follows_source", "out_out_share", "out_in_share", "in_out_share", "in_in_share",
    "mutual_share", "recent_share", "largest_share", "co_follow", "peer_follow", "close_follow",
    "pi", "pi_all", "relative_out_out", "relative_out_out_share", "relative_out_in_share",
    "relative_in_out_share", "relative_pi", "relative_co_follow", "relative_peer_follow",
    "relative_close_follow", "out_out_cosine", "out_in_cosine", "in_out_cosine",
    "source_unshared_out", "target_unshared_in", "follows_source_age", "", "orfp_score",
    "orfp_reverse_score", "orfp_log_cosine_distance", "orfp_target_length"};
// clang-format on
constexpr int kFirstWidth = 64;
// The rows and columns of the network's other matrices.
constexpr std::array<std::pair<int, int>, 5> kOtherParts = {
    {{64, 1}, {32, 64}, {32, 1}, {32, 1}, {1, 1}}};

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

bool ReadRanker(ByteReader reader, internal::ModelHead::Ranker& ranker, Trust& trust) {
  const uint64_t layout = reader.Varint();
  if (layout != 1 && layout != 2) return false;
  const Eigen::MatrixXf means_and_scales = ReadMatrix(reader, kFeatures.size(), 2);
  const Eigen::MatrixXf weights = ReadMatrix(reader, kFirstWidth, kFeatures.size());
  for (size_t row = 0; row < kFeatures.size(); ++row) {
    if (kFeatures[row].empty()) continue;
    internal::ModelHead::Feature& feature = *ranker.add_features();
    feature.mutable_name()->assign(kFeatures[row]);
    feature.set_mean(means_and_scales(row, 0));
    feature.set_scale(means_and_scales(row, 1));
    for (const float weight : weights.col(row)) feature.add_weights(weight);
  }
  for (const auto& [rows, columns] : kOtherParts) {
    internal::Matrix& part = *ranker.add_other_parts();
    part.set_rows(rows);
    part.mutable_values()->Resize(rows * columns, 0);
    reader.Floats(std::span(part.mutable_values()->mutable_data(), part.values_size()));
  }
  ranker.set_clock_links(reader.Varint());
  for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count)
    ranker.add_clock_quantiles(reader.BigEndian<uint64_t>());
  const std::string_view codes = layout == 2 ? reader.String() : "";
  ranker.set_has_trust(!codes.empty());
  trust = {{codes.begin(), codes.end()}, codes.size()};
  return reader.complete();
}

}  // namespace

std::optional<Format1Model> Format1Model::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  Format1Model model;
  if (!ReadOrfp(ByteReader(reader.String()), model.orfp)) return std::nullopt;
  const std::string_view ranker = reader.String();
  if (!ranker.empty() && !ReadRanker(ByteReader(ranker), model.ranker.emplace(), model.trust))
    return std::nullopt;
  const bool trust_fits = model.trust.codes.empty() || model.trust.arrivals == model.orfp.arrivals;
  return reader.complete() && trust_fits ? std::optional(std::move(model)) : std::nullopt;
}

}  // namespace linkrec

#include "core/models/model_codec.h"

#include <algorithm>
#include <optional>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/models/format1_model.h"
#include "core/models/model_records.h"

namespace linkrec {
namespace {

using internal::ModelHead;

constexpr char kFormatByte = 2;
constexpr size_t kNodesPerBlock = 1 << 16;

void PutMatrix(const Eigen::Ref<const Eigen::MatrixXf>& matrix, internal::Matrix& message) {
  message.set_rows(matrix.rows());
  message.mutable_values()->Add(matrix.data(), matrix.data() + matrix.size());
}

// A malformed matrix comes back empty.
Eigen::MatrixXf MatrixOf(const internal::Matrix& message) {
  const size_t rows = message.rows();
  if (rows == 0 || message.values_size() % rows != 0) return {};
  return Eigen::MatrixXf::Map(message.values().data(), rows, message.values_size() / rows);
}

bool Parse(std::string_view bytes, google::protobuf::MessageLite& message) {
  return bytes.size() <= INT_MAX && message.ParseFromArray(bytes.data(), bytes.size());
}

void PutOrfp(const orfp::Parameters& orfp, ModelHead::Orfp& message) {
  message.set_undirected(orfp.undirected);
  message.set_gamma(orfp.kernel.gamma);
  message.set_noise(orfp.noise);
  message.set_bias(orfp.bias);
  message.set_prior(orfp.prior);
  message.set_sampled_share(orfp.sampled_share);
  message.set_zero_link_weight(orfp.zero_link_weight);
  PutMatrix(orfp.kernel.centres, *message.mutable_centres());
  PutMatrix(orfp.coupling, *message.mutable_coupling());
}

// The parameters have no nodes yet.
orfp::Parameters OrfpOf(const ModelHead::Orfp& message) {
  orfp::Parameters orfp{.undirected = message.undirected(),
                        .noise = message.noise(),
                        .coupling = MatrixOf(message.coupling()),
                        .bias = message.bias(),
                        .prior = message.prior(),
                        .sampled_share = message.sampled_share(),
                        .zero_link_weight = message.zero_link_weight()};
  orfp.kernel.gamma = message.gamma();
  orfp.kernel.centres = MatrixOf(message.centres());
  return orfp;
}

void PutRanker(const Ranker& ranker, ModelHead::Ranker& message) {
  const Network& network = ranker.network;
  const Calibration& calibration = ranker.calibration;
  for (const auto& [name, weight, usual_count] : ranker.attributes) {
    ModelHead::Attribute& attribute = *message.add_attributes();
    attribute.set_name(name);
    attribute.set_weight(weight);
    attribute.set_usual_count(usual_count);
  }
  const std::vector<std::string> names = FeatureNames(ranker.timed(), ranker.attributes);
  for (int row = 0; row < network.input_count(); ++row) {
    ModelHead::Feature& feature = *message.add_features();
    feature.set_name(names[row]);
    feature.set_mean(network.mean[row]);
    feature.set_scale(network.scale[row]);
    for (const float weight : network.parts[Network::kFirst].col(row)) feature.add_weights(weight);
    if (calibration.shift.size() > 0) feature.set_shift(calibration.shift[row]);
  }
  for (size_t part = Network::kFirst + 1; part < network.parts.size(); ++part)
    PutMatrix(network.parts[part], *message.add_other_parts());
  if (calibration.shift.size() > 0)
    message.mutable_calibration_curve()->Add(calibration.curve.begin(), calibration.curve.end());
  message.set_timed(ranker.timed());
  message.set_resolution(ranker.resolution);
  message.set_learned_until(ranker.learned_until);
  if (ranker.trust != nullptr) message.set_trust_code_count(ranker.trust->codes.size());
}

// The ranker that this returns has no trust yet, and ignores features that the stored one lacks.
std::optional<Ranker> RankerOf(const ModelHead::Ranker& message) {
  if (std::cmp_greater(message.attributes_size(), kMostLearnedAttributes)) return std::nullopt;
  Ranker ranker{.network = Network(FeatureCount(message.timed(), message.attributes_size())),
                .resolution = message.resolution(),
                .learned_until = message.learned_until()};
  Network& network = ranker.network;
  for (const ModelHead::Attribute& attribute : message.attributes())
    ranker.attributes.push_back({attribute.name(), attribute.weight(), attribute.usual_count()});
  const std::vector<std::string> names = FeatureNames(message.timed(), ranker.attributes);
  Eigen::VectorXf shift = Eigen::VectorXf::Zero(network.input_count());
  for (const ModelHead::Feature& feature : message.features()) {
    if (feature.scale() == 0) continue;
    const size_t row = std::ranges::find(names, feature.name()) - names.begin();
    if (row == names.size() || feature.weights_size() != Network::kFirstWidth) return std::nullopt;
    network.mean[row] = feature.mean();
    network.scale[row] = feature.scale();
    std::ranges::copy(feature.weights(), network.parts[Network::kFirst].col(row).begin());
    shift[row] = feature.shift();
  }
  if (message.other_parts_size() != Network::kPartCount - 1) return std::nullopt;
  for (size_t part = Network::kFirst + 1; part < network.parts.size(); ++part) {
    Eigen::MatrixXf stored = MatrixOf(message.other_parts(part - 1));
    if (stored.rows() != network.parts[part].rows() || stored.cols() != network.parts[part].cols())
      return std::nullopt;
    network.parts[part] = std::move(stored);
  }
  if (message.calibration_curve().empty()) return ranker;
  if (message.calibration_curve_size() != ranker.calibration.curve.size()) return std::nullopt;
  ranker.calibration = {Calibration::Curve(message.calibration_curve().data()), std::move(shift)};
  return ranker;
}

internal::NodeBlock BlockOf(const orfp::Parameters& orfp, size_t first) {
  const size_t count = std::min(kNodesPerBlock, orfp.nodes.size() - first);
  internal::NodeBlock block;
  PutMatrix(orfp.positions.middleCols(first, count), *block.mutable_positions());
  for (size_t place = first; place < first + count; ++place) {
    block.add_nodes(orfp.nodes[place]);
    block.add_degrees(orfp.digests[place].degree);
    block.add_link_hashes(orfp.digests[place].hash);
  }
  return block;
}

internal::NodeBlock BlockOf(const Trust& trust, size_t first) {
  const auto codes = trust.codes.begin() + first;
  internal::NodeBlock block;
  block.mutable_trust_codes()->assign(codes,
                                      codes + std::min(kNodesPerBlock, trust.codes.size() - first));
  return block;
}

// The positions have room for all nodes already. Returns false if the block does not fit.
bool AddBlock(const internal::NodeBlock& block, orfp::Parameters& orfp) {
  const int count = block.nodes_size();
  const Eigen::MatrixXf positions = MatrixOf(block.positions());
  if (positions.rows() != orfp.positions.rows() || positions.cols() != count ||
      block.degrees_size() != count || block.link_hashes_size() != count ||
      std::ssize(orfp.nodes) + count > orfp.positions.cols())
    return false;
  orfp.positions.middleCols(orfp.nodes.size(), count) = positions;
  for (int i = 0; i < count; ++i) {
    const NodeId node = block.nodes(i);
    if (node != kNoNode && node >= std::min<uint64_t>(orfp.arrivals, kMaxNodes)) return false;
    orfp.nodes.push_back(node);
    orfp.digests.push_back({block.degrees(i), block.link_hashes(i)});
  }
  return true;
}

// Both of these read the blocks that follow the head.

std::optional<LearnedModel> DecodeOrfp(const ModelHead& head, ByteReader& reader) {
  orfp::Parameters orfp = OrfpOf(head.orfp());
  const Eigen::MatrixXf& centres = orfp.kernel.centres;
  if (centres.size() == 0 || orfp.coupling.rows() != centres.cols() ||
      orfp.coupling.cols() != centres.cols() ||
      head.node_count() > reader.remaining() / sizeof(float) / centres.rows())
    return std::nullopt;
  orfp.positions.resize(centres.rows(), head.node_count());
  orfp.nodes.reserve(head.node_count());
  orfp.digests.reserve(head.node_count());
  orfp.arrivals = head.arrivals();
  for (internal::NodeBlock block; reader.ok() && reader.remaining() > 0;) {
    if (!Parse(reader.String(), block) || !AddBlock(block, orfp)) return std::nullopt;
  }
  if (!reader.complete() || orfp.nodes.size() != head.node_count()) return std::nullopt;
  return LearnedModel::Of(std::move(orfp));
}

std::optional<LearnedModel> DecodeForAuto(const ModelHead& head, ByteReader& reader) {
  Trust trust{.arrivals = head.arrivals()};
  for (internal::NodeBlock block; reader.ok() && reader.remaining() > 0;) {
    if (!Parse(reader.String(), block)) return std::nullopt;
    trust.codes.insert(trust.codes.end(), block.trust_codes().begin(), block.trust_codes().end());
  }
  if (!reader.complete() || head.node_count() == 0 ||
      trust.codes.size() != head.ranker().trust_code_count())
    return std::nullopt;
  LearnedModel model{.node_count = head.node_count(), .arrivals = head.arrivals()};
  std::optional<Ranker> ranker = head.has_ranker() ? RankerOf(head.ranker()) : std::nullopt;
  if (!ranker) return model;
  if (!trust.codes.empty()) ranker->trust = std::make_shared<const Trust>(std::move(trust));
  model.ranker = std::make_shared<const Ranker>(*std::move(ranker));
  return model;
}

std::optional<LearnedModel> Decode(std::string_view bytes) {
  if (!bytes.starts_with(kFormatByte)) {
    std::optional<orfp::Parameters> orfp = DecodeFormat1Model(bytes);
    return orfp ? std::optional(LearnedModel::Of(*std::move(orfp))) : std::nullopt;
  }
  ByteReader reader(bytes.substr(1));
  ModelHead head;
  if (!Parse(reader.String(), head)) return std::nullopt;
  return head.has_orfp() ? DecodeOrfp(head, reader) : DecodeForAuto(head, reader);
}

}  // namespace

std::string EncodeModel(const LearnedModel& model) {
  ModelHead head;
  if (model.orfp != nullptr) PutOrfp(*model.orfp, *head.mutable_orfp());
  if (model.ranker != nullptr) PutRanker(*model.ranker, *head.mutable_ranker());
  head.set_node_count(model.node_count);
  head.set_arrivals(model.arrivals);
  std::string bytes{kFormatByte};
  PutString(bytes, head.SerializeAsString());
  const auto put_blocks = [&](const auto& of_nodes, size_t count) {
    for (size_t first = 0; first < count; first += kNodesPerBlock)
      PutString(bytes, BlockOf(of_nodes, first).SerializeAsString());
  };
  if (model.orfp != nullptr) put_blocks(*model.orfp, model.orfp->nodes.size());
  if (model.ranker != nullptr && model.ranker->trust != nullptr)
    put_blocks(*model.ranker->trust, model.ranker->trust->codes.size());
  return bytes;
}

absl::StatusOr<LearnedModel> DecodeModel(std::string_view bytes, uint64_t version) {
  std::optional<LearnedModel> model = Decode(bytes);
  if (!model) return absl::DataLossError(fmt::format("model {} is damaged", version));
  return *std::move(model);
}

std::string EncodeModelIndex(const v1::ModelIndex& index) {
  internal::ModelList list;
  for (const v1::ModelInfo& info : index.models()) *list.add_models() = RecordOf(info);
  list.set_orfp_version(index.orfp_version());
  list.set_auto_version(index.auto_version());
  list.set_last_change(index.last_change());
  return kFormatByte + list.SerializeAsString();
}

absl::StatusOr<v1::ModelIndex> DecodeModelIndex(std::string_view bytes) {
  const absl::Status damaged = absl::DataLossError("their list is damaged");
  v1::ModelIndex index;
  // Format 1 stored the API's message.
  if (!bytes.starts_with(kFormatByte))
    return Parse(bytes, index) ? absl::StatusOr<v1::ModelIndex>(index) : damaged;
  internal::ModelList list;
  if (!Parse(bytes.substr(1), list)) return damaged;
  for (const internal::ModelRecord& record : list.models()) *index.add_models() = InfoOf(record);
  index.set_orfp_version(list.orfp_version());
  index.set_auto_version(list.auto_version());
  index.set_last_change(list.last_change());
  return index;
}

}  // namespace linkrec

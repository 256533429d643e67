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
  for (size_t row = 0; row < FeatureNames().size(); ++row) {
    ModelHead::Feature& feature = *message.add_features();
    feature.mutable_name()->assign(FeatureNames()[row]);
    feature.set_mean(network.mean[row]);
    feature.set_scale(network.scale[row]);
    for (const float weight : network.parts[Network::kFirst].col(row)) feature.add_weights(weight);
  }
  for (size_t part = Network::kFirst + 1; part < network.parts.size(); ++part)
    PutMatrix(network.parts[part], *message.add_other_parts());
  if (ranker.clock != nullptr) {
    message.set_clock_links(ranker.clock->links);
    message.mutable_clock_quantiles()->Add(ranker.clock->quantiles.begin(),
                                           ranker.clock->quantiles.end());
  }
  message.set_has_trust(ranker.trust != nullptr);
}

// Features that the stored ranker does not have are ignored by the network that this returns.
std::optional<Network> NetworkOf(const ModelHead::Ranker& message) {
  Network network;
  for (const ModelHead::Feature& feature : message.features()) {
    if (feature.scale() == 0) continue;
    const size_t row = std::ranges::find(FeatureNames(), feature.name()) - FeatureNames().begin();
    if (row == FeatureNames().size() || feature.weights_size() != Network::kFirstWidth)
      return std::nullopt;
    network.mean[row] = feature.mean();
    network.scale[row] = feature.scale();
    std::ranges::copy(feature.weights(), network.parts[Network::kFirst].col(row).begin());
  }
  if (message.other_parts_size() != Network::kPartCount - 1) return std::nullopt;
  for (size_t part = Network::kFirst + 1; part < network.parts.size(); ++part) {
    Eigen::MatrixXf stored = MatrixOf(message.other_parts(part - 1));
    if (stored.rows() != network.parts[part].rows() || stored.cols() != network.parts[part].cols())
      return std::nullopt;
    network.parts[part] = std::move(stored);
  }
  return network;
}

std::shared_ptr<const Ranker> RankerOf(const ModelHead::Ranker& message, Trust trust) {
  std::optional<Network> network = NetworkOf(message);
  if (!network) return nullptr;
  Ranker ranker{*std::move(network)};
  if (message.clock_links() > 0) {
    const auto& quantiles = message.clock_quantiles();
    ranker.clock = std::make_shared<const LinkClock>(
        LinkClock{{quantiles.begin(), quantiles.end()}, message.clock_links()});
  }
  if (message.has_trust()) ranker.trust = std::make_shared<const Trust>(std::move(trust));
  return std::make_shared<const Ranker>(std::move(ranker));
}

internal::NodeBlock BlockOf(const orfp::Parameters& orfp, const Trust* trust, size_t first) {
  const size_t count = std::min(kNodesPerBlock, orfp.nodes.size() - first);
  internal::NodeBlock block;
  PutMatrix(orfp.positions.middleCols(first, count), *block.mutable_positions());
  for (size_t place = first; place < first + count; ++place) {
    block.add_nodes(orfp.nodes[place]);
    block.add_degrees(orfp.digests[place].degree);
    block.add_link_hashes(orfp.digests[place].hash);
    if (trust == nullptr) continue;
    const NodeId node = orfp.nodes[place];
    block.mutable_trust_codes()->push_back(node < trust->codes.size() ? trust->codes[node] : 0);
  }
  return block;
}

// The positions have room for all nodes already. Returns false if the block does not fit.
bool AddBlock(const internal::NodeBlock& block, bool has_trust, orfp::Parameters& orfp,
              Trust& trust) {
  const int count = block.nodes_size();
  const Eigen::MatrixXf positions = MatrixOf(block.positions());
  if (positions.rows() != orfp.positions.rows() || positions.cols() != count ||
      block.degrees_size() != count || block.link_hashes_size() != count ||
      std::ssize(block.trust_codes()) != (has_trust ? count : 0) ||
      std::ssize(orfp.nodes) + count > orfp.positions.cols())
    return false;
  orfp.positions.middleCols(orfp.nodes.size(), count) = positions;
  for (int i = 0; i < count; ++i) {
    const NodeId node = block.nodes(i);
    if (node != kNoNode && node >= std::min<uint64_t>(orfp.arrivals, kMaxNodes)) return false;
    orfp.nodes.push_back(node);
    orfp.digests.push_back({block.degrees(i), block.link_hashes(i)});
    if (!has_trust || node == kNoNode) continue;
    if (node >= trust.codes.size()) trust.codes.resize(node + 1);
    trust.codes[node] = block.trust_codes()[i];
  }
  return true;
}

std::optional<LearnedModel> DecodeMessages(std::string_view bytes) {
  ByteReader reader(bytes);
  ModelHead head;
  if (!Parse(reader.String(), head)) return std::nullopt;
  LearnedModel model{OrfpOf(head.orfp())};
  const Eigen::MatrixXf& centres = model.orfp.kernel.centres;
  if (centres.size() == 0 || model.orfp.coupling.rows() != centres.cols() ||
      model.orfp.coupling.cols() != centres.cols() ||
      head.node_count() > reader.remaining() / sizeof(float) / centres.rows())
    return std::nullopt;
  model.orfp.positions.resize(centres.rows(), head.node_count());
  model.orfp.nodes.reserve(head.node_count());
  model.orfp.digests.reserve(head.node_count());
  model.orfp.arrivals = head.arrivals();
  Trust trust{.arrivals = head.arrivals()};
  for (internal::NodeBlock block; reader.ok() && reader.remaining() > 0;) {
    if (!Parse(reader.String(), block) ||
        !AddBlock(block, head.ranker().has_trust(), model.orfp, trust))
      return std::nullopt;
  }
  if (!reader.complete() || model.orfp.nodes.size() != head.node_count()) return std::nullopt;
  if (head.has_ranker()) model.ranker = RankerOf(head.ranker(), std::move(trust));
  return model;
}

std::optional<LearnedModel> DecodeFormat1(std::string_view bytes) {
  std::optional<Format1Model> old = Format1Model::Decode(bytes);
  if (!old) return std::nullopt;
  return LearnedModel{std::move(old->orfp),
                      old->ranker ? RankerOf(*old->ranker, std::move(old->trust)) : nullptr};
}

}  // namespace

std::string EncodeModel(const orfp::Parameters& orfp, const Ranker* ranker) {
  ModelHead head;
  PutOrfp(orfp, *head.mutable_orfp());
  if (ranker != nullptr) PutRanker(*ranker, *head.mutable_ranker());
  head.set_node_count(orfp.nodes.size());
  head.set_arrivals(orfp.arrivals);
  std::string bytes{kFormatByte};
  PutString(bytes, head.SerializeAsString());
  const Trust* trust = ranker == nullptr ? nullptr : ranker->trust.get();
  for (size_t first = 0; first < orfp.nodes.size(); first += kNodesPerBlock)
    PutString(bytes, BlockOf(orfp, trust, first).SerializeAsString());
  return bytes;
}

absl::StatusOr<LearnedModel> DecodeModel(std::string_view bytes, uint64_t version) {
  std::optional<LearnedModel> model =
      bytes.starts_with(kFormatByte) ? DecodeMessages(bytes.substr(1)) : DecodeFormat1(bytes);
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

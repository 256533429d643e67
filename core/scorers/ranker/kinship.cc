#include "core/scorers/ranker/kinship.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "core/base/random.h"

namespace linkrec {
namespace {

// The walk to the holders of the source's values takes at most this many steps in all.
constexpr size_t kHolderSteps = 8000;
// This many of the holders are compared with the source in full, and are its kin.
constexpr int kKin = 200;
// Those are holders whose follows count. This many are taken from all holders, to be candidates
// themselves.
constexpr int kAnyKin = 40;
// The kin's follows take at most this many steps, of which each has at most so many.
constexpr size_t kFollowSteps = 8000;
constexpr size_t kStepsOfOne = 200;
// The values of this many of the source's ties are counted.
constexpr size_t kTies = 50;
// In kChoosyKinFollow, a difference in kinship counts this much of what it does in kCloseKinFollow.
constexpr float kMildness = 0.3F;

const TextSets& NoTexts() {
  static const TextSets none;
  return none;
}

}  // namespace

void Kinship::ClearPlaces() {
  for (const NodeId node : nodes_) places_[node] = 0;
  nodes_.clear();
  signals_.clear();
}

void Kinship::Clear(size_t node_count, size_t attribute_count) {
  ClearPlaces();
  in_degrees_.clear();
  followed_by_kin_.clear();
  best_ = {};
  for (Column& column : columns_) {
    for (const TextId id : column.meaningful) column.meanings[id] = {};
    column.meaningful.clear();
  }
  columns_ = std::span(all_columns_).first(attribute_count);
  if (attribute_count > 0) places_.resize(std::max(places_.size(), node_count));
}

void Kinship::ReadSource(Column& column, std::span<const NodeId> ties) const {
  const TextSets& texts = *column.texts;
  column.meanings.resize(std::max(column.meanings.size(), texts.id_count()));
  column.own = texts.IdsOf(source_);
  // The numbers of texts differ between replicas, so they must not decide the order.
  std::ranges::sort(column.own, {}, [&](TextId id) {
    return std::tuple(texts.Holders(id).size(), texts.Text(id));
  });
  column.own_rarity = 0;
  for (const TextId id : column.own) {
    column.meaningful.push_back(id);
    column.meanings[id] = {RarityOf(texts, id), 1.0F / texts.Holders(id).size()};
    column.own_rarity += column.meanings[id].rarity;
  }
  for (const NodeId tie : ties) {
    texts.ForEach(tie, [&](TextId id) {
      Meaning& meaning = column.meanings[id];
      if (meaning.rarity == 0 && meaning.among_ties == 0) column.meaningful.push_back(id);
      meaning.among_ties += 1.0F / ties.size();
    });
  }
  for (const TextId id : column.meaningful) {
    Meaning& meaning = column.meanings[id];
    meaning.lift_among_ties = meaning.among_ties * texts.node_count() / texts.Holders(id).size();
  }
}

void Kinship::Reach(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) __builtin_prefetch(&places_[node]);
  for (const NodeId node : nodes) {
    if (places_[node] != 0) continue;
    nodes_.push_back(node);
    places_[node] = nodes_.size();
  }
  signals_.resize(nodes_.size());
}

// Adds an estimate of kKinship. The rarest values come first, and leave to the others what they do
// not need of the steps.
void Kinship::ReachHolders(const Column& column, size_t steps) {
  for (size_t i = 0; i < column.own.size(); ++i) {
    const TextId id = column.own[i];
    const float gain = column.learned->weight * column.meanings[id].rarity / column.own_rarity;
    const size_t allowed = std::max<size_t>(steps / (column.own.size() - i), 1);
    const std::span<const NodeId> holders = column.texts->Holders(id).Sample(allowed, buffer_);
    steps -= std::min(steps, holders.size());
    Reach(holders);
    for (const NodeId holder : holders) signals_[places_[holder] - 1][kKinship] += gain;
  }
}

FloatRow Kinship::LikenessOf(NodeId node) const {
  FloatRow likeness{};
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (!columns_[i].own.empty()) likeness[i] = Of(i, node).likeness;
  }
  return likeness;
}

float Kinship::WorthOfFollowBy(NodeId node) const {
  const Trust* trust = profiles_->settings().trust.get();
  return trust == nullptr ? 1 : trust->WorthOfFollowBy(profiles_->graph(), node);
}

std::vector<Kinship::Kin> Kinship::ClosestKin() {
  // Equally close nodes are taken at random, so that the kin are a fair sample of them.
  std::vector<uint32_t> lots(nodes_.size());
  for (size_t place = 0; place < nodes_.size(); ++place) lots[place] = Random{nodes_[place]}();
  std::vector<float> open(nodes_.size(), 1);
  if (Reaches(source_)) open[places_[source_] - 1] = 0;
  const Graph& graph = profiles_->graph();
  for (size_t place = 0; place < nodes_.size(); ++place) {
    if (graph.OutDegree(nodes_[place]) > 0 && WorthOfFollowBy(nodes_[place]) > 0)
      signals_[place][kKinFollow] = signals_[place][kKinship];
  }
  ColumnLeaders::Quotas quotas{};
  quotas[kKinFollow] = kKin;
  quotas[kKinship] = kAnyKin;
  closest_.Find(signals_, open.data(), lots.data(), quotas);

  std::vector<uint32_t> places;
  for (const ColumnLeaders::Leader& leader : closest_.Of(kKinFollow)) places.push_back(leader.row);
  for (const ColumnLeaders::Leader& leader : closest_.Of(kKinship)) {
    if (signals_[leader.row][kKinFollow] == 0) places.push_back(leader.row);
  }
  std::vector<Kin> all_kin;
  for (const uint32_t place : places) {
    Kin& kin = all_kin.emplace_back(Kin{nodes_[place], 0, LikenessOf(nodes_[place])});
    for (size_t i = 0; i < columns_.size(); ++i) kin.kinship += WeightOf(i) * kin.likeness[i];
  }
  std::ranges::sort(all_kin, std::greater(), [&](const Kin& kin) {
    return std::tuple(kin.kinship, lots[places_[kin.node] - 1], kin.node);
  });
  return all_kin;
}

void Kinship::FollowKin(const std::vector<Kin>& all_kin) {
  const Graph& graph = profiles_->graph();
  // The holders that are no kin give up their places.
  std::vector<NodeId> kin_nodes;
  kin_nodes.reserve(all_kin.size());
  for (const Kin& kin : all_kin) kin_nodes.push_back(kin.node);
  for (const NodeId node : kin_nodes) graph.Out(node).Prefetch();
  ClearPlaces();
  Reach(kin_nodes);

  // Each share is as if one more of the kin followed nobody, so that a single one says little.
  FloatRow totals;
  totals.fill(1);
  FloatRow totals_by_attribute = totals;
  size_t steps = 0;
  // This is the kinship of the first whose follows count.
  std::optional<float> closest;
  for (const auto& [node, kinship, likeness] : all_kin) {
    const uint32_t place = places_[node] - 1;
    signals_[place][kKinship] = kinship;
    signals_[place][kPopularKinship] = kinship + std::log(1.0F + graph.InDegree(node));
    if (steps >= kFollowSteps || graph.OutDegree(node) == 0 || graph.Shuns(source_, node)) continue;
    const float worth = WorthOfFollowBy(node);
    if (worth == 0) continue;
    const std::span<const NodeId> follows = graph.Out(node).Sample(kStepsOfOne, buffer_);
    steps += follows.size();
    if (!closest) closest = kinship;
    const float behind = kinship - *closest;
    FloatRow terms{};
    terms[kKinFollow] = worth;
    terms[kCloseKinFollow] = worth * std::exp(behind);
    terms[kChoosyKinFollow] = worth * std::exp(kMildness * behind);
    Save(Load(totals.data()) + Load(terms.data()), totals.data());
    terms[kChoosyKinFollow] /= std::sqrt(1.0F * graph.OutDegree(node));
    const FloatVector by_attribute = Load(likeness.data()) * worth;
    Save(Load(totals_by_attribute.data()) + by_attribute, totals_by_attribute.data());
    Reach(follows);
    followed_by_kin_.resize(nodes_.size());
    for (const NodeId followed : follows) {
      float* const row = signals_[places_[followed] - 1].data();
      Save(Load(row) + Load(terms.data()), row);
      float* const own = followed_by_kin_[places_[followed] - 1].data();
      Save(Load(own) + by_attribute, own);
    }
  }
  for (FloatRow& row : signals_) Save(Load(row.data()) / Load(totals.data()), row.data());
  for (FloatRow& row : followed_by_kin_)
    Save(Load(row.data()) / Load(totals_by_attribute.data()), row.data());
}

void Kinship::Walk(const NodeProfiles& profiles, NodeId source,
                   std::span<const LearnedAttribute> attributes) {
  const Graph& graph = profiles.graph();
  Clear(graph.node_count(), attributes.size());
  profiles_ = &profiles;
  source_ = source;
  if (attributes.empty()) return;

  std::vector<NodeId> ties;
  if (source != kNoNode) {
    // Anyone can follow the source, so its followers only stand in while it follows nobody.
    const NeighborList& list = graph.Out(source).empty() ? graph.In(source) : graph.Out(source);
    std::ranges::copy(list.Sample(kTies, buffer_), std::back_inserter(ties));
  }
  for (size_t i = 0; i < attributes.size(); ++i) {
    const TextSets* texts = attributes[i].In(graph);
    columns_[i].learned = &attributes[i];
    columns_[i].texts = texts == nullptr ? &NoTexts() : texts;
    ReadSource(columns_[i], ties);
  }
  const size_t given =
      std::ranges::count_if(columns_, [](const Column& one) { return !one.own.empty(); });
  if (given == 0) return;
  for (const Column& column : columns_) ReachHolders(column, kHolderSteps / given);
  FollowKin(ClosestKin());

  in_degrees_.resize(nodes_.size());
  std::vector<float> open(nodes_.size());
  for (size_t place = 0; place < nodes_.size(); ++place) {
    FloatRow& row = signals_[place];
    if (nodes_[place] == source) continue;
    open[place] = 1;
    in_degrees_[place] = graph.InDegree(nodes_[place]);
    row[kKinFavorite] = row[kCloseKinFollow] / std::sqrt(1.0F + in_degrees_[place]);
  }
  best_ = Highest(signals_, open.data());
}

AttributeEvidence Kinship::Of(size_t attribute, NodeId node) const {
  const Column& column = columns_[attribute];
  // Doubles make the sums independent of the order of the texts' numbers, once they are rounded.
  double rarity = 0;
  double share = 0;
  double among_ties = 0;
  double lift = 0;
  column.texts->ForEach(node, [&](TextId id) {
    const Meaning& meaning = column.meanings[id];
    rarity += meaning.rarity;
    share += meaning.share;
    among_ties += meaning.among_ties;
    lift += meaning.lift_among_ties;
  });
  const size_t count = column.texts->Count(node);
  const float worth = column.learned->WorthOfEach(count);
  const float mean = worth / std::max<size_t>(count, 1);
  const bool is_followed = Reaches(node) && places_[node] <= followed_by_kin_.size();
  return {.source_count = static_cast<float>(column.own.size()),
          .target_count = static_cast<float>(std::min<size_t>(count, column.learned->usual_count)),
          .shared_rarity = worth * static_cast<float>(rarity),
          .shared_share = worth * static_cast<float>(share),
          .likeness = LikenessFrom(worth * static_cast<float>(rarity), column.own_rarity,
                                   column.own.size(), count),
          .followed_by_kin = is_followed ? followed_by_kin_[places_[node] - 1][attribute] : 0,
          .among_ties = mean * static_cast<float>(among_ties),
          .lift_among_ties = mean * static_cast<float>(lift)};
}

float Kinship::ShareFrom(NodeId node) const {
  double share = 0;
  size_t count = 0;
  for (const Column& column : columns_) {
    count += column.texts->Count(node);
    column.texts->ForEach(node, [&](TextId id) { share += column.meanings[id].share; });
  }
  return share / std::max<size_t>(count, 1);
}

}  // namespace linkrec

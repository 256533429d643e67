#include "core/recommend/viewpoint.h"

#include <algorithm>

#include "core/recommend/candidate_filter.h"

namespace linkrec {
namespace {

// The newest links may have the present second, or be dated a little ahead.
Time LaterThanAllLinks(const Answerer& answerer, Time now) {
  const Recency* recency = answerer.profiles == nullptr ? nullptr : answerer.profiles->recency();
  return recency == nullptr ? now : std::max(now, recency->links().TimeAt(0) + 1);
}

// Appends the removal of the user's links with those whom they shun, and with the holders of the
// values that they have blocked.
void AppendShunned(const View& view, NodeId user, std::vector<LinkEdit>& edits) {
  const Graph& stored = *view.graph;
  std::vector<const NeighborList*> shunned;
  std::ranges::copy(stored.ShunnedBy(user), std::back_inserter(shunned));
  for (const Attribute* attribute : stored.attributes().All()) {
    attribute->blocked.ForEach(user, [&](TextId id) {
      shunned.push_back(
          &attribute->texts.Holders(attribute->texts.Find(attribute->blocked.Text(id))));
    });
  }
  for (const NeighborList* others : shunned) {
    if (others->empty()) continue;
    others->ForEachCommon(stored.Out(user),
                          [&](NodeId other) { edits.push_back(LinkEdit::Removal(user, other)); });
    others->ForEachCommon(view.public_graph->In(user),
                          [&](NodeId other) { edits.push_back(LinkEdit::Removal(other, user)); });
  }
}

}  // namespace

bool Viewpoint::IsSpecial(const View& view, NodeId user) {
  const Graph& graph = *view.graph;
  return user != kNoNode && (graph.HasPrivateFollows(user) || graph.ShunsAnyone(user) ||
                             graph.attributes().HasBlockedValues(user));
}

Viewpoint::Viewpoint(const View& view, Answerer answerer, NodeId user, const Suppositions& supposed)
    : public_graph_(*view.public_graph),
      answerer_(std::move(answerer)),
      user_(user),
      scored_(user != kNoNode && view.graph->IsMember(user) ? user : kNoNode) {
  if (supposed.seeds.empty() && supposed.attributes.empty() && !IsSpecial(view, user)) return;
  if (!supposed.attributes.empty()) Suppose(supposed.attributes);

  const Graph& stored = *view.graph;
  const NodeId source = user == kNoNode ? stored.node_count() : user;
  std::vector<LinkEdit> edits;
  if (user != kNoNode && stored.HasPrivateFollows(user)) {
    std::vector<NodeId> buffer;
    const NeighborList& follows = stored.Out(user);
    cut_ = follows.size() > answerer_.budget.middles;
    for (const NodeId followed : follows.Sample(answerer_.budget.middles, buffer))
      edits.push_back({user, followed, *follows.Find(followed)});
  }
  const CandidateFilter filter(graph(), user_, {.now = supposed.now});
  const Time just_now = LaterThanAllLinks(answerer_, supposed.now);
  for (const NodeId seed : supposed.seeds) {
    if (seed != user && filter.MayName(seed)) edits.push_back({source, seed, just_now});
  }
  AppendShunned(view, user, edits);
  if (!edits.empty()) OwnGraph().Apply(std::move(edits));
  if (!own_graph_) return;

  if (answerer_.scorer == Scorer::kRanker) {
    answerer_.profiles =
        std::make_shared<const NodeProfiles>(answerer_.profiles->Of(Borrowed(*own_graph_)));
  } else if (answerer_.scorer == Scorer::kOrfp) {
    answerer_.model =
        std::make_shared<const LiveModel>(answerer_.model->WithNode(*own_graph_, source));
  }
}

Graph& Viewpoint::OwnGraph() {
  if (own_graph_) return *own_graph_;
  Graph& own = own_graph_.emplace(public_graph_);
  if (user_ == kNoNode) user_ = own.AddNamelessNode();
  scored_ = user_;
  return own;
}

void Viewpoint::Suppose(std::span<const AttributeValues> supposed) {
  const bool is_member = scored_ != kNoNode;
  Graph& own = OwnGraph();
  Attributes attributes = own.attributes();
  for (const AttributeValues& values : supposed) {
    // Otherwise a request could move a member to another tenant.
    if (!is_member || !attributes.PolicyCompares(values.attribute)) attributes.Set(user_, values);
  }
  attributes.Settle();
  own.ReplaceAttributes(std::move(attributes));
}

}  // namespace linkrec

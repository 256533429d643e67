#include "core/recommend/viewpoint.h"

#include "core/recommend/candidate_filter.h"

namespace linkrec {

bool Viewpoint::IsSpecial(const View& view, NodeId user) {
  const PairRules& blocked = view.graph->rules(RuleKind::kBlocked);
  return user != kNoNode &&
         (view.graph->IsHidden(user) || !blocked.From(user).empty() || !blocked.To(user).empty());
}

Viewpoint::Viewpoint(const View& view, Answerer answerer, NodeId user,
                     std::span<const NodeId> seeds, Time now)
    : public_graph_(*view.public_graph),
      answerer_(std::move(answerer)),
      user_(user),
      scored_(user != kNoNode && view.graph->IsMember(user) ? user : kNoNode) {
  if (seeds.empty() && !IsSpecial(view, user)) return;
  const Graph& stored = *view.graph;
  const NodeId source = user == kNoNode ? stored.node_count() : user;
  std::vector<LinkEdit> edits;
  if (user != kNoNode && stored.IsHidden(user)) {
    std::vector<NodeId> buffer;
    const NeighborList& follows = stored.Out(user);
    cut_ = follows.size() > answerer_.budget.middles;
    for (const NodeId followed : follows.Sample(answerer_.budget.middles, buffer))
      edits.push_back({user, followed, *follows.Find(followed)});
  }
  const CandidateFilter filter(stored, user);
  for (const NodeId seed : seeds) {
    if (seed != user && filter.MayName(seed)) edits.push_back({source, seed, now});
  }
  const PairRules& blocked = stored.rules(RuleKind::kBlocked);
  for (const NeighborList* others : {&blocked.From(user), &blocked.To(user)}) {
    if (others->empty()) continue;
    others->ForEachCommon(stored.Out(user),
                          [&](NodeId other) { edits.push_back(LinkEdit::Removal(user, other)); });
    others->ForEachCommon(public_graph_.In(user),
                          [&](NodeId other) { edits.push_back(LinkEdit::Removal(other, user)); });
  }
  if (edits.empty()) return;

  own_graph_ = public_graph_;
  if (user == kNoNode) own_graph_->AddNamelessNode();
  own_graph_->Apply(std::move(edits));
  user_ = scored_ = source;
  // A model that only chose a closed form computes no scores, so it needs no copy.
  if (answerer_.row().needs_model()) {
    answerer_.model =
        std::make_shared<const LiveModel>(answerer_.model->WithNode(*own_graph_, source));
  }
}

}  // namespace linkrec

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

}  // namespace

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
  const Time just_now = LaterThanAllLinks(answerer_, now);
  for (const NodeId seed : seeds) {
    if (seed != user && filter.MayName(seed)) edits.push_back({source, seed, just_now});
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
  if (answerer_.scorer == Scorer::kRanker) {
    answerer_.profiles =
        std::make_shared<const NodeProfiles>(answerer_.profiles->Of(Borrowed(*own_graph_)));
  } else if (answerer_.scorer == Scorer::kOrfp) {
    answerer_.model =
        std::make_shared<const LiveModel>(answerer_.model->WithNode(*own_graph_, source));
  }
}

}  // namespace linkrec

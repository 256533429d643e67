#include "core/recommend/explanation.h"

#include <algorithm>

#include "core/base/limits.h"

namespace linkrec {
namespace {

// Names all that makes CandidateFilter refuse one member, where that only stops at the first.
class Obstacles {
 public:
  Obstacles(const ListMaker& maker, NodeId candidate)
      : graph_(maker.seen().graph()),
        restrictions_(maker.restrictions()),
        user_(maker.seen().user()),
        candidate_(candidate) {}

  std::vector<v1::Obstacle> Find(const ListQuery& query) && {
    AddOfLinks();
    AddOfRules();
    AddOfAttributes();
    AddIf(std::ranges::binary_search(restrictions_.excluded, candidate_),
          v1::OBSTACLE_KIND_EXCLUDED);
    AddIf(query.only && std::ranges::count(*query.only, candidate_) == 0,
          v1::OBSTACLE_KIND_NOT_AMONG_ONLY);
    return std::move(found_);
  }

 private:
  v1::Obstacle& Add(v1::ObstacleKind kind) {
    found_.emplace_back().set_kind(kind);
    return found_.back();
  }
  void AddIf(bool holds, v1::ObstacleKind kind) {
    if (holds) Add(kind);
  }

  bool HasLink(NodeId source, NodeId target) const {
    const auto has = [&](const Graph& graph) {
      return source < graph.node_count() && graph.HasLink(source, target);
    };
    return has(graph_) || has(*restrictions_.stored);
  }
  bool HasRule(RuleKind kind, NodeId source, NodeId target) const {
    return graph_.rules(kind).From(source).Contains(target);
  }

  void AddOfLinks() {
    AddIf(candidate_ == user_, v1::OBSTACLE_KIND_SELF);
    AddIf(HasLink(user_, candidate_), v1::OBSTACLE_KIND_FOLLOWED);
    AddIf(restrictions_.no_follow_backs && !graph_.undirected() && HasLink(candidate_, user_),
          v1::OBSTACLE_KIND_FOLLOW_BACK);
  }

  void AddOfRules() {
    if (graph_.IsHidden(candidate_)) {
      v1::Obstacle& hidden = Add(v1::OBSTACLE_KIND_HIDDEN);
      for (const std::string& reason : graph_.ReasonsForHiding(candidate_))
        hidden.add_texts(reason);
    }
    AddIf(HasRule(RuleKind::kBlocked, user_, candidate_), v1::OBSTACLE_KIND_BLOCKED);
    AddIf(HasRule(RuleKind::kBlocked, candidate_, user_), v1::OBSTACLE_KIND_BLOCKS_USER);
    AddIf(HasRule(RuleKind::kMuted, user_, candidate_), v1::OBSTACLE_KIND_MUTED);
    const std::optional<Time> until =
        graph_.rules(RuleKind::kDismissed).From(user_).Find(candidate_);
    if (until && !HasEnded(*until, restrictions_.now)) {
      v1::Obstacle& dismissed = Add(v1::OBSTACLE_KIND_DISMISSED);
      if (*until != kNoTime) dismissed.set_until(*until);
    }
    AddIf(HasRule(RuleKind::kUnfollowed, user_, candidate_) ||
              (graph_.undirected() && HasRule(RuleKind::kUnfollowed, candidate_, user_)),
          v1::OBSTACLE_KIND_UNFOLLOWED);
    AddIf(HasRule(RuleKind::kRequested, user_, candidate_), v1::OBSTACLE_KIND_REQUESTED);
  }

  void AddFailed(std::span<const Condition> conditions, v1::ObstacleKind kind) {
    for (const Condition& condition : conditions) {
      AttributeFilter test;
      test.Add(graph_.attributes(), condition, user_, restrictions_.now);
      if (!test.Passes(candidate_)) Add(kind).set_attribute(condition.attribute);
    }
  }

  void AddOfAttributes() {
    for (const Attribute* attribute : graph_.attributes().All()) {
      std::vector<std::string> blocked;
      std::ranges::set_intersection(attribute->blocked.TextsOf(user_),
                                    attribute->texts.TextsOf(candidate_),
                                    std::back_inserter(blocked));
      if (blocked.empty()) continue;
      v1::Obstacle& obstacle = Add(v1::OBSTACLE_KIND_BLOCKED_VALUE);
      obstacle.set_attribute(attribute->name);
      obstacle.mutable_texts()->Add(blocked.begin(), blocked.end());
    }
    AddFailed(graph_.attributes().policy(), v1::OBSTACLE_KIND_POLICY);
    AddFailed(restrictions_.where, v1::OBSTACLE_KIND_CONDITION);
  }

  const Graph& graph_;
  const Restrictions& restrictions_;
  const NodeId user_;
  const NodeId candidate_;
  std::vector<v1::Obstacle> found_;
};

std::vector<v1::Showing> ShowingsOf(const Feedback& feedback, NodePair pair, Time now) {
  std::vector<v1::Showing> showings;
  feedback.impressions.ForEachOfPair(pair, [&](const History::List& list, const Impression& shown) {
    if (list.HasExpired(now)) return;
    v1::Showing& showing = showings.emplace_back();
    showing.set_time(list.shown_at);
    showing.set_rank(shown.rank);
    showing.set_screen(
        feedback.days[list.shown_at / kSecondsADay]->by_screen[list.rows.screen].first);
    showing.set_followed(shown.followed);
    showing.set_dismissed(shown.dismissed);
  });
  std::ranges::reverse(showings);
  return showings;
}

// Sets the standing, the rank and the suggestion of an account that the filter allows.
void FindPlace(Recommender& recommender, const ListMaker& maker, const ListQuery& query,
               NodeId candidate, Explanation& explanation) {
  std::vector<Suggestion>& own = explanation.list.suggestions;
  for (const size_t count : {query.length, kMaxListLength}) {
    const std::vector<Suggestion> list = maker.Arranged(count);
    const auto found = std::ranges::find(list, candidate, &Suggestion::node);
    if (found == list.end()) continue;
    const bool is_offered = count == query.length;
    const size_t index = found - list.begin();
    explanation.standing = is_offered ? v1::STANDING_OFFERED : v1::STANDING_RANKED_LOWER;
    explanation.rank =
        query.ranks_before + 1 + (is_offered ? index : std::max(index, query.length));
    own = {*found};
    return;
  }
  const Viewpoint& seen = maker.seen();
  own = recommender.Rank(seen.graph(), seen.answerer(), seen.scored(), {candidate}, maker.filter(),
                         1);
  maker.discount().Mark(own.at(0));
  const ScorerKind kind = seen.answerer().row().kind;
  const bool is_candidate = query.only || kind == ScorerKind::kOrfp ||
                            (kind == ScorerKind::kClosedForm && own[0].estimate.score > 0);
  explanation.standing = is_candidate ? v1::STANDING_RANKED_LOWER : v1::STANDING_NO_CANDIDATE;
}

}  // namespace

Explanation Explain(Recommender& recommender, const View& view, const Answerer& answerer,
                    std::string_view node, const ListQuery& query, std::string_view candidate) {
  Explanation explanation;
  const NodeId account = view.graph->FindMember(candidate);
  if (account == kNoNode) {
    explanation.obstacles.emplace_back().set_kind(v1::OBSTACLE_KIND_UNKNOWN_ACCOUNT);
    return explanation;
  }
  const ListMaker maker(recommender, view, answerer, node, query);
  const Viewpoint& seen = maker.seen();
  explanation.showings = ShowingsOf(*view.feedback, {seen.user(), account}, query.restrictions.now);
  explanation.obstacles = Obstacles(maker, account).Find(query);
  if (!explanation.obstacles.empty()) return explanation;

  FindPlace(recommender, maker, query, account, explanation);
  Recommender::AddPiProbabilities(seen.graph(), seen.answerer(), seen.scored(),
                                  explanation.list.suggestions);
  explanation.list.reasons = {
      ReasonsFor(seen.graph(), maker.filter(), seen.user(), account, answerer.budget)};
  explanation.influences =
      recommender.Influences(seen.answerer(), seen.scored(), maker.filter(), account);
  return explanation;
}

}  // namespace linkrec

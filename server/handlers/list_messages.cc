#include "server/handlers/list_messages.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/base/sort_distinct.h"
#include "core/base/text.h"
#include "server/handlers/attribute_messages.h"
#include "server/handlers/call.h"
#include "server/handlers/list_token.h"
#include "server/handlers/page_token.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

constexpr bool IsSame(Origin origin, v1::Origin api_value) {
  return static_cast<int>(origin) == api_value;
}
static_assert(IsSame(Origin::kNetwork, v1::ORIGIN_NETWORK) &&
              IsSame(Origin::kPopular, v1::ORIGIN_POPULAR) &&
              IsSame(Origin::kModel, v1::ORIGIN_MODEL) &&
              IsSame(Origin::kRequested, v1::ORIGIN_REQUESTED) &&
              IsSame(Origin::kAttributes, v1::ORIGIN_ATTRIBUTES) &&
              IsSame(Origin::kSmall, v1::ORIGIN_SMALL) && v1::Origin_MAX < Impression::kOrigins);

// The 2 is the version of ShownNodes' encoding, so that a token of another version is refused.
std::string ListingOf(const std::string& node) { return "suggestions/2 " + node; }

// The members among the ids, ascending, each once.
absl::StatusOr<std::vector<NodeId>> MembersOf(const Graph& graph, std::string_view field,
                                              const Ids& ids, size_t limit = kMaxBatchSize) {
  LINKREC_RETURN_IF_ERROR(CheckIds(field, ids, limit));
  std::vector<NodeId> nodes;
  for (const std::string& id : ids) {
    if (const NodeId node = graph.FindMember(id); node != kNoNode) nodes.push_back(node);
  }
  SortDistinct(nodes);
  return nodes;
}

absl::StatusOr<std::vector<AttributeValues>> SupposedBy(const Graph& graph,
                                                        const v1::RecommendRequest& request) {
  LINKREC_ASSIGN_OR_RETURN(std::vector<AttributeValues> all, AttributesOf(request.attributes()));
  for (size_t i = 0; i < all.size(); ++i) {
    const std::optional<AttributeKind> kind =
        all[i].empty() ? std::nullopt : std::optional(all[i].kind);
    LINKREC_RETURN_IF_ERROR(InElement(
        "attributes", i, graph.attributes().Require("name", all[i].attribute, kind).status()));
  }
  return all;
}

}  // namespace

absl::Status ListRequest::ReadCommon(const Graph& graph, const auto& request) {
  LINKREC_RETURN_IF_ERROR(CheckAtMost("limit", request.limit(), kMaxListLength));
  query.length = request.limit() == 0 ? kDefaultListLength : request.limit();
  if (!request.screen().empty()) LINKREC_RETURN_IF_ERROR(CheckLabel("screen", request.screen()));
  LINKREC_ASSIGN_OR_RETURN(where_, ConditionsOf("where", request.where()));
  LINKREC_RETURN_IF_ERROR(graph.attributes().Check("where", where_));
  LINKREC_ASSIGN_OR_RETURN(const auto asked, MembersOf(graph, "exclude", request.exclude()));
  std::ranges::inplace_merge(excluded_,
                             excluded_.insert(excluded_.end(), asked.begin(), asked.end()));
  query.restrictions = {.now = Now(), .excluded = excluded_, .where = where_};
  return absl::OkStatus();
}

absl::Status ListRequest::ReadChoice(const Graph& graph, const auto& request) {
  LINKREC_RETURN_IF_ERROR(ReadCommon(graph, request));
  query.restrictions.no_follow_backs = request.no_follow_backs();
  if (request.has_only()) {
    LINKREC_ASSIGN_OR_RETURN(query.only, MembersOf(graph, "only.ids", request.only().ids()));
  }
  return absl::OkStatus();
}

absl::Status ListRequest::Read(const View& view, const v1::RecommendRequest& request) {
  const Graph& graph = *view.graph;
  LINKREC_ASSIGN_OR_RETURN(
      const std::string position,
      ReadPageToken(view.key, ListingOf(request.node()), request.page_token()));
  earlier_pages_ = ShownNodes::Decode(position);
  excluded_ = earlier_pages_.In(graph);
  query.ranks_before = earlier_pages_.size();
  LINKREC_RETURN_IF_ERROR(ReadChoice(graph, request));
  LINKREC_ASSIGN_OR_RETURN(query.attributes, SupposedBy(graph, request));
  LINKREC_ASSIGN_OR_RETURN(query.seeds, MembersOf(graph, "seeds", request.seeds(), kMaxSeeds));
  return absl::OkStatus();
}

absl::Status ListRequest::Read(const View& view, const v1::BatchRecommendRequest& request) {
  LINKREC_RETURN_IF_ERROR(ReadChoice(*view.graph, request));
  return CheckIds("nodes", request.nodes(), MaxBatchNodes(query.length));
}

absl::Status ListRequest::Read(const View& view, const v1::RecommendAllRequest& request) {
  return ReadChoice(*view.graph, request);
}

absl::Status ListRequest::Read(const View& view, const v1::FindSimilarRequest& request) {
  return ReadCommon(*view.graph, request);
}

std::string ListRequest::NextPageToken(const View& view, const std::string& node,
                                       const ExplainedList& list) {
  for (const Suggestion& item : list.suggestions) earlier_pages_.Add(*view.graph, item.node);
  if (list.suggestions.size() < query.length || earlier_pages_.size() >= kMaxPagedSuggestions)
    return "";
  return MakePageToken(view.key, ListingOf(node), earlier_pages_.Encode());
}

void SetSuggestion(const Graph& graph, const Suggestion& suggestion, const Reasons& reasons,
                   v1::Suggestion& message) {
  message.mutable_candidate()->assign(graph.Name(suggestion.node));
  SetEstimate(suggestion.estimate, message);
  message.set_origin(static_cast<v1::Origin>(suggestion.origin));
  message.set_times_shown(suggestion.times_shown);
  message.set_discount(suggestion.discount);
  message.set_followed_by_count(reasons.followed_by_count);
  for (const NodeId node : reasons.followed_by) message.add_followed_by()->assign(graph.Name(node));
  message.set_follows_you(reasons.follows_source);
  for (const auto& [attribute, text] : reasons.shared) {
    v1::SharedValue& shared = *message.add_shared();
    shared.set_attribute(attribute);
    shared.set_value(text);
    if (message.ByteSizeLong() > kMaxSuggestionBytes) message.mutable_shared()->RemoveLast();
  }
}

void CountList(const ExplainedList& list, Metrics& metrics) {
  metrics.CountList(list.suggestions.size(),
                    std::ranges::count(list.suggestions, Origin::kPopular, &Suggestion::origin),
                    list.cut);
}

ServedList ServedListOf(const Graph& graph, const ExplainedList& list, size_t ranks_before,
                        const std::string& screen, const ListPlan* plan) {
  ServedList served{.id = NewListId(), .screen = screen};
  if (plan != nullptr) {
    served.source = SourceOf(plan->answerer);
    served.experiment = plan->experiment == nullptr ? 0 : plan->experiment->serial;
    served.arm = plan->arm;
  }
  served.items = ItemsOf(graph, list.suggestions, ranks_before);
  return served;
}

}  // namespace linkrec

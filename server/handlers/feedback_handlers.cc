#include "server/handlers/feedback_handlers.h"

#include <algorithm>

#include "core/base/sort_distinct.h"
#include "core/base/text.h"
#include "core/results/reports.h"
#include "server/handlers/list_plan.h"
#include "server/handlers/list_token.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

// Leaves in the list only the accounts with those ids. Returns how many of the ids are those of
// accounts that have been deleted since.
absl::StatusOr<size_t> KeepOnly(const Graph& graph, const Ids& ids, ServedList& list) {
  LINKREC_RETURN_IF_ERROR(CheckIds("shown.ids", ids, kMaxListLength));
  std::vector<NodeId> present;
  for (const auto& [impression, arrival] : list.items) {
    if (graph.names().HasArrival(impression.account, arrival))
      present.push_back(impression.account);
  }
  std::ranges::sort(present);
  // The token has no ids, so any that is not there may be that of a deleted account.
  const size_t deleted = list.items.size() - present.size();
  std::vector<std::string_view> distinct(ids.begin(), ids.end());
  SortDistinct(distinct);
  std::vector<NodeId> shown;
  size_t missing = 0;
  for (const std::string_view id : distinct) {
    if (const NodeId node = graph.Find(id); std::ranges::binary_search(present, node)) {
      shown.push_back(node);
    } else if (++missing > deleted) {
      return Error(Reason::kInvalidField, "shown.ids: {} is not in that list", Quoted(id));
    }
  }
  std::ranges::sort(shown);
  std::erase_if(list.items, [&](const ServedList::Item& item) {
    return !std::ranges::binary_search(shown, item.impression.account);
  });
  return missing;
}

// The lists of a report, as their tokens have them.
struct Report {
  std::vector<ShownList> lists;
  // The latest revision that one of them was made from.
  Revision revision = 0;
};

absl::StatusOr<Report> ReadTokens(const ListTokens& tokens, const v1::ReportShownRequest& request) {
  Report report;
  size_t suggestions = 0;
  for (int i = 0; i < request.lists_size(); ++i) {
    const v1::ShownList& list = request.lists(i);
    LINKREC_RETURN_IF_ERROR(InElement("lists", i, CheckId("node", list.node())));
    absl::StatusOr<ListTokens::Contents> contents = tokens.Read(list.node(), list.list_token());
    LINKREC_RETURN_IF_ERROR(InElement("lists", i, contents.status()));
    suggestions += list.has_shown() ? list.shown().ids_size() : contents->list.items.size();
    if (suggestions > kMaxReportedSuggestions) {
      return Error(Reason::kLimitExceeded, "lists: can have at most {} shown suggestions together",
                   kMaxReportedSuggestions);
    }
    report.revision = std::max(report.revision, contents->revision);
    report.lists.push_back({list.node(), std::move(contents->list)});
  }
  return report;
}

absl::StatusOr<ListPolicy> PolicyOf(const View& view, const v1::ListPolicy& message) {
  ListPolicy policy;
  LINKREC_ASSIGN_OR_RETURN(policy.settings, SettingsOf("changes.settings", message.settings()));
  if (message.has_scorer()) {
    LINKREC_ASSIGN_OR_RETURN(const Scorer scorer, ScorerOf(message.scorer()));
    LINKREC_RETURN_IF_ERROR(Answerer::Choose(view, scorer).status());
    policy.scorer = RowOf(scorer).api_value;
  }
  if (!message.has_credit_seconds()) return policy;
  if (message.credit_seconds() == 0 || message.credit_seconds() > kImpressionSeconds) {
    return Error(Reason::kInvalidField,
                 "changes.credit_seconds: is {}, and must be from 1 to {}, which is {} days",
                 message.credit_seconds(), kImpressionSeconds, kImpressionSeconds / kSecondsADay);
  }
  policy.credit_seconds = message.credit_seconds();
  return policy;
}

v1::ListPolicy MessageOf(const ListPolicy& policy) {
  v1::ListPolicy message;
  if (policy.scorer) message.set_scorer(static_cast<v1::Scorer>(*policy.scorer));
  *message.mutable_settings() = linkrec::MessageOf(policy.settings);
  if (policy.credit_seconds) message.set_credit_seconds(*policy.credit_seconds);
  return message;
}

}  // namespace

absl::Status FeedbackHandlers::ReportShown(const v1::ReportShownRequest& request,
                                           v1::ReportShownResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckBatch("lists", request.lists_size()));
  LINKREC_ASSIGN_OR_RETURN(View view, PinGraph(*engine_.catalog(), graph));
  const GraphKey key = view.key;
  LINKREC_ASSIGN_OR_RETURN(Report report,
                           ReadTokens({engine_.ListKeyOf(*view.feedback), key}, request));
  if (report.revision > view.revision) {
    // Another replica has made the list, and this one may not have its accounts yet.
    LINKREC_RETURN_IF_ERROR(engine_.sequencer().AwaitRevision(report.revision));
    LINKREC_ASSIGN_OR_RETURN(view, PinGraph(*engine_.catalog(), graph));
  }
  size_t skipped = 0;
  for (int i = 0; i < request.lists_size(); ++i) {
    if (!request.lists(i).has_shown()) continue;
    const absl::StatusOr<size_t> deleted =
        KeepOnly(*view.graph, request.lists(i).shown().ids(), report.lists[i].list);
    LINKREC_RETURN_IF_ERROR(InElement("lists", i, deleted.status()));
    skipped += *deleted;
  }
  // The old revision is not held while the write waits.
  view = {};
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(RecordShownCommand(graph, key, report.lists)));
  response.set_revision(result.revision);
  response.set_recorded(result.counts.added);
  response.set_repeated(result.counts.unchanged);
  response.set_skipped(result.counts.skipped + skipped);
  return absl::OkStatus();
}

absl::Status FeedbackHandlers::GetResults(const v1::GetResultsRequest& request,
                                          v1::GetResultsResponse& response) const {
  LINKREC_RETURN_IF_ERROR(CheckTime("since", request.since()));
  LINKREC_RETURN_IF_ERROR(CheckTime("until", request.until()));
  const Time since = request.has_since() ? request.since() : kMinTime;
  const Time until = request.has_until() ? request.until() : kMaxTime;
  if (since / kSecondsADay > until / kSecondsADay)
    return Error(Reason::kInvalidField, "until: is on an earlier day than since");
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  response = ResultsOf(*view.feedback, since, until);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

absl::Status FeedbackHandlers::GetListPolicy(const v1::GetListPolicyRequest& request,
                                             v1::GetListPolicyResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Feedback& feedback = *view.feedback;
  const auto [discount, recovery_days, share, followers, new_days] = feedback.arrangement();
  *response.mutable_policy() = MessageOf(feedback.policy);
  *response.mutable_in_force() =
      MessageOf(ListPolicy{feedback.policy.scorer.value_or(v1::SCORER_AUTO),
                           {discount, recovery_days, share, followers, new_days},
                           feedback.policy.credit_window()});
  if (feedback.learned) {
    v1::LearnedDiscount& learned = *response.mutable_learned();
    learned.set_discount(feedback.learned->discount);
    learned.set_recovery_days(feedback.learned->recovery_days);
    learned.set_follows(feedback.learned->follows);
    learned.set_learned_at(feedback.learned->learned_at);
  }
  response.set_revision(view.revision);
  return absl::OkStatus();
}

absl::Status FeedbackHandlers::SetListPolicy(const v1::SetListPolicyRequest& request,
                                             v1::SetListPolicyResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_ASSIGN_OR_RETURN(const View view, engine_.Pin(graph));
  LINKREC_ASSIGN_OR_RETURN(const ListPolicy changes, PolicyOf(view, request.changes()));
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(SetListPolicyCommand(graph, changes, request.reset()), RetryKeyOf(request)));
  response.set_revision(result.revision);
  return absl::OkStatus();
}

}  // namespace linkrec

#include "core/engine/feedback_commands.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/id_hash.h"

namespace linkrec {
namespace {

absl::Status Malformed() { return Error(Reason::kInvalidField, "the command is malformed"); }

// Fails unless the command's graph is still the one that it was made for.
absl::StatusOr<CatalogEntry*> EntryWithKey(Draft& draft, const internal::Command& command,
                                           GraphKey key, size_t new_names = 0) {
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command, new_names));
  if (entry->key != key) return Error(Reason::kGraphNotFound, "graph: it has been deleted");
  return entry;
}

}  // namespace

absl::StatusOr<EditCounts> RecordShown(Draft& draft, const internal::Command& command) {
  const internal::RecordShown& action = command.record_shown();
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry,
                           EntryWithKey(draft, command, action.graph_key(), action.lists_size()));
  std::vector<ServedList> lists;
  for (const internal::RecordShown::List& list : action.lists()) {
    std::optional<ServedList> served = Decoded<ServedList>(list.served());
    if (!served || served->items.size() > kMaxListLength || IdFault(list.user()) != nullptr)
      return Malformed();
    lists.push_back(*std::move(served));
  }
  Feedback& feedback = draft.EditableFeedback(*entry);
  EditCounts counts;
  for (size_t i = 0; i < lists.size(); ++i) {
    const std::string& name = action.lists(i).user();
    if (lists[i].items.empty() || IsErased(*entry, name, command.time())) {
      counts.skipped += lists[i].items.size();
      continue;
    }
    NodeId user = entry->graph->Find(name);
    if (user == kNoNode) user = draft.EditableGraph(*entry).Mention(name);
    const EditCounts own = feedback.Record(*entry->graph, user, lists[i], command.time());
    counts.added += own.added;
    counts.unchanged += own.unchanged;
    counts.skipped += own.skipped;
  }
  feedback.impressions.Settle();
  return counts;
}

absl::StatusOr<EditCounts> SetListPolicy(Draft& draft, const internal::Command& command) {
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  const auto changes = Decoded<ListPolicy>(command.set_list_policy().changes());
  if (!changes) return Malformed();
  ListPolicy& policy = draft.EditableFeedback(*entry).policy;
  policy = command.set_list_policy().reset() ? *changes : changes->Over(policy);
  return EditCounts{};
}

absl::StatusOr<EditCounts> SetLearnedDiscount(Draft& draft, const internal::Command& command) {
  const internal::SetLearnedDiscount& action = command.set_learned_discount();
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry,
                           EntryWithKey(draft, command, action.graph_key()));
  const auto learned = Decoded<LearnedDiscount>(action.learned());
  if (!learned) return Malformed();
  draft.EditableFeedback(*entry).learned = learned;
  return EditCounts{};
}

absl::StatusOr<EditCounts> StartExperiment(Draft& draft, const internal::Command& command) {
  const internal::StartExperiment& action = command.start_experiment();
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry,
                           EntryWithKey(draft, command, action.graph_key()));
  std::optional<Experiment> experiment = Decoded<Experiment>(action.experiment());
  if (!experiment || experiment->arms.empty() ||
      std::ranges::count(experiment->arms, 0, &Arm::weight) > 0)
    return Malformed();
  if (const Experiment* running = entry->feedback->running_experiment()) {
    return Error(Reason::kExperimentExists,
                 "graph: the experiment {} is running, and must be stopped first",
                 Quoted(running->name));
  }
  if (std::ranges::count(entry->feedback->experiments, experiment->name, &Experiment::name) > 0) {
    return Error(Reason::kExperimentExists,
                 "name: an earlier experiment is called {}, and a new name splits the users anew",
                 Quoted(experiment->name));
  }
  experiment->started_at = command.time();
  draft.EditableFeedback(*entry).Start(*std::move(experiment));
  return EditCounts{};
}

absl::StatusOr<EditCounts> StopExperiment(Draft& draft, const internal::Command& command) {
  const internal::StopExperiment& action = command.stop_experiment();
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  LINKREC_ASSIGN_OR_RETURN(const Experiment* const latest,
                           LatestExperiment(*entry->feedback, action.name()));
  LINKREC_RETURN_IF_ERROR(latest->CheckMayServe(action.served_arm()));
  const bool serves = !action.served_arm().empty();
  const auto changes = serves ? Decoded<ListPolicy>(action.policy_changes()) : ListPolicy();
  if (!changes) return Malformed();
  Feedback& feedback = draft.EditableFeedback(*entry);
  feedback.policy = changes->Over(feedback.policy);
  Experiment& experiment = feedback.EditLatestExperiment();
  if (experiment.is_running()) experiment.stopped_at = command.time();
  if (serves) experiment.served_arm = action.served_arm();
  return EditCounts{};
}

std::vector<NodePair> SuggestedLinksOf(const CatalogEntry& entry, const Batch& batch) {
  if (entry.feedback->impressions.size() == 0) return {};
  const Graph& graph = *entry.graph;
  std::vector<NodeId> nodes(batch.names.size());
  for (NodeId local = 0; local < nodes.size(); ++local)
    nodes[local] = graph.Find(batch.names.Name(local));
  std::vector<NodePair> links;
  for (const LinkEdit& edit : batch.edits) {
    const NodePair link{nodes[edit.source], nodes[edit.target]};
    if (!edit.removes() && entry.feedback->MayCredit(graph, link) &&
        !graph.HasLink(link.source, link.target))
      links.push_back(link);
  }
  return links;
}

void CreditDismissals(Draft& draft, CatalogEntry& entry, const std::vector<RuleEdit>& edits,
                      Time now) {
  for (const RuleEdit& edit : edits) {
    if (edit.kind != RuleKind::kDismissed || edit.undo) continue;
    const NodePair pair{entry.graph->Find(edit.node), entry.graph->Find(edit.other)};
    if (entry.feedback->impressions.ShownTo(pair.target).Contains(pair.source))
      draft.EditableFeedback(entry).CreditDismissal(pair, now);
  }
}

void ForgetImpressions(Draft& draft, CatalogEntry& entry, const std::vector<std::string>& names) {
  if (entry.feedback->impressions.user_limit() == 0) return;
  std::vector<NodeId> nodes;
  for (const std::string& name : names) {
    if (const NodeId node = entry.graph->Find(name); node != kNoNode) nodes.push_back(node);
  }
  draft.EditableFeedback(entry).Forget(std::move(nodes));
}

void AdoptListKey(Draft& draft, const internal::Command& command) {
  if (command.list_key().empty()) return;
  const absl::StatusOr<CatalogEntry*> entry = draft.EntryFor(command);
  if (entry.ok() && (*entry)->feedback->list_key.empty())
    draft.EditableFeedback(**entry).list_key = command.list_key();
}

}  // namespace linkrec

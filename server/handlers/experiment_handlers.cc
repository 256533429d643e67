// The calls of FeedbackService that run experiments.

#include "core/base/text.h"
#include "core/results/reports.h"
#include "server/handlers/feedback_handlers.h"
#include "server/handlers/list_plan.h"
#include "server/handlers/validation.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

constexpr size_t kMaxWeight = 1000;

// Also settles what answers for the arm, and so loads its model.
absl::StatusOr<Arm> ArmOf(const Engine& engine, const View& view, const v1::Arm& message) {
  LINKREC_RETURN_IF_ERROR(CheckLabel("name", message.name()));
  LINKREC_RETURN_IF_ERROR(CheckAtMost("weight", message.weight(), kMaxWeight));
  LINKREC_ASSIGN_OR_RETURN(const Scorer scorer, ScorerOf(message.scorer()));
  Arm arm{message.name(),
          std::max(message.weight(), 1U),
          {static_cast<ScorerCode>(message.scorer()), message.model_version()}};
  LINKREC_ASSIGN_OR_RETURN(arm.settings, SettingsOf("settings", message.settings()));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer,
                           arm.asked == ListSource()
                               ? UsualAnswerer(view)
                               : AnswererFor(engine, view, scorer, message.model_version()));
  arm.source = SourceOf(answerer);
  return arm;
}

// Returns what the graph's policy must say for everyone to get the arm's lists.
ListPolicy PolicyFor(const Arm& arm) {
  ListPolicy policy{.settings = arm.settings};
  if (arm.asked.model_version != 0) {
    policy.scorer = arm.source.scorer == v1::SCORER_ORFP ? v1::SCORER_ORFP : v1::SCORER_AUTO;
  } else if (arm.asked.scorer != v1::SCORER_UNSPECIFIED) {
    policy.scorer = arm.asked.scorer;
  }
  return policy;
}

absl::StatusOr<v1::Experiment> ReportOn(const Engine& engine, const std::string& graph,
                                        const std::string& name) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinGraph(*engine.catalog(), graph));
  LINKREC_ASSIGN_OR_RETURN(const Experiment* const latest, LatestExperiment(*view.feedback, name));
  return linkrec::ReportOn(*latest);
}

}  // namespace

absl::Status FeedbackHandlers::StartExperiment(const v1::StartExperimentRequest& request,
                                               v1::StartExperimentResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckLabel("name", request.name()));
  LINKREC_RETURN_IF_ERROR(CheckCount("arms", request.arms_size(), kMaxArms));
  if (request.arms_size() < 2) return Error(Reason::kInvalidField, "arms: must be at least two");
  LINKREC_ASSIGN_OR_RETURN(const View view, engine_.Pin(graph));
  Experiment experiment{.name = request.name()};
  for (int i = 0; i < request.arms_size(); ++i) {
    absl::StatusOr<Arm> arm = ArmOf(engine_, view, request.arms(i));
    if (arm.ok() && experiment.Find(arm->name) != nullptr)
      arm = Error(Reason::kInvalidField, "name: another arm is called {}", Quoted(arm->name));
    LINKREC_RETURN_IF_ERROR(InElement("arms", i, arm.status()));
    experiment.arms.push_back(*std::move(arm));
  }
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(StartExperimentCommand(graph, view.key, experiment), RetryKeyOf(request)));
  spdlog::info("graph {}: the experiment {} has begun", graph, request.name());
  response.set_revision(result.revision);
  LINKREC_ASSIGN_OR_RETURN(*response.mutable_experiment(),
                           ReportOn(engine_, graph, request.name()));
  return absl::OkStatus();
}

absl::Status FeedbackHandlers::StopExperiment(const v1::StopExperimentRequest& request,
                                              v1::StopExperimentResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinGraph(*engine_.catalog(), graph));
  LINKREC_ASSIGN_OR_RETURN(const Experiment* const experiment,
                           LatestExperiment(*view.feedback, request.name()));
  Command command = Command::For(graph);
  internal::StopExperiment& action = *command.message.mutable_stop_experiment();
  action.set_name(request.name());
  LINKREC_RETURN_IF_ERROR(experiment->CheckMayServe(request.serve_arm()));
  if (const Arm* arm = experiment->Find(request.serve_arm())) {
    // This comes first, while the experiment still keeps the model from being pruned.
    if (arm->asked.model_version != 0)
      LINKREC_RETURN_IF_ERROR(engine_.sequencer().UseModel(view.key, arm->asked.model_version));
    action.set_served_arm(arm->name);
    action.set_policy_changes(Encoded(PolicyFor(*arm)));
  }
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(std::move(command), RetryKeyOf(request)));
  spdlog::info("graph {}: the experiment {} has ended", graph, experiment->name);
  response.set_revision(result.revision);
  LINKREC_ASSIGN_OR_RETURN(*response.mutable_experiment(),
                           ReportOn(engine_, graph, request.name()));
  return absl::OkStatus();
}

absl::Status FeedbackHandlers::ListExperiments(const v1::ListExperimentsRequest& request,
                                               v1::ListExperimentsResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  for (const auto& experiment : view.feedback->experiments)
    *response.add_experiments() = linkrec::ReportOn(*experiment);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

}  // namespace linkrec

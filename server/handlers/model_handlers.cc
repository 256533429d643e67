#include "server/handlers/model_handlers.h"

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/evaluation/list_metrics.h"
#include "core/results/reports.h"
#include "server/handlers/list_plan.h"
#include "server/handlers/validation.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

struct Range {
  template <typename Number>
  Range(const char* name, Number given, double least, double most)
      : field(name), value(static_cast<double>(given)), min(least), max(most) {}

  const char* field;
  double value;
  double min;
  double max;
};

// 0 always stands for the default.
absl::Status CheckRanges(std::string_view prefix, std::initializer_list<Range> ranges) {
  for (const auto& [field, value, min, max] : ranges) {
    if (value == 0 || (value >= min && value <= max)) continue;
    return Error(value > max ? Reason::kLimitExceeded : Reason::kInvalidField,
                 "{}{}: is {}, and must be from {} to {}", prefix, field, value, min, max);
  }
  return absl::OkStatus();
}

absl::Status CheckOrfp(std::string_view prefix, const v1::OrfpSettings& settings) {
  return CheckRanges(prefix, {{"inference", settings.inference(), 1, v1::Inference_MAX},
                              {"dimension", settings.dimension(), 1, 64},
                              {"gamma", settings.gamma(), 0.001, 100},
                              {"game", settings.game(), 1, v1::Game_MAX},
                              {"doubted_weight", settings.doubted_weight(), 1e-6, 1},
                              {"sampling", settings.sampling(), 1, v1::Sampling_MAX},
                              {"sweeps", settings.sweeps(), 1, 10'000},
                              {"block_size", settings.block_size(), 1, 100},
                              {"centres", settings.centres(), 1, 256},
                              {"amplitude", settings.amplitude(), 0.01, 100},
                              {"noise", settings.noise(), 0.001, 3},
                              {"prior", settings.prior(), 0.001, 100},
                              {"zero_links", settings.zero_links(), 0.1, 20},
                              {"near_share", settings.near_share(), 0, 0.9}});
}

absl::Status CheckTestLinks(const v1::EvaluationSettings& settings) {
  constexpr std::string_view kField = "settings.test_links";
  LINKREC_RETURN_IF_ERROR(CheckCount(kField, settings.test_links_size(), kMaxTestLinks));
  if (settings.test_links_size() > 0 && settings.folds() > 0)
    return Error(Reason::kInvalidField, "{}: cannot be given together with folds", kField);
  for (int i = 0; i < settings.test_links_size(); ++i) {
    const v1::Link& link = settings.test_links(i);
    absl::Status status = CheckLink(link);
    if (status.ok() && link.source() == link.target())
      status = Error(Reason::kSelfLink, "target: {} cannot link to itself", Quoted(link.source()));
    if (status.ok() && link.has_time() != settings.test_links(0).has_time())
      status = Error(Reason::kInvalidField, "time: all test links must have one, or none");
    LINKREC_RETURN_IF_ERROR(InElement(kField, i, status));
  }
  return absl::OkStatus();
}

absl::Status CheckEvaluation(const v1::EvaluationSettings& settings) {
  LINKREC_RETURN_IF_ERROR(CheckCount("settings.scorers", settings.scorers_size(), v1::Scorer_MAX));
  for (const int scorer : settings.scorers()) {
    LINKREC_RETURN_IF_ERROR(CheckRanges("settings.", {{"scorers", scorer, 1, v1::Scorer_MAX}}));
  }
  LINKREC_RETURN_IF_ERROR(CheckOrfp("settings.orfp.", settings.orfp()));
  LINKREC_RETURN_IF_ERROR(CheckTestLinks(settings));
  return CheckRanges("settings.", {{"folds", settings.folds(), 2, 100},
                                   {"limit", settings.limit(), 1, kListDepth},
                                   {"users", settings.users(), 1, 100'000}});
}

absl::StatusOr<ListPolicy> PolicyOf(const Engine& engine, const std::string& graph) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinGraph(*engine.catalog(), graph));
  return view.feedback->policy;
}

template <typename Response>
absl::Status StreamJob(const JobQueue& jobs, uint64_t id, Send<Response> send) {
  return jobs.Watch(id, [&](const v1::Job& job) {
    Response response;
    *response.mutable_job() = job;
    return send(response);
  });
}

}  // namespace

absl::Status ModelHandlers::Train(const v1::TrainRequest& request, Send<v1::TrainResponse> send) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckOrfp("orfp.", request.orfp()));
  LINKREC_RETURN_IF_ERROR(CheckRanges("", {{"tune", request.tune(), 1, v1::Goal_MAX}}));
  const TrainingPlan plan{
      .orfp = request.orfp(),
      .tune = request.tune(),
      .orfp_only = request.orfp_only(),
      .threads = static_cast<int>(std::min<uint32_t>(request.threads(), CoreCount()))};
  if (!plan.orfp_only) LINKREC_RETURN_IF_ERROR(engine_.discount_keeper().Learn(graph));
  LINKREC_ASSIGN_OR_RETURN(const uint64_t id, keeper_.StartTraining(graph, plan));
  return StreamJob(keeper_.jobs(), id, send);
}

absl::Status ModelHandlers::Evaluate(const v1::EvaluateRequest& request,
                                     Send<v1::EvaluateResponse> send) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckEvaluation(request.settings()));
  v1::EvaluationSettings settings = request.settings();
  LINKREC_ASSIGN_OR_RETURN(const ListSettings list, SettingsOf("settings.list", settings.list()));
  LINKREC_ASSIGN_OR_RETURN(const ListPolicy policy, PolicyOf(engine_, graph));
  *settings.mutable_list() = MessageOf(list.Over(policy.settings));
  LINKREC_ASSIGN_OR_RETURN(const uint64_t id, keeper_.StartEvaluation(graph, settings));
  absl::Status status = StreamJob(keeper_.jobs(), id, send);
  keeper_.jobs().Cancel(id).IgnoreError();  // if it still runs, its caller has left
  return status;
}

absl::Status ModelHandlers::WatchJob(const v1::WatchJobRequest& request,
                                     Send<v1::WatchJobResponse> send) {
  return StreamJob(keeper_.jobs(), request.id(), send);
}

absl::Status ModelHandlers::CancelJob(const v1::CancelJobRequest& request,
                                      v1::CancelJobResponse& /*response*/) {
  return keeper_.jobs().Cancel(request.id());
}

absl::Status ModelHandlers::ListJobs(const v1::ListJobsRequest& /*request*/,
                                     v1::ListJobsResponse& response) {
  for (v1::Job& job : keeper_.jobs().List()) *response.add_jobs() = std::move(job);
  return absl::OkStatus();
}

absl::Status ModelHandlers::ListModels(const v1::ListModelsRequest& request,
                                       v1::ListModelsResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  *response.mutable_index() = keeper_.shelf().Get(view.key)->index;
  return absl::OkStatus();
}

absl::Status ModelHandlers::UseModel(const v1::UseModelRequest& request,
                                     v1::UseModelResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_RETURN_IF_ERROR(engine_.sequencer().UseModel(view.key, request.version()));
  spdlog::info("graph {}: model {} is served again", *GraphName(request.graph()),
               request.version());
  *response.mutable_index() = keeper_.shelf().Get(view.key)->index;
  return absl::OkStatus();
}

}  // namespace linkrec

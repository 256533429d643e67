#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/orfp_flags.h"
#include "client/cli/commands/read_ahead.h"
#include "client/cli/output/job_watcher.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

// A model that was not validated, or is from an earlier version, has no margin.
Cell MarginCell(double margin) { return CellIf(margin > 0, margin); }

Record ModelRecord(const v1::ModelInfo& model) {
  Record record = {{"version", model.version()},
                   {"graph_revision", model.graph_revision()},
                   {"seconds", model.training_seconds()}};
  if (model.has_ranker()) {
    const v1::RankerReport& ranker = model.ranker();
    const bool validated = ranker.has_validation_recall();
    record.insert(record.end(),
                  {{"auto", WordFor(ranker.scorer())},
                   {"forecast", CellIf(ranker.forecast() != 0, WordFor(ranker.forecast()))},
                   {"ranker_recall", CellIf(validated, ranker.validation_recall())},
                   {"best_formula", CellIf(validated, WordFor(ranker.best_closed_form()))},
                   {"best_formula_recall", CellIf(validated, ranker.best_closed_form_recall())}});
  }
  if (!model.has_orfp()) return record;
  const v1::OrfpReport& orfp = model.orfp();
  const v1::OrfpSettings& settings = orfp.settings();
  record.insert(record.end(),
                {{"orfp_auc", CellIf(orfp.has_validation_auc(), orfp.validation_auc())},
                 {"orfp_recall", CellIf(orfp.has_validation_recall(), orfp.validation_recall())},
                 {"inference", WordFor(settings.inference())},
                 {"dim", uint64_t{settings.dimension()}},
                 {"gamma", settings.gamma()},
                 {"game", WordFor(settings.game())},
                 {"sampling", WordFor(settings.sampling())},
                 {"sweeps", uint64_t{settings.sweeps()}},
                 {"zero_links_drawn", orfp.zero_links_drawn()},
                 {"kept_by_connections", orfp.kept_by_connections()},
                 {"kept_by_co_author", orfp.kept_by_co_author()}});
  return record;
}

// Returns how the ranker's figures were measured, and what they decided.
Record Validation(const v1::ModelInfo& model) {
  if (!model.has_ranker()) return {};
  const v1::RankerReport& ranker = model.ranker();
  return {
      {"ranker_recall_margin", MarginCell(ranker.validation_recall_margin())},
      {"best_formula_recall_margin", MarginCell(ranker.best_closed_form_recall_margin())},
      {"replayed", ranker.replayed()},
      {"previous_recall", CellIf(ranker.has_previous_recall(), ranker.previous_recall())},
      {"kept_from_version", CellIf(ranker.kept_from_version() > 0, ranker.kept_from_version())}};
}

Cell AttributesCell(const v1::ModelInfo& model) {
  const auto& names = model.ranker().attributes();
  return CellIf(!names.empty(), ListOf({names.begin(), names.end()}));
}

void AddAttributes(const v1::ModelInfo& model, Record& record) {
  if (!model.ranker().attributes().empty())
    record.emplace_back("attributes", AttributesCell(model));
}

// Returns the settings that are seldom changed.
Record FineSettings(const v1::OrfpSettings& settings) {
  return {{"seed", settings.seed()},
          {"doubted_weight", settings.doubted_weight()},
          {"block_size", uint64_t{settings.block_size()}},
          {"centres", uint64_t{settings.centres()}},
          {"amplitude", settings.amplitude()},
          {"noise", settings.noise()},
          {"prior", settings.prior()},
          {"zero_links", settings.zero_links()},
          {"near_share", settings.near_share()}};
}

absl::Status PrintOutcome(const Session& session, const v1::Job& job) {
  if (!job.stage().empty()) Note(job.stage());
  if (job.has_model()) {
    if (const uint64_t kept = job.model().ranker().kept_from_version(); kept > 0)
      Note(
          fmt::format("the new ranker was clearly worse than that of model {}, which stays", kept));
    Record record = ModelRecord(job.model());
    std::ranges::copy(Validation(job.model()), std::back_inserter(record));
    record.emplace_back("orfp_version", job.orfp_version());
    AddAttributes(job.model(), record);
    return PrintRecord(session.FormatOr(), record);
  }
  return PrintRecord(session.FormatOr(), {{"job", job.id()}, {"state", WordFor(job.state())}});
}

struct TrainArguments {
  std::vector<std::string> what;
  OrfpFlags orfp;
  std::string tune;
  uint64_t threads = 0;
  bool detach = false;
};

absl::Status Train(const Session& session, const TrainArguments& arguments) {
  if (!arguments.what.empty() && arguments.what != std::vector<std::string>{"orfp"}) {
    return absl::InvalidArgumentError("train takes nothing, or the word orfp");
  }
  auto request = session.NewRequest<v1::TrainRequest>();
  request.set_orfp_only(!arguments.what.empty());
  *request.mutable_orfp() = arguments.orfp.Settings();
  request.set_tune(EnumFor<v1::Goal>(arguments.tune));
  request.set_threads(arguments.threads);

  JobWatcher watcher;
  const absl::Status status = session.client.Train(request, [&](const v1::TrainResponse& message) {
    LINKREC_RETURN_IF_ERROR(watcher.Consumer()(message));
    return arguments.detach ? absl::CancelledError() : absl::OkStatus();
  });
  if (arguments.detach && watcher.job().id() != 0) {
    return PrintRecord(session.FormatOr(), {{"job", watcher.job().id()}});
  }
  return status.ok() ? PrintOutcome(session, watcher.job()) : status;
}

absl::Status PrintModels(const Session& session, const v1::ModelIndex& index) {
  std::vector<std::string> columns = {"version",
                                      "serves",
                                      "trained",
                                      "graph_revision",
                                      "auto",
                                      "ranker_recall",
                                      "ranker_recall_margin",
                                      "replayed",
                                      "orfp_auc",
                                      "dim"};
  const bool with_attributes = std::ranges::any_of(index.models(), [](const v1::ModelInfo& model) {
    return !model.ranker().attributes().empty();
  });
  if (with_attributes) columns.emplace_back("attributes");
  RowWriter rows(session.FormatOr(), columns);
  for (const v1::ModelInfo& model : index.models()) {
    std::string serves = model.version() == index.auto_version() ? "auto" : "";
    if (model.version() == index.orfp_version()) serves += serves.empty() ? "orfp" : ",orfp";
    std::vector<Cell> cells = {
        model.version(),
        CellIf(!serves.empty(), serves),
        absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(model.trained_at()),
                         absl::UTCTimeZone()),
        model.graph_revision(),
        CellIf(model.has_ranker(), WordFor(model.ranker().scorer())),
        CellIf(model.ranker().has_validation_recall(), model.ranker().validation_recall()),
        MarginCell(model.ranker().validation_recall_margin()),
        CellIf(model.ranker().has_validation_recall(), model.ranker().replayed()),
        CellIf(model.orfp().has_validation_auc(), model.orfp().validation_auc()),
        CellIf(model.has_orfp(), uint64_t{model.orfp().settings().dimension()})};
    if (with_attributes) cells.push_back(AttributesCell(model));
    rows.Add(cells);
  }
  return rows.Finish();
}

absl::Status ListModels(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto response,
                           session.client.ListModels(session.NewRequest<v1::ListModelsRequest>()));
  return PrintModels(session, response.index());
}

struct NumberArgument {
  absl::StatusOr<uint64_t> Value() const {
    uint64_t value = 0;
    if (absl::SimpleAtoi(text, &value)) return value;
    return absl::InvalidArgumentError(fmt::format("{} is not a whole number", Quoted(text)));
  }

  std::string text;
};

absl::Status ShowModel(const Session& session, const NumberArgument& argument) {
  LINKREC_ASSIGN_OR_RETURN(const uint64_t version, argument.Value());
  LINKREC_ASSIGN_OR_RETURN(const auto response,
                           session.client.ListModels(session.NewRequest<v1::ListModelsRequest>()));
  for (const v1::ModelInfo& model : response.index().models()) {
    if (model.version() != version) continue;
    Record record = ModelRecord(model);
    if (model.has_orfp())
      std::ranges::copy(FineSettings(model.orfp().settings()), std::back_inserter(record));
    std::ranges::copy(Validation(model), std::back_inserter(record));
    AddAttributes(model, record);
    return PrintRecord(session.FormatOr(), record);
  }
  return Error(Reason::kModelNotFound, "the graph has no stored model {}", version);
}

absl::Status UseModel(const Session& session, const NumberArgument& argument) {
  auto request = session.NewRequest<v1::UseModelRequest>();
  LINKREC_ASSIGN_OR_RETURN(const uint64_t version, argument.Value());
  request.set_version(version);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.UseModel(request));
  NoteIfRolledBack(session);
  return PrintModels(session, response.index());
}

// Each number has just the digits that give the same float back.
Cell VectorCell(const google::protobuf::RepeatedField<float>& values) {
  const std::string json = fmt::format("[{}]", fmt::join(values, ","));
  return CellIf(!values.empty(), Structured{json, json});
}

absl::Status ExportPositions(const Session& session, const NumberArgument& argument) {
  auto request = session.NewRequest<v1::ExportPositionsRequest>();
  if (!argument.text.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const uint64_t version, argument.Value());
    if (version == 0) return Error(Reason::kModelNotFound, "the graph has no stored model 0");
    request.set_version(version);
  }
  RowWriter rows(session.FormatOr(Format::kTsv),
                 {"node", "position", "source_vector", "target_vector", "model_version", "beta"});
  uint64_t printed = 0;
  uint64_t total = 0;
  const auto print = [&](const v1::ExportPositionsResponse& message) {
    for (const v1::NodePosition& row : message.nodes()) {
      rows.Add({row.node(), VectorCell(row.position()), VectorCell(row.source_vector()),
                VectorCell(row.target_vector()), message.model_version(), message.beta()});
    }
    LINKREC_RETURN_IF_ERROR(rows.Flush());
    printed += message.nodes_size();
    total = message.total_nodes();
    return absl::OkStatus();
  };
  const absl::Status status = ReadAhead(session.client, &Client::ExportPositions, request, print);
  return status.ok() ? rows.Finish() : WithShortfall(status, printed, total, "nodes");
}

absl::Status ListJobs(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.ListJobs({}));
  RowWriter rows(session.FormatOr(), {"job", "graph", "kind", "state", "done", "note"});
  for (const v1::Job& job : response.jobs()) {
    const std::string note = Printable(job.stage() + job.error());
    rows.Add({job.id(), job.graph(), WordFor(job.kind()), WordFor(job.state()), job.done(),
              CellIf(!note.empty(), note)});
  }
  return rows.Finish();
}

absl::StatusOr<v1::Job> Watch(const Session& session, uint64_t id) {
  v1::WatchJobRequest request;
  request.set_id(id);
  JobWatcher watcher;
  LINKREC_RETURN_IF_ERROR(session.client.WatchJob(request, watcher.Consumer()));
  return watcher.job();
}

absl::Status WatchJob(const Session& session, const NumberArgument& argument) {
  LINKREC_ASSIGN_OR_RETURN(const uint64_t id, argument.Value());
  LINKREC_ASSIGN_OR_RETURN(const v1::Job job, Watch(session, id));
  return PrintOutcome(session, job);
}

absl::Status CancelJob(const Session& session, const NumberArgument& argument) {
  v1::CancelJobRequest request;
  LINKREC_ASSIGN_OR_RETURN(const uint64_t id, argument.Value());
  request.set_id(id);
  LINKREC_RETURN_IF_ERROR(session.client.CancelJob(request).status());
  const absl::StatusOr<v1::Job> job = Watch(session, id);
  if (!absl::IsCancelled(job.status())) {
    Note(fmt::format("job {} had ended before it could be cancelled", id));
  }
  return absl::OkStatus();
}

}  // namespace

void DeclareModelCommands(CommandSpec& root) {
  CommandSpec train = root.Subcommand("train", "Train the models, and wait until they are served");
  auto& arguments = train.Runs(Train);
  train.Words("orfp", arguments.what, "Train ORFP alone, not the ranker behind auto")
      .Flag("--detach", arguments.detach, "Print the job's id and return at once")
      .OptionalChoice("--tune GOAL", arguments.tune, WordsFor<v1::Goal>(),
                      "Choose ORFP's dim, gamma, game and sampling on validation links")
      .Number("--threads N", arguments.threads, 1, 4096, "Use no more cores than this")
      .Examples({"linkrec train", "linkrec train orfp --dim 16 --game connections",
                 "linkrec train orfp --tune recall --detach"});
  arguments.orfp.Declare(train);

  CommandSpec models = root.Subcommand("models", "List the stored models, or roll back to one");
  models.Runs(ListModels).Examples({"linkrec models", "linkrec models use 3"});
  CommandSpec show = models.Subcommand("show", "Show a model's settings and validation figures");
  show.Required("VERSION", show.Runs(ShowModel).text, "The model");
  CommandSpec use =
      models.Subcommand("use", "Serve a stored model; a rollback stops automatic training");
  use.Required("VERSION", use.Runs(UseModel).text, "The model");
  CommandSpec positions =
      models.Subcommand("export", "Print each node's position in ORFP, as tsv by default");
  positions
      .Optional("VERSION", positions.Runs(ExportPositions).text,
                "A stored ORFP model, by default the served one")
      .Examples({"linkrec models export > positions.tsv", "linkrec --format json models export 3"});

  CommandSpec jobs = root.Subcommand("jobs", "List, watch or cancel background jobs");
  jobs.Runs(ListJobs).Examples({"linkrec jobs", "linkrec jobs watch 2", "linkrec jobs cancel 2"});
  CommandSpec watch = jobs.Subcommand("watch", "Wait for a job to end");
  watch.Required("JOB", watch.Runs(WatchJob).text, "The job's id");
  CommandSpec cancel = jobs.Subcommand("cancel", "Stop a job");
  cancel.Required("JOB", cancel.Runs(CancelJob).text, "The job's id");
}

}  // namespace linkrec

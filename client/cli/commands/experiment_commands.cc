#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/list_flags.h"
#include "client/cli/output/attribute_values.h"
#include "client/cli/output/findings.h"

namespace linkrec {
namespace {

constexpr char kArmKeys[] =
    "scorer, model, weight, discount, recovery-days, small-share, small-followers and new-days";

absl::Status SetArmKey(const std::string& key, const std::string& text, v1::Arm& arm) {
  if (key == "scorer") {
    arm.set_scorer(EnumFor<v1::Scorer>(text));
    if (arm.scorer() != v1::SCORER_UNSPECIFIED) return absl::OkStatus();
    return Error(Reason::kInvalidField, "scorer: {} is no scorer; see recommend --help",
                 Quoted(text));
  }
  if (key == "model" || key == "weight") {
    uint32_t number = 0;
    if (!absl::SimpleAtoi(text, &number) || number == 0)
      return Error(Reason::kInvalidField, "{}: {} is not a whole number above 0", key,
                   Quoted(text));
    if (key == "model") arm.set_model_version(number);
    if (key == "weight") arm.set_weight(number);
    return absl::OkStatus();
  }
  LINKREC_ASSIGN_OR_RETURN(const bool known, SetListSetting(key, text, *arm.mutable_settings()));
  if (known) return absl::OkStatus();
  return Error(Reason::kInvalidField, "{} is no key; the keys are {}", Quoted(key), kArmKeys);
}

// Reads NAME or NAME:KEY=VALUE,KEY=VALUE.
absl::StatusOr<v1::Arm> ArmIn(const std::string& word) {
  const std::pair<std::string, std::string> halves = absl::StrSplit(word, absl::MaxSplits(':', 1));
  if (halves.first.find('=') != std::string::npos) {
    return Error(Reason::kInvalidField, "--arm {}: a name comes first, as in new:discount=0.3",
                 Quoted(word));
  }
  v1::Arm arm;
  arm.set_name(Printable(halves.first));
  for (const auto part : absl::StrSplit(halves.second, ',', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> sides = absl::StrSplit(part, absl::MaxSplits('=', 1));
    if (const absl::Status status = SetArmKey(sides.first, sides.second, arm); !status.ok())
      return Error(Reason::kInvalidField, "--arm {}: {}", Quoted(halves.first), MessageOf(status));
  }
  return arm;
}

Record ArmForPeople(const v1::Experiment& experiment, const v1::ArmReport& arm) {
  return {{"arm", arm.arm().name()},
          {"lists", MakeupOf(arm)},
          {"users", arm.users()},
          {"follows_per_user", arm.follows_per_user()},
          {"difference", CellUnlessEmpty(DifferenceOf(arm))},
          {"in_percent", CellUnlessEmpty(RelativeDifferenceOf(experiment, arm))},
          {"finding", CellIf(arm.finding() != v1::FINDING_UNSPECIFIED, WordFor(arm.finding()))}};
}

Record ArmForScripts(const v1::Experiment& experiment, const v1::ArmReport& arm) {
  const double base = experiment.arms().empty() ? 0 : experiment.arms(0).follows_per_user();
  const auto relative = [&](bool exists, double difference) {
    return exists && base > 0 ? Cell(difference / base) : Cell();
  };
  Record settings = SettingsRecord(arm.arm().settings());
  std::erase_if(settings, [](const auto& one) { return one.second.index() == 0; });
  return {{"experiment", experiment.name()},
          {"arm", arm.arm().name()},
          {"weight", uint64_t{std::max(arm.arm().weight(), 1U)}},
          {"scorer", WordFor(arm.scorer())},
          {"model_version", CellIf(arm.model_version() > 0, arm.model_version())},
          {"settings", Structured{JsonOf(settings)}},
          {"users", arm.users()},
          {"shown", arm.outcome().shown()},
          {"followed", arm.outcome().followed()},
          {"dismissed", arm.outcome().dismissed()},
          {"follows_per_user", arm.follows_per_user()},
          {"difference", CellIf(arm.has_difference(), arm.difference())},
          {"difference_low", CellIf(arm.has_difference_low(), arm.difference_low())},
          {"difference_high", CellIf(arm.has_difference_high(), arm.difference_high())},
          {"relative", relative(arm.has_difference(), arm.difference())},
          {"relative_low", relative(arm.has_difference_low(), arm.difference_low())},
          {"relative_high", relative(arm.has_difference_high(), arm.difference_high())},
          {"finding", CellIf(arm.finding() != v1::FINDING_UNSPECIFIED, WordFor(arm.finding()))},
          {"winner", WinnerOf(experiment) == &arm}};
}

absl::Status PrintArms(Format format, const v1::Experiment& experiment) {
  const auto record_of = format == Format::kTable ? ArmForPeople : ArmForScripts;
  std::vector<Record> rows;
  for (const v1::ArmReport& arm : experiment.arms()) rows.push_back(record_of(experiment, arm));
  return PrintRecords(format, record_of(experiment, {}), rows, 3);
}

absl::Status PrintReport(Format format, const v1::Experiment& experiment) {
  LINKREC_RETURN_IF_ERROR(PrintArms(format, experiment));
  const std::string name = Quoted(experiment.name());
  const std::string start = ShownTime(experiment.started_at()).words;
  Note(experiment.has_stopped_at()
           ? fmt::format("The experiment {} ran from {} to {}.", name, start,
                         ShownTime(experiment.stopped_at()).words)
           : fmt::format("The experiment {} has run since {}.", name, start));
  for (const std::string& sentence : VerdictOf(experiment)) Note(sentence);
  if (!experiment.has_stopped_at()) Note(kLookAnyDay);
  return absl::OkStatus();
}

Record Overview(const v1::Experiment& experiment) {
  std::vector<std::string> arms;
  uint64_t users = 0;
  for (const v1::ArmReport& arm : experiment.arms()) {
    arms.push_back(arm.arm().name());
    users += arm.users();
  }
  const v1::ArmReport* winner = WinnerOf(experiment);
  return {{"experiment", experiment.name()},
          {"state", experiment.has_stopped_at() ? "stopped" : "running"},
          {"started_at", ShownTime(experiment.started_at())},
          {"stopped_at", CellIf(experiment.has_stopped_at(), ShownTime(experiment.stopped_at()))},
          {"arms", ListOf(arms)},
          {"users", users},
          {"winner", winner != nullptr ? Cell(winner->arm().name()) : Cell()},
          {"served_arm", CellUnlessEmpty(experiment.served_arm())}};
}

absl::StatusOr<v1::ListExperimentsResponse> AllExperiments(const Session& session) {
  return session.client.ListExperiments(session.NewRequest<v1::ListExperimentsRequest>());
}

absl::Status List(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto all, AllExperiments(session));
  std::vector<Record> rows;
  for (const v1::Experiment& experiment : all.experiments()) rows.push_back(Overview(experiment));
  return PrintRecords(session.FormatOr(), Overview({}), rows);
}

// Returns the experiment of that name, or the latest if the name is empty.
absl::StatusOr<v1::Experiment> Find(const Session& session, const std::string& name) {
  LINKREC_ASSIGN_OR_RETURN(const auto all, AllExperiments(session));
  if (all.experiments().empty())
    return Error(Reason::kExperimentNotFound,
                 "the graph has no experiment; see `linkrec experiments start --help`");
  if (name.empty()) return *all.experiments().rbegin();
  for (const v1::Experiment& experiment : all.experiments()) {
    if (experiment.name() == name) return experiment;
  }
  return Error(Reason::kExperimentNotFound,
               "the graph has no experiment {}; `linkrec experiments` lists them", Quoted(name));
}

struct StartArguments {
  std::string name;
  std::vector<std::string> arms;
};

absl::Status Start(const Session& session, const StartArguments& arguments) {
  if (arguments.arms.size() < 2)
    return absl::InvalidArgumentError(
        "give --arm at least twice, as in --arm control --arm new:discount=0.3");
  auto request = session.NewRequest<v1::StartExperimentRequest>();
  request.set_name(Printable(arguments.name));
  for (const std::string& word : arguments.arms) {
    LINKREC_ASSIGN_OR_RETURN(*request.add_arms(), ArmIn(word));
  }
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.StartExperiment(request));
  LINKREC_RETURN_IF_ERROR(PrintArms(session.FormatOr(), response.experiment()));
  Note(
      "the experiment counts the lists that are recorded as shown; `linkrec experiments show` has "
      "its report");
  return absl::OkStatus();
}

struct ChosenExperiment {
  std::string name;
  std::string arm;
};

absl::Status Show(const Session& session, const ChosenExperiment& chosen) {
  LINKREC_ASSIGN_OR_RETURN(const auto experiment, Find(session, chosen.name));
  return PrintReport(session.FormatOr(), experiment);
}

// Serves the arm to everyone, unless its name is empty.
absl::Status End(const Session& session, const v1::Experiment& experiment, const std::string& arm) {
  auto request = session.NewRequest<v1::StopExperimentRequest>();
  request.set_name(experiment.name());
  request.set_serve_arm(Printable(arm));
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.StopExperiment(request));
  return PrintReport(session.FormatOr(), response.experiment());
}

absl::Status Stop(const Session& session, const ChosenExperiment& chosen) {
  LINKREC_ASSIGN_OR_RETURN(const auto experiment, Find(session, chosen.name));
  return End(session, experiment, "");
}

absl::Status Serve(const Session& session, const ChosenExperiment& chosen) {
  LINKREC_ASSIGN_OR_RETURN(const auto experiment, Find(session, chosen.name));
  const v1::ArmReport* winner = WinnerOf(experiment);
  if (chosen.arm.empty() && winner == nullptr) {
    for (const std::string& sentence : VerdictOf(experiment)) Note(sentence);
    return absl::FailedPreconditionError(fmt::format(
        "{} has no winner, so nothing was changed; {}choose an arm with --arm",
        Quoted(experiment.name()), experiment.has_stopped_at() ? "" : "let it run, or "));
  }
  const std::string& served = chosen.arm.empty() ? winner->arm().name() : chosen.arm;
  LINKREC_RETURN_IF_ERROR(End(session, experiment, served));
  for (const v1::ArmReport& arm : experiment.arms()) {
    if (arm.arm().name() != served || arm.arm().model_version() == 0) continue;
    Note(fmt::format("its model is served as by `linkrec models use {}`",
                     arm.arm().model_version()));
    NoteIfRolledBack(session);
  }
  return absl::OkStatus();
}

}  // namespace

void DeclareExperimentCommands(CommandSpec& root) {
  constexpr char kStartExample[] =
      "linkrec experiments start room --arm control --arm fifth:small-share=0.2";
  constexpr char kNameHelp[] = "The experiment; by default the latest";
  CommandSpec experiments =
      root.Subcommand("experiments", "Compare models or settings on real users");
  experiments.Alias("experiment")
      .Runs(List)
      .Examples({kStartExample, "linkrec experiments show", "linkrec experiments serve"});
  experiments.Subcommand("list", "List the latest experiments").Runs(List);

  CommandSpec start = experiments.Subcommand("start", "Split the users between arms");
  auto& started = start.Runs(Start);
  start.Required("NAME", started.name, "A name that no listed experiment has")
      .Texts("--arm NAME[:KEY=VALUE,...]", started.arms,
             fmt::format("Give 2 to {}; the first is the control. The keys are {}", kMaxArms,
                         kArmKeys))
      .Examples({kStartExample,
                 "linkrec experiments start models --arm old:model=3,weight=9 --arm new:model=4"});

  CommandSpec show =
      experiments.Subcommand("show", "Show each arm's follows a user, and which is better");
  show.Optional("NAME", show.Runs(Show).name, kNameHelp)
      .Examples({"linkrec experiments show room"});

  CommandSpec stop =
      experiments.Subcommand("stop", "End the experiment, and serve none of its arms");
  stop.Optional("NAME", stop.Runs(Stop).name, kNameHelp).Examples({"linkrec experiments stop"});

  CommandSpec serve =
      experiments.Subcommand("serve", "End the experiment, and serve its winner to everyone");
  auto& served = serve.Runs(Serve);
  serve.Optional("NAME", served.name, kNameHelp)
      .Text("--arm ARM", served.arm, "Serve this arm, whether it has won or not")
      .Examples({"linkrec experiments serve", "linkrec experiments serve room --arm fifth"});
}

}  // namespace linkrec

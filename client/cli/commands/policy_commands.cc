#include "client/cli/commands/commands.h"
#include "client/cli/commands/condition_flags.h"
#include "client/cli/commands/list_flags.h"
#include "client/cli/output/attribute_values.h"
#include "client/cli/output/figures.h"
#include "client/cli/output/findings.h"

namespace linkrec {
namespace {

Structured ShownDuration(uint64_t seconds) {
  return {std::to_string(seconds), DurationInWords(seconds)};
}

Structured ShownRange(const v1::Range& range, bool of_times) {
  Record bounds;
  std::string words;
  const auto add = [&](const char* key, const char* sign, double bound) {
    const Structured shown = of_times ? ShownTime(bound) : ShownNumber(bound);
    bounds.emplace_back(key, shown);
    words += fmt::format("{}{} {}", words.empty() ? "" : " and ", sign, shown.words);
  };
  if (range.has_at_least()) add("at_least", ">=", range.at_least());
  if (range.has_above()) add("above", ">", range.above());
  if (range.has_at_most()) add("at_most", "<=", range.at_most());
  if (range.has_below()) add("below", "<", range.below());
  return {JsonOf(bounds), words};
}

// Returns the name of the condition's test, and what that compares with.
std::pair<Cell, Cell> TestOf(const v1::Condition& condition, bool of_times) {
  switch (condition.test_case()) {
    case v1::Condition::kOneOf:
      return {"one-of", ShownValues(condition.one_of(), /*as_list=*/true)};
    case v1::Condition::kNoneOf:
      return {"none-of", ShownValues(condition.none_of(), /*as_list=*/true)};
    case v1::Condition::kRange:
      return {"range", ShownRange(condition.range(), of_times)};
    case v1::Condition::kSameAsUser:
      return {"same-as-user", Cell()};
    case v1::Condition::kWithinSeconds:
      return {"within", ShownDuration(condition.within_seconds())};
    case v1::Condition::TEST_NOT_SET:
      break;
  }
  return {};
}

absl::Status ShowPolicy(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(
      const auto response,
      session.client.ListAttributes(session.NewRequest<v1::ListAttributesRequest>()));
  RowWriter rows(session.FormatOr(), {"attribute", "test", "value"});
  for (const v1::Condition& condition : response.policy()) {
    const bool of_times = std::ranges::any_of(response.attributes(), [&](const auto& info) {
      return info.name() == condition.attribute() && info.kind() == v1::ATTRIBUTE_KIND_TIME;
    });
    const auto [test, value] = TestOf(condition, of_times);
    rows.Add({condition.attribute(), test, value});
  }
  return rows.Finish();
}

absl::Status Replace(const Session& session, const ConditionFlags& flags) {
  auto request = session.NewRequest<v1::SetPolicyRequest>();
  LINKREC_RETURN_IF_ERROR(flags.AddTo(*request.mutable_conditions(), session));
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.SetPolicy(request));
  return PrintRecord(session.FormatOr(), {{"conditions", int64_t{request.conditions_size()}},
                                          {"revision", response.revision()}});
}

absl::Status SetPolicy(const Session& session, const ConditionFlags& flags) {
  if (!flags.empty()) return Replace(session, flags);
  return absl::InvalidArgumentError(
      "policy set takes --where, --same or --within; to remove the policy, run `linkrec policy "
      "clear`");
}

Record RecordOf(const v1::ListPolicy& policy) {
  Record record = {{"scorer", CellIf(policy.has_scorer(), WordFor(policy.scorer()))}};
  std::ranges::move(SettingsRecord(policy.settings()), std::back_inserter(record));
  record.emplace_back("credit-within",
                      CellIf(policy.has_credit_seconds(), ShownDuration(policy.credit_seconds())));
  return record;
}

absl::Status ShowListPolicy(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(
      const auto response,
      session.client.GetListPolicy(session.NewRequest<v1::GetListPolicyRequest>()));
  const Record set = RecordOf(response.policy());
  const Record in_force = RecordOf(response.in_force());
  RowWriter rows(session.FormatOr(), {"setting", "source", "value"});
  for (size_t i = 0; i < set.size(); ++i) {
    const auto& [name, value] = in_force[i];
    const bool learned = response.has_learned() && (name == "discount" || name == "recovery-days");
    const char* unless_set = learned ? "learned" : "default";
    rows.Add(
        {name, std::holds_alternative<std::monostate>(set[i].second) ? unless_set : "set", value});
  }
  LINKREC_RETURN_IF_ERROR(rows.Finish());
  if (response.has_learned()) {
    const v1::LearnedDiscount& learned = response.learned();
    Note(fmt::format("a discount of {:.2f} that halves in {:.3g} days was learned from {} at {}",
                     learned.discount(), learned.recovery_days(),
                     Counted(learned.follows(), "follow"), ShownTime(learned.learned_at()).words));
  }
  return absl::OkStatus();
}

// Prints the policy as it is after the change.
absl::Status ChangeListPolicy(const Session& session, const v1::ListPolicy& changes, bool reset) {
  auto request = session.NewRequest<v1::SetListPolicyRequest>();
  *request.mutable_changes() = changes;
  request.set_reset(reset);
  LINKREC_RETURN_IF_ERROR(session.client.SetListPolicy(request).status());
  return ShowListPolicy(session);
}

struct ListPolicyArguments {
  std::string scorer;
  v1::ListSettings settings;
  std::string credit;
};

absl::Status SetListPolicy(const Session& session, const ListPolicyArguments& arguments) {
  v1::ListPolicy changes;
  if (!arguments.scorer.empty()) changes.set_scorer(EnumFor<v1::Scorer>(arguments.scorer));
  if (arguments.settings.ByteSizeLong() > 0) *changes.mutable_settings() = arguments.settings;
  if (!arguments.credit.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const uint64_t seconds,
                             SecondsIn("--credit-within", arguments.credit));
    if (seconds > kImpressionSeconds)
      return Error(Reason::kInvalidField, "--credit-within: takes at most {}",
                   DurationInWords(kImpressionSeconds));
    changes.set_credit_seconds(seconds);
  }
  if (changes.ByteSizeLong() > 0) return ChangeListPolicy(session, changes, /*reset=*/false);
  return absl::InvalidArgumentError("policy lists set takes at least one setting; see its --help");
}

void DeclareListPolicy(CommandSpec& policy) {
  CommandSpec lists = policy.Subcommand("lists", "Show or set how lists are made and counted");
  lists.Runs(ShowListPolicy)
      .Examples({"linkrec policy lists", "linkrec policy lists set --small-share 0.2"});

  CommandSpec set = lists.Subcommand("set", "Change these settings, and keep the others");
  auto& changes = set.Runs(SetListPolicy);
  set.Choice("--scorer S", changes.scorer, WordsFor<v1::Scorer>(), "What auto stands for in lists");
  DeclareDiscountFlags(set, changes.settings);
  DeclareRoomFlags(set, changes.settings);
  set.Text("--credit-within T", changes.credit,
           "Credit a follow to a showing at most so many s, m, h or d before it")
      .Examples({"linkrec policy lists set --discount 0.3 --credit-within 2d"});

  lists.Subcommand("reset", "Go back to what was learned, and the defaults")
      .Runs([](const Session& session) { return ChangeListPolicy(session, {}, /*reset=*/true); });
}

}  // namespace

void DeclarePolicyCommands(CommandSpec& root) {
  CommandSpec policy = root.Subcommand(
      "policy",
      "Show or set the conditions that every suggestion must pass, and how lists are made");
  policy.Runs(ShowPolicy)
      .Examples({"linkrec policy", "linkrec policy set --same tenant", "linkrec policy lists"});

  CommandSpec set = policy.Subcommand("set", "Replace the policy with these conditions");
  set.Runs(SetPolicy).Declare(set);
  set.Examples(
      {"linkrec policy set --same tenant --where 'state!=suspended' --within last_active=90d"});

  policy.Subcommand("clear", "Remove the policy").Runs([](const Session& session) {
    return Replace(session, {});
  });
  DeclareListPolicy(policy);
}

}  // namespace linkrec

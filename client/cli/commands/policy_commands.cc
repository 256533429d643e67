#include "client/cli/commands/commands.h"
#include "client/cli/commands/condition_flags.h"
#include "client/cli/output/attribute_values.h"

namespace linkrec {
namespace {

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
      return {"within", Structured{std::to_string(condition.within_seconds()),
                                   DurationInWords(condition.within_seconds())}};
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

}  // namespace

void DeclarePolicyCommands(CommandSpec& root) {
  CommandSpec policy =
      root.Subcommand("policy", "Show or set the conditions that every suggestion must pass");
  policy.Runs(ShowPolicy).Examples({"linkrec policy", "linkrec policy set --same tenant"});

  CommandSpec set = policy.Subcommand("set", "Replace the policy with these conditions");
  set.Runs(SetPolicy).Declare(set);
  set.Examples(
      {"linkrec policy set --same tenant --where 'state!=suspended' --within last_active=90d"});

  policy.Subcommand("clear", "Remove the policy").Runs([](const Session& session) {
    return Replace(session, {});
  });
}

}  // namespace linkrec

#include "client/cli/output/findings.h"

#include <algorithm>
#include <cmath>

#include "client/cli/output/enum_words.h"
#include "client/cli/output/figures.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

std::string Lasting(uint32_t seconds) {
  if (seconds % kSecondsADay == 0) return Counted(seconds / kSecondsADay, "day");
  if (seconds % 3600 == 0) return Counted(seconds / 3600, "hour");
  return seconds % 60 == 0 ? Counted(seconds / 60, "minute") : Counted(seconds, "second");
}

std::string Were(uint64_t count) { return Grouped(count) + (count == 1 ? " was" : " were"); }

// Returns a difference in follows a user as a percentage of the first arm's figure, if that has
// one.
std::string Change(const v1::Experiment& experiment, double difference) {
  const double base = experiment.arms(0).follows_per_user();
  return base > 0 ? fmt::format("{:+.1f}%", 100 * difference / base)
                  : fmt::format("{:+.3f}", difference);
}

std::string FindingOf(const v1::Experiment& experiment, const v1::ArmReport& arm) {
  const std::string name = Quoted(arm.arm().name());
  const std::string first = Quoted(experiment.arms(0).arm().name());
  const std::string range =
      fmt::format("between {} and {}", Change(experiment, arm.difference_low()),
                  Change(experiment, arm.difference_high()));
  if (arm.finding() == v1::FINDING_BETTER || arm.finding() == v1::FINDING_WORSE) {
    return fmt::format(
        "{} is {} than {}: it changes the follows per user by {}, and very likely by {}.", name,
        WordFor(arm.finding()), first, Change(experiment, arm.difference()), range);
  }
  return fmt::format(
      "It {} too early to tell whether {} is better or worse than {}: {}.",
      experiment.has_stopped_at() ? "ended" : "is", name, first,
      arm.has_difference_low()
          ? "the change in the follows per user may be anywhere " + range
          : fmt::format("that takes at least {} users in each, and {} follows in both together",
                        kFewestUsersOfArm, kFewestFollowsOfArms));
}

}  // namespace

std::vector<std::string> SummaryOf(const v1::GetResultsResponse& results) {
  const v1::Outcome& total = results.total();
  std::string headline =
      fmt::format("Of {} shown, {} followed: {}", Counted(total.shown(), "suggestion"),
                  Were(total.followed()), RateOf(total));
  if (total.rate() > 0 && total.rate() <= 0.2)
    headline += ", or about 1 in " + Grouped(std::llround(1 / total.rate()));
  return {
      headline + ".",
      fmt::format("Allowing for chance, the follow rate is {}. Of the suggestions, {} dismissed.",
                  IntervalOf(total), Were(total.dismissed())),
      fmt::format("A follow counts if it comes within {} of the suggestion, so the latest "
                  "suggestions may yet be followed.",
                  Lasting(results.credit_seconds()))};
}

std::string RateOf(const v1::Outcome& outcome) { return Percent(outcome.rate(), 2); }

std::string IntervalOf(const v1::Outcome& outcome) {
  return Percent(outcome.rate_low(), 2) + " to " + Percent(outcome.rate_high(), 2);
}

Record SettingsRecord(const v1::ListSettings& settings) {
  return {{"discount", CellIf(settings.has_discount(), settings.discount())},
          {"recovery-days", CellIf(settings.has_recovery_days(), settings.recovery_days())},
          {"small-share", CellIf(settings.has_small_share(), settings.small_share())},
          {"small-followers",
           CellIf(settings.has_small_followers(), uint64_t{settings.small_followers()})},
          {"new-days", CellIf(settings.has_new_days(), uint64_t{settings.new_days()})}};
}

std::string MakeupOf(const v1::ArmReport& arm) {
  std::string words = WordFor(arm.scorer());
  if (arm.model_version() > 0) words += fmt::format(" {}", arm.model_version());
  for (const auto& [name, cell] : SettingsRecord(arm.arm().settings())) {
    if (const auto* real = std::get_if<double>(&cell))
      words += fmt::format(", {}={:g}", name, *real);
    if (const auto* whole = std::get_if<uint64_t>(&cell))
      words += fmt::format(", {}={}", name, *whole);
  }
  return words;
}

const v1::ArmReport* WinnerOf(const v1::Experiment& experiment) {
  const v1::ArmReport* best = nullptr;
  int worse = 0;
  for (const v1::ArmReport& arm : experiment.arms()) {
    if (arm.finding() == v1::FINDING_WORSE) ++worse;
    if (arm.finding() == v1::FINDING_BETTER &&
        (best == nullptr || arm.difference() > best->difference()))
      best = &arm;
  }
  return worse + 1 == experiment.arms_size() ? &experiment.arms(0) : best;
}

std::string DifferenceOf(const v1::ArmReport& arm) {
  if (!arm.has_difference()) return "";
  if (!arm.has_difference_low()) return fmt::format("{:+.3f}", arm.difference());
  return fmt::format("{:+.3f} ({:+.3f} to {:+.3f})", arm.difference(), arm.difference_low(),
                     arm.difference_high());
}

std::string RelativeDifferenceOf(const v1::Experiment& experiment, const v1::ArmReport& arm) {
  if (!arm.has_difference() || experiment.arms(0).follows_per_user() == 0) return "";
  if (!arm.has_difference_low()) return Change(experiment, arm.difference());
  return fmt::format("{} ({} to {})", Change(experiment, arm.difference()),
                     Change(experiment, arm.difference_low()),
                     Change(experiment, arm.difference_high()));
}

std::vector<std::string> VerdictOf(const v1::Experiment& experiment) {
  std::vector<std::string> sentences;
  for (int i = 1; i < experiment.arms_size(); ++i)
    sentences.push_back(FindingOf(experiment, experiment.arms(i)));
  if (const v1::ArmReport* winner = WinnerOf(experiment))
    sentences.push_back(fmt::format("The winner is {}.", Quoted(winner->arm().name())));
  if (!experiment.served_arm().empty())
    sentences.push_back(
        fmt::format("When it ended, {} was served to everyone.", Quoted(experiment.served_arm())));
  return sentences;
}

}  // namespace linkrec

#include "client/cli/output/verdict.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "client/cli/output/enum_words.h"
#include "client/cli/output/figures.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

// In a replay of fewer steps, a step's links are too far apart to be called the next.
constexpr uint32_t kFewestStepsForNext = 10;

// One scorer's lists for all users.
struct Result {
  v1::Scorer scorer;
  const v1::ListQuality* lists;
};

bool IsFormula(v1::Scorer scorer) {
  return scorer != v1::SCORER_AUTO && scorer != v1::SCORER_RANKER && scorer != v1::SCORER_ORFP &&
         scorer != v1::SCORER_POPULARITY;
}
bool IsAuto(v1::Scorer scorer) { return scorer == v1::SCORER_AUTO; }
bool IsPopularity(v1::Scorer scorer) { return scorer == v1::SCORER_POPULARITY; }

// Returns the result with the highest recall among the scorers that are wanted.
std::optional<Result> Best(const v1::Evaluation& evaluation, bool follow_backs,
                           bool (*is_wanted)(v1::Scorer)) {
  std::optional<Result> best;
  for (const v1::ScorerQuality& quality : evaluation.scorers()) {
    for (const v1::ListQuality& lists : quality.lists()) {
      if (is_wanted(quality.scorer()) && IsEveryone(lists) &&
          lists.no_follow_backs() != follow_backs &&
          (!best || lists.recall() > best->lists->recall()))
        best = {quality.scorer(), &lists};
    }
  }
  return best;
}

std::string WithInterval(double share, double margin) {
  return fmt::format("{:.1f}% ({:.1f} to {:.1f})", 100 * share, 100 * std::max(share - margin, 0.0),
                     100 * std::min(share + margin, 1.0));
}

std::string WithInterval(const v1::ListQuality& lists) {
  return WithInterval(lists.recall(), lists.recall_margin());
}

std::string Comparison(const v1::ListQuality& ours, const v1::ListQuality& rival) {
  const double lead = ours.recall() - rival.recall();
  if (std::abs(lead) <= rival.margin_against_auto()) return "the difference may be chance";
  return lead > 0 ? "auto is clearly better" : "auto is clearly worse";
}

std::string InPoints(double gain, double margin) {
  return fmt::format("{:+.1f} points ({:+.1f} to {:+.1f}{})", 100 * gain, 100 * (gain - margin),
                     100 * (gain + margin), std::abs(gain) <= margin ? ", so maybe chance" : "");
}

std::string GainOf(const v1::AttributeGain& gain, bool has_newcomers) {
  const bool all = gain.attribute().empty();
  const std::string name = "attribute " + Quoted(gain.attribute());
  if (!gain.learned())
    return all ? "Training found no attribute useful." : "Training did not use the " + name + ".";
  std::string sentence = all ? "All attributes together" : "The " + name;
  sentence += " changed the recall of members by " + InPoints(gain.recall(), gain.recall_margin());
  if (has_newcomers) {
    sentence += ", and the share that newcomers followed by " +
                InPoints(gain.newcomer_precision(), gain.newcomer_precision_margin());
  }
  return sentence + ".";
}

}  // namespace

std::vector<std::string> VerdictOf(const v1::Evaluation& evaluation) {
  const std::optional<Result> ours = Best(evaluation, true, IsAuto);
  if (!ours) return {};
  const char* link = "A hidden follow";
  if (evaluation.by_time())
    link = evaluation.replay_steps() >= kFewestStepsForNext ? "A user's next follow"
                                                            : "A later follow";
  std::vector<std::string> sentences = {fmt::format("{} was in the top {} of auto {} of the time.",
                                                    link, evaluation.limit(),
                                                    WithInterval(*ours->lists))};
  if (const auto formula = Best(evaluation, true, IsFormula)) {
    sentences.push_back(fmt::format("With the best formula, {}, it was {}: {}.",
                                    WordFor(formula->scorer), WithInterval(*formula->lists),
                                    Comparison(*ours->lists, *formula->lists)));
  }
  if (const auto popular = Best(evaluation, true, IsPopularity)) {
    sentences.push_back(fmt::format("With the most followed accounts it was {}: {}.",
                                    WithInterval(*popular->lists),
                                    Comparison(*ours->lists, *popular->lists)));
  }
  if (const auto strangers = Best(evaluation, false, IsAuto)) {
    sentences.push_back(fmt::format("Leaving out follow-backs, which are easy, auto had {}.",
                                    WithInterval(*strangers->lists)));
  }
  sentences.push_back(
      fmt::format("The brackets are 95% intervals, from {} lists. Only follows between accounts "
                  "that already had links count.",
                  ours->lists->users()));
  return sentences;
}

std::vector<std::string> NewcomersAndAttributesOf(const v1::Evaluation& evaluation) {
  std::vector<std::string> sentences;
  const v1::NewcomerQuality& newcomers = evaluation.newcomers();
  if (newcomers.users() > 0) {
    sentences.push_back(fmt::format(
        "Newcomers without links went on to follow {} of the top {} of auto, and {:.1f}% of the "
        "most followed accounts, in {} lists.",
        WithInterval(newcomers.precision(), newcomers.precision_margin()), evaluation.limit(),
        100 * newcomers.popular_precision(), newcomers.users()));
  }
  for (const v1::AttributeGain& gain : evaluation.attribute_gains())
    sentences.push_back(GainOf(gain, newcomers.users() > 0));
  return sentences;
}

std::string SmallAccountsOf(const v1::RoomStudy& room) {
  return fmt::format(
      "Small accounts, which have at most {}{}, got {} of the hidden follows. The figures are from "
      "{}.",
      Counted(room.small_followers(), "follower"),
      room.new_days() > 0 ? fmt::format(" or are at most {} old", Counted(room.new_days(), "day"))
                          : "",
      Percent(room.small_follows()), Counted(room.lists(), "list"));
}

std::string RecallChangeOf(const v1::RoomStudy& room, const v1::RoomTrial& trial) {
  if (trial.small_share() == 0) return "";
  return InPoints(trial.recall() - room.trials(0).recall(), trial.recall_margin());
}

std::string MethodOf(const v1::Evaluation& evaluation) {
  const char* links = evaluation.by_time() ? "the newest {} links" : "{} random links";
  std::string method =
      fmt::format(fmt::runtime(evaluation.own_links() ? "your {} test links" : links),
                  evaluation.hidden_links()) +
      " were hidden";
  if (evaluation.replay_steps() > 0) {
    method += fmt::format(", and replayed in {} step{}", evaluation.replay_steps(),
                          evaluation.replay_steps() == 1 ? "" : "s");
  }
  if (evaluation.runs() > 1) method += fmt::format(", in {} folds", evaluation.runs());
  if (evaluation.auto_scorer() != v1::SCORER_UNSPECIFIED)
    method += "; auto stood for " + WordFor(evaluation.auto_scorer());
  if (evaluation.has_candidate_recall()) {
    method += fmt::format(", whose candidates held {:.0f}% of a user's links",
                          100 * evaluation.candidate_recall());
  }
  return method;
}

bool IsEveryone(const v1::ListQuality& group) {
  return group.min_degree() == 0 && !group.has_max_degree();
}

}  // namespace linkrec

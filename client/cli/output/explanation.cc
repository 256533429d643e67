#include "client/cli/output/explanation.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "client/cli/output/attribute_values.h"
#include "client/cli/output/attribution.h"
#include "client/cli/output/figures.h"
#include "client/cli/output/reasons.h"
#include "core/base/defaults.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

using Lines = std::vector<std::string>;

// The sentences name at most this many showings.
constexpr int kMostShowings = 5;

// Returns the text as one word of a shell's command.
std::string ShellWord(const std::string& text) {
  const bool plain = std::ranges::all_of(text, [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("_.-=:@/").find(letter) != std::string_view::npos;
  });
  return plain ? text : "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'";
}

std::string UndoCommand(const std::string& graph, const std::string& rule, const Lines& arguments) {
  std::string command = "linkrec ";
  if (graph != kDefaultGraph) command += fmt::format("--graph {} ", graph);
  command += rule + " --undo";
  if (std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with('-'); }))
    command += " --";
  for (const std::string& word : arguments) command += " " + ShellWord(word);
  return command;
}

// An obstacle in words, and the commands that together take it away, if any do.
struct Told {
  std::string sentence;
  Lines undo;
};

Told TellHidden(const v1::ExplainRequest& question, const v1::Obstacle& obstacle) {
  Lines reasons(obstacle.texts().begin(), obstacle.texts().end());
  if (reasons.empty()) reasons.emplace_back();
  Told told{Quoted(question.candidate()) + " is hidden from everyone"};
  const char* joint = ", for the reason ";
  for (const std::string& reason : reasons) {
    if (!reason.empty()) told.sentence += std::exchange(joint, " and ") + Quoted(reason);
    told.undo.push_back(UndoCommand(question.list().graph(),
                                    reason.empty() ? "hide" : "hide --reason=" + ShellWord(reason),
                                    {question.candidate()}));
  }
  return told;
}

Told TellBlockedValues(const v1::ExplainRequest& question, const v1::Obstacle& obstacle) {
  Told told;
  Lines values;
  for (const std::string& value : obstacle.texts()) {
    values.push_back(Quoted(value));
    told.undo.push_back(UndoCommand(question.list().graph(), "block-value",
                                    {question.list().node(), obstacle.attribute() + "=" + value}));
  }
  told.sentence =
      fmt::format("{} has blocked accounts whose {} is {}", Quoted(question.list().node()),
                  Quoted(obstacle.attribute()), fmt::join(values, " or "));
  return told;
}

Told Tell(const v1::ExplainRequest& question, const v1::Obstacle& obstacle) {
  const std::string& user = question.list().node();
  const std::string& account = question.candidate();
  const std::string a = Quoted(user);
  const std::string b = Quoted(account);
  const auto rule = [&](const char* command, const char* verb, const std::string& rest = "") {
    return Told{fmt::format("{} {} {}{}", a, verb, b, rest),
                {UndoCommand(question.list().graph(), command, {user, account})}};
  };
  switch (obstacle.kind()) {
    case v1::OBSTACLE_KIND_UNKNOWN_ACCOUNT:
      return {"The graph has no account " + b};
    case v1::OBSTACLE_KIND_SELF:
      return {"Nobody is offered their own account"};
    case v1::OBSTACLE_KIND_FOLLOWED:
      return {fmt::format("{} already follows {}{}", a, b,
                          question.list().seeds().empty() ? "" : ", or has it as a seed")};
    case v1::OBSTACLE_KIND_HIDDEN:
      return TellHidden(question, obstacle);
    case v1::OBSTACLE_KIND_BLOCKED:
      return rule("block", "has blocked");
    case v1::OBSTACLE_KIND_BLOCKS_USER:
      return {fmt::format("{} has blocked {}", b, a),
              {UndoCommand(question.list().graph(), "block", {account, user})}};
    case v1::OBSTACLE_KIND_MUTED:
      return rule("mute", "has muted");
    case v1::OBSTACLE_KIND_DISMISSED:
      return rule("dismiss", "has dismissed",
                  obstacle.has_until() ? " until " + ShownTime(obstacle.until()).words : "");
    case v1::OBSTACLE_KIND_UNFOLLOWED:
      return rule("unfollowed", "has unfollowed");
    case v1::OBSTACLE_KIND_REQUESTED:
      return rule("requested", "has asked to follow");
    case v1::OBSTACLE_KIND_BLOCKED_VALUE:
      return TellBlockedValues(question, obstacle);
    case v1::OBSTACLE_KIND_POLICY:
      return {fmt::format("{} fails the policy's condition on {}, which `linkrec policy` shows", b,
                          Quoted(obstacle.attribute()))};
    case v1::OBSTACLE_KIND_CONDITION:
      return {
          fmt::format("{} fails this request's condition on {}", b, Quoted(obstacle.attribute()))};
    case v1::OBSTACLE_KIND_FOLLOW_BACK:
      return {fmt::format("{} follows {}, and this request has --no-follow-backs", b, a)};
    case v1::OBSTACLE_KIND_EXCLUDED:
      return {
          fmt::format("This request excludes {}{}", b,
                      question.list().page_token().empty() ? "" : ", or an earlier page had it")};
    case v1::OBSTACLE_KIND_NOT_AMONG_ONLY:
      return {fmt::format("{} is not among the accounts of --only", b)};
    default:
      return {"The server names an obstacle that this client does not know: " +
              WordFor(obstacle.kind())};
  }
}

std::string StandingInWords(const v1::ExplainRequest& question, const v1::ExplainResponse& answer) {
  const std::string a = Quoted(question.list().node());
  const std::string b = Quoted(question.candidate());
  const std::string no = fmt::format("{} would not be offered to {}", b, a);
  switch (answer.standing()) {
    case v1::STANDING_OFFERED:
      return fmt::format("{} would be offered to {}, at rank {}.", b, a, answer.rank());
    case v1::STANDING_RANKED_LOWER:
      return fmt::format(
          "{}: it is a candidate, but {}, and the list ends at {}.", no,
          answer.rank() > 0 ? fmt::format("at rank {}", answer.rank()) : "beyond rank 1,000",
          question.list().limit());
    case v1::STANDING_NO_CANDIDATE:
      return no + (answer.held_back() ? ": nothing forbids it, but it is no candidate."
                                      : ": nothing forbids it, but too little connects the two for "
                                        "it to be a candidate.");
    default:
      return no + ".";
  }
}

void AddSuggestion(const v1::Suggestion& item, Lines& lines) {
  std::string line = fmt::format("Its score is {:.6g}", item.score());
  if (item.has_probability())
    line += fmt::format(", and its probability {:.3g}", item.probability());
  lines.push_back(line + ".");
  if (item.origin() == v1::ORIGIN_POPULAR)
    lines.emplace_back("It is a candidate as one of the most followed or most active accounts.");
  if (item.origin() == v1::ORIGIN_SMALL)
    lines.emplace_back("It has a slot that is kept for new or little followed accounts.");
  if (const std::string reasons = ReasonsInWords(item); !reasons.empty())
    lines.push_back(fmt::format("The user would be told: {}.", reasons));
}

void AddShowings(const v1::ExplainResponse& answer, Lines& lines) {
  if (answer.showings().empty()) return;
  const double discount = answer.suggestion().discount();
  lines.push_back(fmt::format(
      "It was shown {}{}:", Counted(answer.showings_size(), "time"),
      discount > 0 ? fmt::format(", which costs it {} of its chance", Percent(discount)) : ""));
  for (int i = 0; i < std::min(answer.showings_size(), kMostShowings); ++i) {
    const v1::Showing& showing = answer.showings(i);
    std::string line =
        fmt::format("  {} at rank {}", ShownTime(showing.time()).words, showing.rank());
    if (!showing.screen().empty()) line += " on the screen " + Quoted(showing.screen());
    if (showing.followed()) line += ", and followed";
    if (showing.dismissed()) line += ", and dismissed";
    lines.push_back(line);
  }
  if (answer.showings_size() > kMostShowings)
    lines.push_back(fmt::format("  and {} before that",
                                Counted(answer.showings_size() - kMostShowings, "time")));
}

Lines Sentences(const v1::ExplainRequest& question, const v1::ExplainResponse& answer) {
  Lines lines = {StandingInWords(question, answer)};
  for (const v1::Obstacle& obstacle : answer.obstacles()) {
    const Told told = Tell(question, obstacle);
    lines.push_back(told.sentence + (told.undo.empty() ? "." : ". To undo that:"));
    for (const std::string& command : told.undo) lines.push_back("  " + command);
  }
  if (answer.held_back())
    lines.emplace_back("It is held back as possible spam: too few trusted accounts follow it.");
  if (answer.has_suggestion()) AddSuggestion(answer.suggestion(), lines);
  AddShowings(answer, lines);
  if (!answer.influences().empty())
    lines.emplace_back(
        "These signals count most, in log-odds against the user's average candidate:");
  for (const v1::Influence& influence : answer.influences())
    lines.push_back(fmt::format("  {:+.2f}  {}", influence.effect(), influence.signal()));
  return lines;
}

Record ListsOf(const v1::ExplainRequest& question, const v1::ExplainResponse& answer) {
  std::vector<Record> obstacles;
  for (const v1::Obstacle& obstacle : answer.obstacles()) {
    obstacles.push_back({{"kind", WordFor(obstacle.kind())},
                         {"attribute", CellUnlessEmpty(obstacle.attribute())},
                         {"texts", ListOf({obstacle.texts().begin(), obstacle.texts().end()})},
                         {"until", CellIf(obstacle.has_until(), obstacle.until())},
                         {"undo", ListOf(Tell(question, obstacle).undo)}});
  }
  std::vector<Record> showings;
  for (const v1::Showing& showing : answer.showings()) {
    showings.push_back({{"time", showing.time()},
                        {"rank", uint64_t{showing.rank()}},
                        {"screen", CellUnlessEmpty(showing.screen())},
                        {"followed", showing.followed()},
                        {"dismissed", showing.dismissed()}});
  }
  std::vector<Record> influences;
  for (const v1::Influence& influence : answer.influences())
    influences.push_back({{"signal", influence.signal()}, {"effect", influence.effect()}});
  std::vector<Record> shared;
  for (const v1::SharedValue& value : answer.suggestion().shared())
    shared.push_back({{"attribute", value.attribute()}, {"value", value.value()}});
  const auto& followers = answer.suggestion().followed_by();
  return {{"followed_by", ListOf({followers.begin(), followers.end()})},
          {"shared", ArrayOf(shared)},
          {"obstacles", ArrayOf(obstacles)},
          {"showings", ArrayOf(showings)},
          {"influences", ArrayOf(influences)}};
}

Record RecordOf(const v1::ExplainRequest& question, const v1::ExplainResponse& answer) {
  const v1::Suggestion& item = answer.suggestion();
  const bool scored = answer.has_suggestion();
  Record record = {
      {"node", question.list().node()},
      {"candidate", question.candidate()},
      {"standing", WordFor(answer.standing())},
      {"held_back", answer.held_back()},
      {"rank", CellIf(answer.rank() > 0, uint64_t{answer.rank()})},
      {"score", CellIf(scored, item.score())},
      {"probability", CellIf(item.has_probability(), item.probability())},
      {"origin", CellIf(item.origin() != v1::ORIGIN_UNSPECIFIED, WordFor(item.origin()))},
      {"times_shown", CellIf(scored, uint64_t{item.times_shown()})},
      {"discount", CellIf(scored, item.discount())},
      {"scorer", WordFor(answer.scorer())},
      {"model_version", CellIf(answer.model_version() > 0, answer.model_version())},
      {"forecast",
       CellIf(answer.forecast() != v1::FORECAST_UNSPECIFIED, WordFor(answer.forecast()))},
      {"experiment", CellUnlessEmpty(answer.experiment())},
      {"arm", CellUnlessEmpty(answer.arm())},
      {"revision", answer.revision()},
      {"follows_you", CellIf(scored, item.follows_you())},
      {"followed_by_count", CellIf(scored, uint64_t{item.followed_by_count()})}};
  std::ranges::move(ListsOf(question, answer), std::back_inserter(record));
  return record;
}

}  // namespace

absl::Status PrintExplanation(Format format, const v1::ExplainRequest& question,
                              const v1::ExplainResponse& answer) {
  if (format != Format::kTable) return PrintRecord(format, RecordOf(question, answer));
  LINKREC_RETURN_IF_ERROR(PrintLines(Sentences(question, answer)));
  if (!answer.arm().empty()) Note(ArmInWords(answer.experiment(), answer.arm()));
  Attribution by;
  by.Take(answer);
  if (answer.has_suggestion()) Note(by.InWords());
  return absl::OkStatus();
}

}  // namespace linkrec

#include "client/cli/commands/commands.h"
#include "client/cli/commands/id_arguments.h"
#include "client/cli/commands/known_attributes.h"
#include "client/cli/commands/rule_sender.h"
#include "client/cli/commands/rule_sync.h"

namespace linkrec {
namespace {

struct RuleArguments : IdArguments {
  v1::RuleKind kind = v1::RULE_KIND_UNSPECIFIED;
  std::string until;
  std::string reason;
  bool undo = false;
  SyncFlags sync;
};

// Returns pairs of a node and a value, and gives `usual` their attribute.
absl::StatusOr<HeldRows> BlockedValuesOf(const Session& session, const RuleArguments& arguments,
                                         v1::Rule& usual) {
  const bool from_file = !arguments.file.empty();
  std::pair<std::string, std::string> blocked = {arguments.options.value_name, ""};
  if (arguments.words.size() != (from_file ? 0 : 2) || blocked.first.empty() == from_file) {
    return absl::InvalidArgumentError(
        "give either a node and NAME=VALUE, or --from-file and --attribute");
  }
  if (!from_file) {
    LINKREC_ASSIGN_OR_RETURN(blocked, SplitAssignment(arguments.words[1]));
  }
  LINKREC_ASSIGN_OR_RETURN(const auto known, KnownAttributes::Of(session));
  LINKREC_RETURN_IF_ERROR(known.CheckHoldsText(blocked.first));
  usual.set_attribute(blocked.first);
  if (from_file) return arguments.Pairs();
  LINKREC_RETURN_IF_ERROR(CheckIds({arguments.words[0]}));
  v1::Values checked;
  LINKREC_RETURN_IF_ERROR(known.AddValue(blocked.first, blocked.second, checked));
  HeldRows rows;
  LINKREC_RETURN_IF_ERROR(rows.Add({arguments.words[0], blocked.second}));
  return rows;
}

absl::StatusOr<HeldRows> RowsOf(const Session& session, const RuleArguments& arguments,
                                v1::Rule& usual) {
  if (arguments.kind == v1::RULE_KIND_BLOCKED_VALUE)
    return BlockedValuesOf(session, arguments, usual);
  return IsAboutTwo(arguments.kind) ? arguments.Pairs() : arguments.Ids();
}

// Returns the scope of all rules that have the kind, the reason and the attribute of `usual`.
v1::Scope ScopeOf(const v1::Rule& usual) {
  v1::Scope scope;
  v1::RuleScope& rules = *scope.add_rules();
  rules.set_kind(usual.kind());
  if (usual.kind() == v1::RULE_KIND_HIDDEN) rules.set_reason(usual.reason());
  rules.set_attribute(usual.attribute());
  return scope;
}

// The whole file is read before anything is sent, so a bad row stores nothing.
absl::Status WriteRules(const Session& session, const RuleArguments& given) {
  RuleArguments arguments = given;
  const SyncFlags& flags = arguments.sync;
  LINKREC_RETURN_IF_ERROR(flags.Prepare(arguments.options));
  if (flags.sync && arguments.file.empty())
    return absl::InvalidArgumentError("--sync needs --from-file");
  if (flags.sync && arguments.undo)
    return absl::InvalidArgumentError("--sync and --undo exclude each other");
  v1::Rule rule;
  rule.set_kind(arguments.kind);
  if (!arguments.until.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t until, TimeOfFlag("--until", arguments.until));
    rule.set_until(until);
  }
  if (const char* fault = IdFault(arguments.reason); fault != nullptr && !arguments.reason.empty())
    return Error(Reason::kInvalidField, "--reason: {} {}", Quoted(arguments.reason), fault);
  rule.set_reason(arguments.reason);
  LINKREC_ASSIGN_OR_RETURN(HeldRows rows, RowsOf(session, arguments, rule));
  RuleSource rules(std::move(rows), !arguments.file.empty(), [&] { return rule; });
  if (flags.sync) return SyncRules(session, flags, ScopeOf(rule), std::move(rules));
  return SendRules(session, std::move(rules), arguments.undo);
}

RuleArguments& DeclareRule(CommandSpec& command, v1::RuleKind kind) {
  auto& arguments = command.Runs(WriteRules);
  arguments.kind = kind;
  command.Flag("--undo", arguments.undo, "Take the rule away");
  std::string scope = "the rules of this kind";
  if (kind == v1::RULE_KIND_HIDDEN) scope = "the nodes hidden for this --reason";
  if (kind == v1::RULE_KIND_BLOCKED_VALUE) scope = "the blocked values of this --attribute";
  arguments.sync.Declare(command, scope);
  if (IsAboutTwo(kind)) {
    command.Words("NODES", arguments.words, "A and B")
        .Text("--from-file FILE", arguments.file, "Read the pairs from an edge file; - is stdin");
  } else if (kind == v1::RULE_KIND_BLOCKED_VALUE) {
    command.Words("RULE", arguments.words, "A and NAME=VALUE")
        .Text("--from-file FILE", arguments.file, "Read pairs of a node and a value; - is stdin")
        .Text("--attribute NAME", arguments.options.value_name, "Whose values the file has");
  } else {
    arguments.Declare(command);
    return arguments;
  }
  // The time in a table of rules is usually when each was made, not when it ends.
  arguments.options.time_column = "none";
  DeclareFileFlags(command, arguments.options);
  return arguments;
}

}  // namespace

void DeclareRuleCommands(CommandSpec& root) {
  CommandSpec dismiss = root.Subcommand("dismiss", "Stop offering B to A");
  auto& dismissal = DeclareRule(dismiss, v1::RULE_KIND_DISMISSED);
  dismiss.Text("--until T", dismissal.until, "Only until this time, as Unix seconds or a date")
      .Text("--until-column C", dismissal.options.time_column, "The file's column for that")
      .Text("--time-format F", dismissal.options.time_format, "That column's format, as for import")
      .Examples(
          {"linkrec dismiss alice bob --until 2030-01-01", "linkrec dismiss alice bob --undo"});

  CommandSpec mute = root.Subcommand("mute", "Stop offering B to A, or naming B as a reason");
  DeclareRule(mute, v1::RULE_KIND_MUTED);
  mute.Examples({"linkrec mute alice bob", "linkrec mute --from-file mutes.csv"});

  CommandSpec requested =
      root.Subcommand("requested", "Stop offering B to A while A's request to follow is open");
  DeclareRule(requested, v1::RULE_KIND_REQUESTED);
  requested.Examples({"linkrec requested alice bob", "linkrec requested alice bob --undo"});

  CommandSpec block = root.Subcommand("block", "Stop offering A and B to each other");
  DeclareRule(block, v1::RULE_KIND_BLOCKED);
  block.Examples({"linkrec block alice mallory", "linkrec block --from-file blocks.csv",
                  "linkrec block --from-file blocks.csv --sync"});

  CommandSpec block_value =
      root.Subcommand("block-value", "Offer A nobody whose attribute has a certain value");
  DeclareRule(block_value, v1::RULE_KIND_BLOCKED_VALUE);
  block_value.Examples({"linkrec block-value alice domain=spam.example",
                        "linkrec block-value --from-file domain-blocks.csv --attribute domain"});

  CommandSpec hide =
      root.Subcommand("hide", "Never suggest or name a node, and keep its follows private");
  auto& hiding = DeclareRule(hide, v1::RULE_KIND_HIDDEN);
  hide.Text("--reason R", hiding.reason, "Why; a node is hidden until each reason is undone")
      .Examples({"linkrec hide alice", "linkrec hide bob --reason suspended --undo",
                 "linkrec hide --from-file private-accounts.txt"});

  CommandSpec private_follows = root.Subcommand(
      "private-follows", "Let a node's follows speak for nobody else, but still suggest it");
  DeclareRule(private_follows, v1::RULE_KIND_PRIVATE_FOLLOWS);
  private_follows.Examples({"linkrec private-follows alice"});

  CommandSpec unfollowed = root.Subcommand(
      "unfollowed", "Stop offering B to A until A follows it again, as remove does");
  DeclareRule(unfollowed, v1::RULE_KIND_UNFOLLOWED);
  unfollowed.Examples(
      {"linkrec unfollowed --from-file past-unfollows.csv", "linkrec unfollowed alice bob --undo"});
}

}  // namespace linkrec

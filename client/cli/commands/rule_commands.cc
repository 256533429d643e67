#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

// The ids that a command is given, either as words or in a file.
struct IdArguments {
  absl::StatusOr<HeldRows> Ids() const {
    if (words.empty() == file.empty())
      return absl::InvalidArgumentError("give either ids or --from-file");
    HeldRows ids;
    if (!file.empty()) LINKREC_RETURN_IF_ERROR(HoldRows(file, options, ids));
    LINKREC_RETURN_IF_ERROR(CheckIds(words));
    for (const std::string& id : words) LINKREC_RETURN_IF_ERROR(ids.Add({id}));
    return ids;
  }

  std::vector<std::string> words;
  std::string file;
  FileOptions options{.use = RowUse::kRules};
};

struct RuleArguments : IdArguments {
  v1::RuleKind kind = v1::RULE_KIND_UNSPECIFIED;
  std::string until;
  bool undo = false;
};

absl::StatusOr<HeldRows> RowsOf(const RuleArguments& arguments) {
  if (arguments.kind == v1::RULE_KIND_HIDDEN) return arguments.Ids();
  if (arguments.words.size() != (arguments.file.empty() ? 2 : 0)) {
    return absl::InvalidArgumentError("give either two ids or --from-file");
  }
  LINKREC_RETURN_IF_ERROR(CheckIds(arguments.words));
  HeldRows rows;
  LINKREC_RETURN_IF_ERROR(arguments.file.empty()
                              ? rows.Add({arguments.words[0], arguments.words[1]})
                              : HoldRows(arguments.file, arguments.options, rows));
  return rows;
}

// The whole file is read before anything is sent, so a bad row stores nothing.
absl::Status WriteRules(const Session& session, const RuleArguments& arguments) {
  v1::RuleChange usual;
  usual.set_undo(arguments.undo);
  usual.mutable_rule()->set_kind(arguments.kind);
  if (!arguments.until.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t until, TimeOfFlag("--until", arguments.until));
    usual.mutable_rule()->set_until(until);
  }
  LINKREC_ASSIGN_OR_RETURN(HeldRows rows, RowsOf(arguments));
  const uint64_t count = rows.size();
  uint64_t own = 0;
  uint64_t changed = 0;
  uint64_t with_unknown = 0;
  uint64_t with_erased = 0;
  std::string first_unknown;
  Cell revision;
  while (!rows.empty()) {
    auto request = session.NewRequest<v1::WriteRulesRequest>();
    while (!rows.empty() && request.changes_size() < static_cast<int>(kMaxBatchSize)) {
      const HeldRows::Row row = rows.Take();
      // A file's rows that name one id twice are skipped, as in an import.
      if (row.source == row.target && !arguments.file.empty()) {
        ++own;
        continue;
      }
      v1::Rule& rule = *(*request.add_changes() = usual).mutable_rule();
      rule.set_node(row.source);
      rule.set_other(row.target);
      if (row.time) rule.set_until(*row.time);
    }
    if (request.changes().empty()) break;
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.WriteRules(request));
    changed += response.changed();
    if (with_unknown == 0 && !response.unknown_nodes().empty())
      first_unknown = response.unknown_nodes(0);
    with_unknown += response.with_unknown_nodes();
    with_erased += response.with_erased_ids();
    revision = response.revision();
  }
  if (with_unknown > 0) {
    Note(fmt::format(
        "{} is no node of graph {}{}; ids are compared exactly{}", Quoted(first_unknown),
        Quoted(session.graph),
        with_unknown > 1 ? fmt::format(", and {} rules name such an id", with_unknown) : "",
        arguments.undo ? "" : ", and a rule is kept for when its id appears"));
  }
  if (own > 0) Note(fmt::format("skipped {} rows that name one id twice", own));
  const uint64_t unchanged = count - own - changed - with_erased;
  return PrintWriteResult(session,
                          {{"changed", changed}, {"unchanged", unchanged}, {"revision", revision}},
                          with_erased, "rule");
}

struct DeleteArguments : IdArguments {
  bool wait = false;
};

absl::Status DeleteNodes(const Session& session, const DeleteArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(HeldRows ids, arguments.Ids());
  const uint64_t count = ids.size();
  uint64_t deleted = 0;
  Cell revision;
  while (!ids.empty()) {
    auto request = session.NewRequest<v1::DeleteNodesRequest>();
    for (size_t i = 0; i < kMaxBatchSize && !ids.empty(); ++i) request.add_nodes(ids.Take().source);
    // A wait covers all earlier deletions too, so the files are rewritten only for the last batch.
    request.set_wait(arguments.wait && ids.empty());
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DeleteNodes(request));
    deleted += response.deleted();
    revision = response.revision();
  }
  if (deleted < count) {
    Note(fmt::format(
        "ids that the graph did not have are also kept out for {} days; if one was misspelt, undo "
        "that with `linkrec free-id`",
        kErasedIdDays));
  }
  return PrintRecord(session.FormatOr(),
                     {{"deleted", deleted}, {"unknown", count - deleted}, {"revision", revision}});
}

absl::Status FreeIds(const Session& session, const IdArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(HeldRows ids, arguments.Ids());
  const uint64_t count = ids.size();
  uint64_t freed = 0;
  Cell revision;
  while (!ids.empty()) {
    auto request = session.NewRequest<v1::FreeIdsRequest>();
    for (size_t i = 0; i < kMaxBatchSize && !ids.empty(); ++i) request.add_ids(ids.Take().source);
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.FreeIds(request));
    freed += response.freed();
    revision = response.revision();
  }
  return PrintRecord(session.FormatOr(),
                     {{"freed", freed}, {"unknown", count - freed}, {"revision", revision}});
}

struct ListArguments {
  std::string node;
  std::string kind;
};

absl::Status ListRules(const Session& session, const ListArguments& arguments) {
  if (!arguments.node.empty()) LINKREC_RETURN_IF_ERROR(CheckIds({arguments.node}));
  RowWriter rows(session.FormatOr(), {"kind", "node", "other", "until"});
  for (const std::string& kind : WordsFor<v1::RuleKind>()) {
    if (!arguments.kind.empty() && kind != arguments.kind) continue;
    auto request = session.NewRequest<v1::ListRulesRequest>();
    request.set_kind(EnumFor<v1::RuleKind>(kind));
    request.set_node(arguments.node);
    request.set_page_size(kMaxPageSize);
    do {
      LINKREC_ASSIGN_OR_RETURN(const auto page, session.client.ListRules(request));
      for (const v1::Rule& rule : page.rules()) {
        rows.Add({kind, rule.node(), CellIf(!rule.other().empty(), rule.other()),
                  CellIf(rule.has_until(), rule.until())});
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
  }
  return rows.Finish();
}

void DeclareIds(CommandSpec& command, IdArguments& arguments, const std::string& name = "NODE") {
  command.Words(name, arguments.words, "The ids")
      .Text("--from-file FILE", arguments.file, "Read them from a file, one a line; - is stdin");
  DeclareIdFileFlags(command, arguments.options);
  DeclareSelectionFlags(command, arguments.options);
}

RuleArguments& DeclareRule(CommandSpec& command, v1::RuleKind kind) {
  auto& arguments = command.Runs(WriteRules);
  arguments.kind = kind;
  command.Flag("--undo", arguments.undo, "Take the rule away");
  if (kind == v1::RULE_KIND_HIDDEN) {
    DeclareIds(command, arguments);
    return arguments;
  }
  // The time in a table of rules is usually when each was made, not when it ends.
  arguments.options.time_column = "none";
  command.Words("NODES", arguments.words, "A and B")
      .Text("--from-file FILE", arguments.file, "Read the pairs from an edge file; - is stdin");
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

  CommandSpec block = root.Subcommand("block", "Stop offering A and B to each other");
  DeclareRule(block, v1::RULE_KIND_BLOCKED);
  block.Examples({"linkrec block alice mallory", "linkrec block --from-file blocks.csv"});

  CommandSpec hide = root.Subcommand("hide", "Never suggest a node, or name it as a reason");
  DeclareRule(hide, v1::RULE_KIND_HIDDEN);
  hide.Examples({"linkrec hide alice", "linkrec hide --from-file private-accounts.txt"});

  CommandSpec unfollowed = root.Subcommand(
      "unfollowed", "Stop offering B to A until A follows it again, as remove does");
  DeclareRule(unfollowed, v1::RULE_KIND_UNFOLLOWED);
  unfollowed.Examples(
      {"linkrec unfollowed --from-file past-unfollows.csv", "linkrec unfollowed alice bob --undo"});

  CommandSpec rules = root.Subcommand("rules", "List the rules of who may be suggested");
  auto& listed = rules.Runs(ListRules);
  rules.Text("--node A", listed.node, "Only this node's")
      .Choice("--kind K", listed.kind, WordsFor<v1::RuleKind>(), "Only this kind")
      .Examples({"linkrec rules", "linkrec rules --node alice --kind blocked"});

  CommandSpec erase = root.Subcommand(
      "delete-node",
      fmt::format("Erase a node, its links and its rules, and keep its id out for {} days",
                  kErasedIdDays));
  auto& deletion = erase.Runs(DeleteNodes);
  erase.Flag(
      "--wait", deletion.wait,
      "Return only once the ids have left the server's files. Without this, the node is gone at "
      "once, and the files are cleaned in the background, within an hour by default");
  DeclareIds(erase, deletion);
  erase.Examples(
      {"linkrec delete-node alice", "linkrec delete-node --from-file closed-accounts.txt --wait"});

  CommandSpec free_id = root.Subcommand(
      "free-id", fmt::format("Let a deleted node's id be used again before {} days have passed",
                             kErasedIdDays));
  DeclareIds(free_id, free_id.Runs(FreeIds), "ID");
  free_id.Examples({"linkrec free-id alice", "linkrec free-id --from-file reopened-accounts.txt"});
}

}  // namespace linkrec

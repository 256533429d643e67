#include "client/cli/commands.h"
#include "client/cli/file_flags.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

// The ids of the command line, or else of the file.
struct IdArguments {
  absl::StatusOr<std::vector<std::string>> Ids() const {
    if (words.empty() == file.empty())
      return absl::InvalidArgumentError("give either ids or --from-file");
    if (!file.empty()) return IdsInFile(file, options);
    LINKREC_RETURN_IF_ERROR(CheckIds(words));
    return words;
  }

  std::vector<std::string> words;
  std::string file;
  FileOptions options;
};

struct RuleArguments : IdArguments {
  v1::RuleKind kind = v1::RULE_KIND_UNSPECIFIED;
  std::string until;
  bool undo = false;
};

absl::StatusOr<std::vector<v1::Rule>> RulesOf(const RuleArguments& arguments) {
  std::vector<v1::Rule> rules;
  v1::Rule rule;
  rule.set_kind(arguments.kind);
  if (arguments.kind == v1::RULE_KIND_HIDDEN) {
    LINKREC_ASSIGN_OR_RETURN(const auto ids, arguments.Ids());
    for (const std::string& id : ids) rules.emplace_back(rule).set_node(id);
    return rules;
  }
  if (!arguments.until.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t until, TimeOfFlag("--until", arguments.until));
    rule.set_until(until);
  }
  const auto add = [&](const EdgeRow& row) {
    v1::Rule& added = rules.emplace_back(rule);
    added.mutable_node()->assign(row.source);
    added.mutable_other()->assign(row.target);
    if (row.time) added.set_until(*row.time);
    return absl::OkStatus();
  };
  if (arguments.words.size() != (arguments.file.empty() ? 2 : 0)) {
    return absl::InvalidArgumentError("give either two ids or --from-file");
  }
  if (arguments.file.empty()) {
    LINKREC_RETURN_IF_ERROR(CheckIds(arguments.words));
    LINKREC_RETURN_IF_ERROR(add({arguments.words[0], arguments.words[1]}));
    return rules;
  }
  LINKREC_RETURN_IF_ERROR(ForEachRow(arguments.file, arguments.options, add));
  // As in an import.
  const size_t own = std::erase_if(rules, [](const v1::Rule& r) { return r.node() == r.other(); });
  if (own > 0) Note(fmt::format("skipped {} rows that name one id twice", own));
  return rules;
}

// The whole file is read before anything is sent, so a bad row stores nothing.
absl::Status WriteRules(const Session& session, const RuleArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(const std::vector<v1::Rule> rules, RulesOf(arguments));
  uint64_t changed = 0;
  Cell revision;
  for (size_t first = 0; first < rules.size(); first += kMaxBatchSize) {
    auto request = session.NewRequest<v1::WriteRulesRequest>();
    for (size_t i = first; i < std::min(first + kMaxBatchSize, rules.size()); ++i) {
      v1::RuleChange& change = *request.add_changes();
      *change.mutable_rule() = rules[i];
      change.set_undo(arguments.undo);
    }
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.WriteRules(request));
    changed += response.changed();
    revision = response.revision();
  }
  return PrintRecord(session.FormatOr(), {{"changed", changed},
                                          {"unchanged", uint64_t{rules.size() - changed}},
                                          {"revision", revision}});
}

absl::Status DeleteNodes(const Session& session, const IdArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(const auto ids, arguments.Ids());
  uint64_t deleted = 0;
  Cell revision;
  for (size_t first = 0; first < ids.size(); first += kMaxBatchSize) {
    auto request = session.NewRequest<v1::DeleteNodesRequest>();
    request.mutable_nodes()->Assign(ids.begin() + first,
                                    ids.begin() + std::min(first + kMaxBatchSize, ids.size()));
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DeleteNodes(request));
    deleted += response.deleted();
    revision = response.revision();
  }
  return PrintRecord(
      session.FormatOr(),
      {{"deleted", deleted}, {"unknown", uint64_t{ids.size() - deleted}}, {"revision", revision}});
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

void DeclareIds(CommandSpec& command, IdArguments& arguments) {
  command.Words("NODE", arguments.words, "The ids")
      .Text("--from-file FILE", arguments.file, "Read them from a file, one a line; - is stdin");
  DeclareIdFileFlags(command, arguments.options);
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

  CommandSpec erase =
      root.Subcommand("delete-node", "Erase a node, its links and its rules for good");
  DeclareIds(erase, erase.Runs(DeleteNodes));
  erase.Examples(
      {"linkrec delete-node alice", "linkrec delete-node --from-file closed-accounts.txt"});
}

}  // namespace linkrec

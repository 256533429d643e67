#include "client/cli/commands/rule_sender.h"

#include "client/cli/commands/commands.h"

namespace linkrec {

bool IsAboutTwo(v1::RuleKind kind) {
  return kind != v1::RULE_KIND_HIDDEN && kind != v1::RULE_KIND_PRIVATE_FOLLOWS &&
         kind != v1::RULE_KIND_BLOCKED_VALUE;
}

absl::Status RuleSender::Add(const v1::RuleChange& usual, const HeldRows::Row& row) {
  const v1::RuleKind kind = usual.rule().kind();
  if (from_file_ && IsAboutTwo(kind) && row.source == row.target) {
    ++own_;
    return absl::OkStatus();
  }
  undoes_ = usual.undo();
  v1::Rule& rule = *(*request_.add_changes() = usual).mutable_rule();
  rule.set_node(row.source);
  if (IsAboutTwo(kind)) rule.set_other(row.target);
  if (kind == v1::RULE_KIND_BLOCKED_VALUE) rule.set_value(row.target);
  if (kind == v1::RULE_KIND_HIDDEN && !row.target.empty()) rule.set_reason(row.target);
  if (row.time) rule.set_until(*row.time);
  return request_.changes_size() < static_cast<int>(kMaxBatchSize) ? absl::OkStatus() : Send();
}

absl::Status RuleSender::Send() {
  if (request_.changes().empty()) return absl::OkStatus();
  const auto response = session_.client.WriteRules(request_);
  if (!response.ok() && sent_ > 0)
    Note(fmt::format("the first {} rules were stored; the file can be loaded again", sent_));
  LINKREC_RETURN_IF_ERROR(response.status());
  sent_ += request_.changes_size();
  request_.clear_changes();
  changed_ += response->changed();
  if (with_unknown_ == 0 && !response->unknown_nodes().empty())
    first_unknown_ = response->unknown_nodes(0);
  with_unknown_ += response->with_unknown_nodes();
  with_erased_ += response->with_erased_ids();
  still_hidden_ += response->still_hidden();
  revision_ = response->revision();
  return absl::OkStatus();
}

absl::Status RuleSender::Finish() {
  LINKREC_RETURN_IF_ERROR(Send());
  if (with_unknown_ > 0) {
    Note(fmt::format(
        "{} is no node of graph {}{}; ids are compared exactly{}", Quoted(first_unknown_),
        Quoted(session_.graph),
        with_unknown_ > 1 ? fmt::format(", and {} rules name such an id", with_unknown_) : "",
        undoes_ ? "" : ", and a rule is kept for when its id appears"));
  }
  if (own_ > 0) Note(fmt::format("skipped {} rows that name one id twice", own_));
  if (still_hidden_ > 0) {
    Note(fmt::format("{} {} still hidden for another reason; see `linkrec rules --kind hidden`",
                     still_hidden_, still_hidden_ == 1 ? "node is" : "nodes are"));
  }
  return PrintWriteResult(session_,
                          {{"changed", changed_},
                           {"unchanged", sent_ - changed_ - with_erased_},
                           {"revision", revision_}},
                          with_erased_, "rule");
}

}  // namespace linkrec

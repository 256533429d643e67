#include "client/cli/commands/rule_sender.h"

#include "client/cli/commands/commands.h"

namespace linkrec {
namespace {

// Sends full writes as the rules arrive, and adds up the answers.
class RuleSender {
 public:
  RuleSender(const Session& session, bool undoes)
      : session_(session), undoes_(undoes), request_(session.NewRequest<v1::WriteRulesRequest>()) {}

  absl::Status Add(v1::Rule rule);

  // Sends the rest, and prints the result.
  absl::Status Finish();

 private:
  absl::Status Send();

  const Session& session_;
  const bool undoes_;
  v1::WriteRulesRequest request_;
  uint64_t sent_ = 0;
  uint64_t changed_ = 0;
  uint64_t with_unknown_ = 0;
  uint64_t with_erased_ = 0;
  uint64_t still_hidden_ = 0;
  std::string first_unknown_;
  Cell revision_;
};

absl::Status RuleSender::Add(v1::Rule rule) {
  v1::RuleChange& change = *request_.add_changes();
  *change.mutable_rule() = std::move(rule);
  change.set_undo(undoes_);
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

}  // namespace

absl::Status SendRules(const Session& session, RuleSource rules, bool undo) {
  RuleSender sender(session, undo);
  while (std::optional<v1::Rule> rule = rules.Next())
    LINKREC_RETURN_IF_ERROR(sender.Add(*std::move(rule)));
  return sender.Finish();
}

}  // namespace linkrec

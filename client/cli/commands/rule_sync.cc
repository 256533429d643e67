#include "client/cli/commands/rule_sync.h"

#include "core/base/limits.h"

namespace linkrec {

absl::Status SyncRules(const Session& session, const SyncFlags& flags, const v1::Scope& scope,
                       RuleSource rules) {
  bool first = true;
  return MakeEqualAndPrint(session, flags.dry_run, [&](v1::MakeEqualRequest& message) {
    if (std::exchange(first, false)) {
      *message.mutable_settings() = flags.Settings(session);
      *message.mutable_settings()->mutable_scope() = scope;
      return absl::OkStatus();
    }
    while (message.rules_size() < static_cast<int>(kMaxBatchSize) && !message.commit()) {
      std::optional<v1::Rule> rule = rules.Next();
      message.set_commit(!rule);
      if (rule) *message.add_rules() = *std::move(rule);
    }
    return absl::OkStatus();
  });
}

}  // namespace linkrec

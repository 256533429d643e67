#include "client/cli/commands/rule_source.h"

#include "client/cli/output/output.h"
#include "fmt/core.h"

namespace linkrec {

bool IsAboutTwo(v1::RuleKind kind) {
  return kind != v1::RULE_KIND_HIDDEN && kind != v1::RULE_KIND_PRIVATE_FOLLOWS &&
         kind != v1::RULE_KIND_BLOCKED_VALUE;
}

std::optional<v1::Rule> RuleSource::Next() {
  while (!rows_.empty()) {
    const HeldRows::Row row = rows_.Take();
    v1::Rule rule = usual_();
    const v1::RuleKind kind = rule.kind();
    if (from_file_ && IsAboutTwo(kind) && row.source == row.target) {
      ++skipped_;
      continue;
    }
    rule.set_node(row.source);
    if (IsAboutTwo(kind)) rule.set_other(row.target);
    if (kind == v1::RULE_KIND_BLOCKED_VALUE) rule.set_value(row.target);
    if (kind == v1::RULE_KIND_HIDDEN && !row.target.empty()) rule.set_reason(row.target);
    if (row.time) rule.set_until(*row.time);
    return rule;
  }
  if (skipped_ > 0) Note(fmt::format("skipped {} rows that name one id twice", skipped_));
  return std::nullopt;
}

}  // namespace linkrec

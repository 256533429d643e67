#include "client/cli/output/change_rows.h"

#include "client/cli/output/attribute_values.h"
#include "client/cli/output/enum_words.h"

namespace linkrec {

ChangeRows::ChangeRows(Format format)
    : rows_(format, {"change", "what", "node", "other", "attribute", "value", "time"}) {}

void ChangeRows::Add(const v1::Change& change) {
  switch (change.action_case()) {
    case v1::Change::kLink:
      return AddLink(change.link());
    case v1::Change::kRule:
      return AddRule(change.rule());
    case v1::Change::kAttributes:
      return AddAttributes(change.attributes());
    case v1::Change::kDeleteNode:
      return rows_.Add({"delete", "node", change.delete_node(), {}, {}, {}, {}});
    case v1::Change::kFreeId:
      return rows_.Add({"free", "id", change.free_id(), {}, {}, {}, {}});
    case v1::Change::kNewAccount:
    case v1::Change::ACTION_NOT_SET:
      // Only a later server knows this kind.
      return rows_.Add({"unknown", {}, {}, {}, {}, {}, {}});
  }
}

void ChangeRows::AddLink(const v1::Mutation& mutation) {
  if (mutation.has_remove()) {
    const v1::Removal& link = mutation.remove();
    return rows_.Add({"remove", "link", link.source(), link.target(), {}, {}, {}});
  }
  const v1::Link& link = mutation.add();
  const Cell time = CellIf(link.has_time(), link.time());
  rows_.Add({"add", "link", link.source(), link.target(), {}, {}, time});
}

void ChangeRows::AddRule(const v1::RuleChange& change) {
  const v1::Rule& rule = change.rule();
  rows_.Add({change.undo() ? "remove" : "add", WordFor(rule.kind()), rule.node(),
             CellUnlessEmpty(rule.other()), CellUnlessEmpty(rule.attribute()),
             CellUnlessEmpty(rule.kind() == v1::RULE_KIND_HIDDEN ? rule.reason() : rule.value()),
             CellIf(rule.has_until(), rule.until())});
}

void ChangeRows::AddAttributes(const v1::NodeAttributes& node) {
  for (const v1::Attribute& attribute : node.attributes()) {
    const bool is_set = attribute.values().ByteSizeLong() > 0;
    const Cell values = is_set ? ShownValues(attribute.values(), /*as_list=*/false) : Cell();
    rows_.Add(
        {is_set ? "set" : "unset", "attribute", node.node(), {}, attribute.name(), values, {}});
  }
}

}  // namespace linkrec

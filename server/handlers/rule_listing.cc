#include "server/handlers/rule_listing.h"

#include <string>
#include <tuple>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "server/handlers/call.h"
#include "server/handlers/page_token.h"

namespace linkrec {
namespace {

// What tells a rule from the node's others of its kind. They are listed in this order.
struct RuleKey {
  NodeId other = 0;
  std::string attribute;
  std::string text;
};

using RuleVisitor = absl::FunctionRef<bool(const RuleKey&, Time until)>;

// Both of these visit a node's rules of one kind, from `first` on, while `visit` returns true. They
// return whether they reached the end.

bool ForEachPairRule(const PairRules& rules, NodeId node, const RuleKey& first, bool from_both_ends,
                     RuleVisitor visit) {
  const auto visit_pair = [&](NodeId other, Time until) { return visit({other}, until); };
  // Such a rule is stored at the end with the lower number, so the two lists follow each other in
  // order.
  if (from_both_ends && !rules.To(node).ForEachFrom(first.other, visit_pair)) return false;
  return rules.From(node).ForEachFrom(first.other, visit_pair);
}

bool ForEachRuleOfOne(const Graph& graph, RuleKind kind, NodeId node, const RuleKey& first,
                      RuleVisitor visit) {
  const auto visit_texts = [&](const std::string& attribute,
                               const std::vector<std::string>& texts) {
    return std::ranges::all_of(texts, [&](const std::string& text) {
      return std::tie(attribute, text) < std::tie(first.attribute, first.text) ||
             visit({0, attribute, text}, kNoTime);
    });
  };
  if (kind == RuleKind::kHidden) return visit_texts("", graph.ReasonsForHiding(node));
  if (kind == RuleKind::kPrivateFollows)
    return (graph.names().Flags(node) & NameTable::kPrivateFollows) == 0 || visit({}, kNoTime);
  if (!graph.attributes().HasBlockedValues(node)) return true;
  return std::ranges::all_of(graph.attributes().All(), [&](const Attribute* attribute) {
    return visit_texts(attribute->name, attribute->blocked.TextsOf(node));
  });
}

std::string PositionOf(NodeId node, const RuleKey& key) {
  std::string position;
  PutVarint(position, node);
  PutVarint(position, key.other);
  PutString(position, key.attribute);
  PutString(position, key.text);
  return position;
}

}  // namespace

absl::Status ListRulePage(const View& view, RuleKind kind, int page_size,
                          const v1::ListRulesRequest& request, v1::ListRulesResponse& response) {
  const Graph& graph = *view.graph;
  const std::string listing =
      fmt::format("rules {} {}", v1::RuleKind_Name(request.kind()), request.node());
  LINKREC_ASSIGN_OR_RETURN(const std::string position,
                           ReadPageToken(view.key, listing, request.page_token()));
  ByteReader reader(position);
  NodeId node = reader.Varint();
  RuleKey first{static_cast<NodeId>(reader.Varint()), std::string(reader.String()),
                std::string(reader.String())};
  const bool everyone = request.node().empty();
  if (!everyone) node = graph.Find(request.node());

  const Time now = Now();
  const auto add_to_page = [&](const RuleKey& key, Time until) {
    if (HasEnded(until, now)) return true;
    if (response.rules_size() == page_size) {
      response.set_next_page_token(MakePageToken(view.key, listing, PositionOf(node, key)));
      return false;
    }
    v1::Rule& rule = *response.add_rules();
    rule.set_kind(request.kind());
    rule.mutable_node()->assign(graph.Name(node));
    if (IsPairRule(kind)) rule.mutable_other()->assign(graph.Name(key.other));
    if (until != kNoTime) rule.set_until(until);
    rule.set_attribute(key.attribute);
    kind == RuleKind::kHidden ? rule.set_reason(key.text) : rule.set_value(key.text);
    return true;
  };
  const bool from_both_ends = !everyone && kind == RuleKind::kUnfollowed && graph.undirected();
  for (; node < graph.node_count(); ++node, first = {}) {
    const bool reached_end =
        IsPairRule(kind)
            ? ForEachPairRule(graph.rules(kind), node, first, from_both_ends, add_to_page)
            : ForEachRuleOfOne(graph, kind, node, first, add_to_page);
    if (!reached_end || !everyone) break;
  }
  return absl::OkStatus();
}

}  // namespace linkrec

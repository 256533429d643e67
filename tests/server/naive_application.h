// The naive twin of a whole graph: its links, rules, attributes and policy, and who may be
// suggested.

#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "tests/support/naive_attributes.h"
#include "tests/support/naive_graph.h"

namespace linkrec {

struct NaiveApplication {
  using Names = NaiveGraph::Names;
  // The last part is the other node, the reason for hiding, or the tenant that is blocked.
  using Rule = std::tuple<RuleKind, std::string, std::string>;

  void Apply(const NamedEdit& edit) {
    graph.Apply({edit});
    if (edit.time == LinkEdit::kRemoval) return;
    rules.erase({RuleKind::kRequested, edit.source, edit.target});
    if (graph.undirected) rules.erase({RuleKind::kRequested, edit.target, edit.source});
  }

  void Apply(const Rule& rule, bool undo) {
    const auto& [kind, node, other] = rule;
    if (undo) rules.erase(rule);
    if (!undo && !(kind == RuleKind::kRequested && graph.Out(node).contains(other)))
      rules.insert(rule);
  }

  void Delete(const std::string& gone) {
    for (const auto& [link, time] : std::map(graph.links)) {
      if (link.first == gone || link.second == gone)
        graph.Apply({{link.first, link.second, LinkEdit::kRemoval}});
    }
    std::erase_if(rules, [&](const Rule& rule) {
      return std::get<1>(rule) == gone || std::get<2>(rule) == gone;
    });
    graph.nodes.erase(gone);
    attributes.nodes.erase(gone);
  }

  void Merge(const std::string& old, const std::string& heir) {
    const auto renamed = [&](const std::string& name) { return name == old ? heir : name; };
    graph.nodes.insert(heir);
    for (const auto& [link, time] : std::map(graph.links)) {
      const NamedEdit moved{renamed(link.first), renamed(link.second)};
      if ((link.first == old || link.second == old) && moved.source != moved.target &&
          !HasBlock(moved.source, moved.target))
        Apply(moved);
    }
    for (const auto& [kind, node, other] : std::set(rules)) {
      if (renamed(node) != renamed(other)) Apply({kind, renamed(node), renamed(other)}, false);
    }
    for (const AttributeValues& values : attributes.Of(old)) {
      if (attributes.Of(heir, values.attribute).empty()) attributes.Set(heir, values);
    }
    Delete(old);
  }

  bool HasAny(RuleKind kind, const std::string& node) const {
    const auto next = rules.lower_bound({kind, node, ""});
    return next != rules.end() && std::get<0>(*next) == kind && std::get<1>(*next) == node;
  }
  bool HasBlock(const std::string& a, const std::string& b) const {
    return rules.contains({RuleKind::kBlocked, a, b}) || rules.contains({RuleKind::kBlocked, b, a});
  }
  bool KeepsFollowsPrivate(const std::string& node) const {
    return HasAny(RuleKind::kHidden, node) || HasAny(RuleKind::kPrivateFollows, node);
  }

  // In conditions, the user's values are those of `compared`.
  bool PassesAll(const std::string& node, const std::vector<Condition>& conditions,
                 const std::string& compared) const {
    return std::ranges::all_of(conditions, [&](const Condition& condition) {
      return attributes.Passes(node, condition, compared, now);
    });
  }

  bool MayName(const std::string& user, const std::string& node,
               const std::string& compared) const {
    const auto is_blocked = [&](const std::string& tenant) {
      return rules.contains({RuleKind::kBlockedValue, user, tenant});
    };
    return !HasAny(RuleKind::kHidden, node) && !HasBlock(user, node) &&
           !rules.contains({RuleKind::kMuted, user, node}) &&
           std::ranges::none_of(attributes.Of(node, "tenant").texts, is_blocked) &&
           PassesAll(node, policy, compared);
  }

  Names Allowed(const std::string& user, const std::vector<Condition>& where,
                const std::string& compared) const {
    Names allowed = graph.nodes;
    std::erase_if(allowed, [&](const std::string& node) {
      return node == user || graph.Out(user).contains(node) ||
             rules.contains({RuleKind::kDismissed, user, node}) ||
             rules.contains({RuleKind::kRequested, user, node}) || !MayName(user, node, compared) ||
             !PassesAll(node, where, compared);
    });
    return allowed;
  }

  NaiveGraph graph;
  Time now = 0;
  NaiveAttributes attributes;
  std::set<Rule> rules;
  std::vector<Condition> policy;
};

}  // namespace linkrec

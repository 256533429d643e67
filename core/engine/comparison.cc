#include "core/engine/comparison.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/error.h"
#include "core/base/sort_distinct.h"
#include "core/base/text.h"
#include "core/engine/id_hash.h"

namespace linkrec {
namespace {

using Counts = Difference::Counts;

auto KeyOf(const RuleEdit& rule) {
  return std::tie(rule.node, rule.other, rule.attribute, rule.text);
}

// Returns the graph's rules within the scope, without the dismissals that have ended.
std::vector<RuleEdit> RulesOf(const Graph& graph, const RuleScope& scope, Time now) {
  std::vector<RuleEdit> rules;
  const std::vector<const Attribute*> attributes = graph.attributes().All();
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const auto add = [&](RuleEdit rule) {
      rule.kind = scope.kind;
      rule.node = graph.Name(node);
      if (scope.Has(rule) && !HasEnded(rule.until, now)) rules.push_back(std::move(rule));
      return true;
    };
    if (IsPairRule(scope.kind)) {
      graph.rules(scope.kind).From(node).ForEachFrom(0, [&](NodeId other, Time until) {
        return add({.other = std::string(graph.Name(other)), .until = until});
      });
    } else if (scope.kind == RuleKind::kHidden) {
      for (const std::string& reason : graph.ReasonsForHiding(node)) add({.text = reason});
    } else if (scope.kind == RuleKind::kPrivateFollows) {
      if ((graph.names().Flags(node) & NameTable::kPrivateFollows) != 0) add({});
    } else {
      for (const Attribute* attribute : attributes) {
        for (const std::string& text : attribute->blocked.TextsOf(node))
          add({.text = text, .attribute = attribute->name});
      }
    }
  }
  return rules;
}

bool IsNamedByRule(const Graph& graph, NodeId node) {
  const auto has = [&](RuleKind kind) {
    return !graph.rules(kind).From(node).empty() || !graph.rules(kind).To(node).empty();
  };
  return graph.HasPrivateFollows(node) || graph.attributes().HasBlockedValues(node) ||
         std::ranges::any_of(kPairRules, has);
}

class Comparison {
 public:
  Comparison(const CatalogEntry& entry, Wanted wanted, const RecentWrites& recent, Time now)
      : entry_(entry),
        graph_(*entry.graph),
        wanted_(std::move(wanted)),
        recent_(recent),
        now_(now) {}

  absl::StatusOr<Difference> Run() && {
    LINKREC_RETURN_IF_ERROR(CompareAttributes());
    DropGrantedRequests();
    for (const RuleScope& scope : wanted_.scope.rules)
      CompareRules(scope, result_.of_rules.emplace_back());
    if (wanted_.scope.links) CompareLinks(result_.of_links);
    if (wanted_.scope.accounts) CompareAccounts(result_.of_accounts);
    return std::move(result_);
  }

 private:
  bool IsGone(std::string_view id) const {
    return wanted_.scope.accounts ? wanted_.accounts.Find(id) == kNoNode
                                  : IsErased(entry_, id, now_);
  }

  // Returns the wanted links that name no deleted id, sorted, in the graph's numbers. Ids that it
  // lacks get numbers beyond those. In the place of its time, each has its index in the batch.
  std::vector<LinkEdit> SortedLinks(Counts& counts) const {
    const Batch& links = wanted_.links;
    std::vector<NodeId> numbers(links.names.size(), kNoNode);
    size_t number_count = graph_.node_count();
    for (NodeId local = 0; local < numbers.size(); ++local) {
      if (IsGone(links.names.Name(local))) continue;
      numbers[local] = graph_.Find(links.names.Name(local));
      if (numbers[local] == kNoNode) numbers[local] = number_count++;
    }
    std::vector<LinkEdit> sorted;
    sorted.reserve(links.edits.size());
    for (size_t i = 0; i < links.edits.size(); ++i) {
      LinkEdit link{numbers[links.edits[i].source], numbers[links.edits[i].target]};
      link.time = i;
      if (graph_.undirected() && link.source > link.target) std::swap(link.source, link.target);
      if (link.source != kNoNode && link.target != kNoNode) sorted.push_back(link);
    }
    counts.skipped = links.edits.size() - sorted.size();
    ReduceByLink(sorted, number_count,
                 [](std::span<const LinkEdit> repeats) { return std::optional(repeats[0].time); });
    return sorted;
  }

  // Returns which of the wanted links the graph lacks, and appends those that it has too many.
  std::vector<bool> FindMissingLinks(std::vector<NodePair>& surplus, Counts& counts) const {
    const std::vector<LinkEdit> sorted = SortedLinks(counts);
    std::vector<bool> is_missing(wanted_.links.edits.size());
    auto next = sorted.begin();
    graph_.ForEachLink([&](NodeId source, NodeId target, Time /*time*/) {
      const NodePair link{source, target};
      for (; next != sorted.end() && NodePair{next->source, next->target} < link; ++next)
        is_missing[next->time] = true;
      if (next != sorted.end() && NodePair{next->source, next->target} == link) {
        ++next;
      } else {
        surplus.push_back(link);
      }
      return true;
    });
    for (; next != sorted.end(); ++next) is_missing[next->time] = true;
    return is_missing;
  }

  // The additions keep their order, so that new nodes get the numbers that an import would give.
  void CompareLinks(Counts& counts) {
    counts.had = graph_.link_count();
    std::vector<NodePair> surplus;
    const std::vector<bool> is_missing = FindMissingLinks(surplus, counts);
    const NameTable& names = wanted_.links.names;
    Batch& edits = result_.links;
    edits.edits = std::move(wanted_.links.edits);
    std::vector<NodeId> numbers(names.size(), kNoNode);
    const auto number = [&](NodeId old) {
      if (numbers[old] == kNoNode) numbers[old] = edits.names.Intern(names.Name(old));
      return numbers[old];
    };
    for (size_t i = 0; i < is_missing.size(); ++i) {
      if (!is_missing[i]) continue;
      const LinkEdit link = edits.edits[i];
      if (recent_.ForbidLink(names.Name(link.source), names.Name(link.target), /*removes=*/false)) {
        ++counts.kept;
      } else {
        edits.edits[counts.added++] = {number(link.source), number(link.target), link.time};
      }
    }
    edits.edits.resize(counts.added);
    for (const auto [source, target] : surplus) {
      if (recent_.ForbidLink(graph_.Name(source), graph_.Name(target), /*removes=*/true)) {
        ++counts.kept;
      } else {
        ++counts.removed;
        edits.Remove(graph_.Name(source), graph_.Name(target), wanted_.may_suggest_again);
      }
    }
  }

  // A graph holds no request beside its link, so that is no difference.
  void DropGrantedRequests() {
    const NameTable& names = wanted_.scope.links ? wanted_.links.names : graph_.names();
    const auto ordered = [&](NodeId source, NodeId target) {
      return graph_.undirected() && source > target ? NodePair{target, source}
                                                    : NodePair{source, target};
    };
    const auto pair_of = [&](const RuleEdit& rule) {
      return ordered(names.Find(rule.node), names.Find(rule.other));
    };
    std::vector<NodePair> requested;
    for (const RuleEdit& rule : wanted_.rules) {
      if (rule.kind == RuleKind::kRequested) requested.push_back(pair_of(rule));
    }
    if (requested.empty()) return;
    SortDistinct(requested);
    std::set<NodePair> granted;
    for (const LinkEdit& link : wanted_.links.edits) {
      const NodePair pair = ordered(link.source, link.target);
      if (std::ranges::binary_search(requested, pair)) granted.insert(pair);
    }
    std::erase_if(wanted_.rules, [&](const RuleEdit& rule) {
      if (rule.kind != RuleKind::kRequested) return false;
      const NodePair pair = pair_of(rule);
      return wanted_.scope.links
                 ? granted.contains(pair)
                 : pair.source != kNoNode && graph_.HasLink(pair.source, pair.target);
    });
  }

  // Of rules that are the same but for their end, the last stays.
  void SortRules(std::vector<RuleEdit>& rules) const {
    for (RuleEdit& rule : rules) {
      if (graph_.undirected() && rule.kind == RuleKind::kUnfollowed && rule.other < rule.node)
        std::swap(rule.node, rule.other);
    }
    std::ranges::reverse(rules);
    std::ranges::stable_sort(rules, {}, KeyOf);
    rules.erase(std::ranges::unique(rules, {}, KeyOf).begin(), rules.end());
  }

  void CompareRules(const RuleScope& scope, Counts& counts) {
    const auto own = std::ranges::stable_partition(
        wanted_.rules, [&](const RuleEdit& rule) { return !scope.Has(rule); });
    std::vector<RuleEdit> wanted(std::move_iterator(own.begin()), std::move_iterator(own.end()));
    wanted_.rules.erase(own.begin(), own.end());
    SortRules(wanted);
    std::erase_if(wanted, [&](const RuleEdit& rule) { return HasEnded(rule.until, now_); });
    counts.skipped = std::erase_if(wanted, [&](const RuleEdit& rule) {
      return IsGone(rule.node) || (IsPairRule(rule.kind) && IsGone(rule.other));
    });
    std::vector<RuleEdit> held = RulesOf(graph_, scope, now_);
    SortRules(held);
    counts.had = held.size();

    const auto write = [&](RuleEdit rule, uint64_t& count) {
      const bool stays = recent_.ForbidRule(rule);
      ++(stays ? counts.kept : count);
      if (!stays) result_.rules.push_back(std::move(rule));
    };
    // The undoings come first, so that they make room below a node's limits.
    for (RuleEdit rule : held) {
      rule.undo = true;
      if (!std::ranges::binary_search(wanted, KeyOf(rule), {}, KeyOf))
        write(std::move(rule), counts.removed);
    }
    for (RuleEdit& rule : wanted) {
      const auto same = std::ranges::equal_range(held, KeyOf(rule), {}, KeyOf);
      if (same.empty() || same[0].until != rule.until)
        write(std::move(rule), same.empty() ? counts.added : counts.changed);
    }
  }

  void WriteValues(std::string_view node, AttributeValues values, Counts& counts, uint64_t& count) {
    if (recent_.ForbidValues(node, values.attribute, values.empty())) {
      ++counts.kept;
      return;
    }
    ++count;
    std::vector<AttributeEdit>& edits = result_.attributes;
    if (edits.empty() || edits.back().node != node) edits.push_back({std::string(node)});
    edits.back().attributes.push_back(std::move(values));
  }

  absl::Status CompareValues(const std::string& node, AttributeValues values, Counts& counts) {
    const Attribute* attribute = graph_.attributes().Find(values.attribute);
    if (attribute != nullptr)
      LINKREC_RETURN_IF_ERROR(
          CheckKind("attributes", attribute->name, attribute->kind, values.kind));
    const AttributeValues held =
        attribute == nullptr ? AttributeValues() : attribute->Of(graph_.Find(node));
    SortDistinct(values.texts);
    if (values != held)
      WriteValues(node, std::move(values), counts, held.empty() ? counts.added : counts.changed);
    return absl::OkStatus();
  }

  absl::Status CompareAttributes() {
    const std::vector<AttributeDefinition>& scope = wanted_.scope.attributes;
    result_.of_attributes.resize(scope.size());
    // For each of these nodes, there is a bit for each attribute that it is to have.
    NameTable nodes;
    std::vector<std::bitset<kMaxAttributes>> given;
    for (AttributeEdit& edit : wanted_.attributes) {
      const bool is_gone = IsGone(edit.node);
      const NodeId local = nodes.Intern(edit.node);
      given.resize(nodes.size());
      for (AttributeValues& values : edit.attributes) {
        const size_t index =
            std::ranges::find(scope, values.attribute, &AttributeDefinition::name) - scope.begin();
        if (values.empty()) continue;
        if (is_gone) {
          ++result_.of_attributes[index].skipped;
          continue;
        }
        if (given[local][index]) {
          return Error(Reason::kInvalidField, "attributes: {} of {} is given twice",
                       Quoted(values.attribute), Quoted(edit.node));
        }
        given[local].set(index);
        LINKREC_RETURN_IF_ERROR(
            CompareValues(edit.node, std::move(values), result_.of_attributes[index]));
      }
    }
    for (size_t index = 0; index < scope.size(); ++index) {
      LINKREC_RETURN_IF_ERROR(UnsetOthers(scope[index], result_.of_attributes[index], [&](auto id) {
        const NodeId local = nodes.Find(id);
        return local != kNoNode && given[local][index];
      }));
    }
    return absl::OkStatus();
  }

  absl::Status UnsetOthers(const AttributeDefinition& definition, Counts& counts,
                           absl::FunctionRef<bool(std::string_view)> is_given) {
    const Attribute* attribute = graph_.attributes().Find(definition.name);
    if (attribute == nullptr) {
      if (definition.kind && !recent_.ForbidValues("", definition.name, /*unsets=*/false))
        result_.definitions.push_back(definition);
      return absl::OkStatus();
    }
    LINKREC_RETURN_IF_ERROR(CheckKind("scope.attributes", attribute->name, attribute->kind,
                                      definition.kind.value_or(attribute->kind)));
    counts.had = attribute->node_count();
    for (NodeId node = 0; node < graph_.node_count(); ++node) {
      const bool has = attribute->texts.Count(node) > 0 || attribute->numbers.Of(node);
      if (has && !is_given(graph_.Name(node)))
        WriteValues(graph_.Name(node), {attribute->name}, counts, counts.removed);
    }
    return absl::OkStatus();
  }

  // An id that has only been shown lists may be a visitor's, who has no account.
  void CompareAccounts(Counts& counts) {
    for (NodeId node = 0; node < graph_.node_count(); ++node) {
      if (!graph_.IsMember(node) && !IsNamedByRule(graph_, node)) continue;
      ++counts.had;
      const std::string_view id = graph_.Name(node);
      if (!IsGone(id)) continue;
      const bool stays = recent_.ForbidDeletion(id);
      ++(stays ? counts.kept : counts.removed);
      if (!stays) result_.deleted.emplace_back(id);
    }
    for (NodeId account = 0; account < wanted_.accounts.size(); ++account) {
      const std::string_view id = wanted_.accounts.Name(account);
      if (IsErased(entry_, id, now_)) result_.freed.emplace_back(id);
    }
    counts.added = result_.freed.size();
  }

  const CatalogEntry& entry_;
  const Graph& graph_;
  Wanted wanted_;
  const RecentWrites& recent_;
  const Time now_;
  Difference result_;
};

}  // namespace

bool RuleScope::Has(const RuleEdit& rule) const {
  return rule.kind == kind && (!reason || *reason == rule.text) &&
         (attribute.empty() || attribute == rule.attribute);
}

bool RuleScope::Overlaps(const RuleScope& other) const {
  return kind == other.kind && (!reason || !other.reason || reason == other.reason) &&
         (attribute.empty() || other.attribute.empty() || attribute == other.attribute);
}

absl::StatusOr<Difference> Compare(const CatalogEntry& entry, Wanted wanted,
                                   const RecentWrites& recent, Time now) {
  return Comparison(entry, std::move(wanted), recent, now).Run();
}

}  // namespace linkrec

#include "core/recommend/reasons.h"

#include <algorithm>
#include <tuple>

namespace linkrec {
namespace {

std::vector<SharedValue> SharedValues(const Attributes& attributes, NodeId source,
                                      NodeId candidate) {
  std::vector<std::tuple<size_t, std::string_view, std::string_view>> shared;
  for (size_t slot = 0; slot < attributes.slot_count(); ++slot) {
    const Attribute* attribute = attributes.At(slot);
    if (attribute == nullptr || !attribute->is_public) continue;
    const TextSets& texts = attribute->texts;
    const std::vector<TextId> own = texts.IdsOf(source);
    texts.ForEach(candidate, [&](TextId id) {
      if (std::ranges::binary_search(own, id))
        shared.emplace_back(texts.Holders(id).size(), attribute->name, texts.Text(id));
    });
  }
  std::ranges::sort(shared);
  shared.resize(std::min(shared.size(), Reasons::kMostNamed));
  std::vector<SharedValue> rarest;
  rarest.reserve(shared.size());
  for (const auto& [holders, name, text] : shared)
    rarest.push_back({std::string(name), std::string(text)});
  return rarest;
}

}  // namespace

Reasons ReasonsFor(const Graph& graph, const CandidateFilter& filter, NodeId source,
                   NodeId candidate, const WorkBudget& budget) {
  if (source == kNoNode) return {};
  Reasons reasons{.follows_source = graph.In(source).Contains(candidate),
                  .shared = SharedValues(graph.attributes(), source, candidate)};
  auto& named = reasons.followed_by;
  const auto count = [&](NodeId middle) {
    if (!filter.MeetsStandingConditions(middle)) return;
    ++reasons.followed_by_count;
    if (named.size() == Reasons::kMostNamed && !graph.MoreFollowed(middle, named.back())) return;
    if (!filter.MayName(middle)) return;
    if (named.size() == Reasons::kMostNamed) named.pop_back();
    named.insert(std::ranges::find_if(
                     named, [&](NodeId other) { return graph.MoreFollowed(middle, other); }),
                 middle);
  };
  reasons.cut = !graph.Out(source).ForEachCommon(graph.In(candidate), count, budget.middles);
  return reasons;
}

}  // namespace linkrec

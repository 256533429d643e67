#include "core/storage/graph_loader.h"

#include <utility>

#include "core/storage/feedback_records.h"

namespace linkrec {

bool GraphLoader::ListsLoader::AddRun(ByteReader key, std::string_view value, size_t node_count) {
  const auto source = key.BigEndian<NodeId>();
  const auto first = key.BigEndian<NodeId>();
  if (!key.complete() || source >= node_count) return false;
  if (source != source_) {
    FinishList();
    source_ = source;
  } else if (first <= nodes_.back()) {
    return false;
  }
  if (!records::DecodeRun(first, value, nodes_, times_) || nodes_.back() >= node_count)
    return false;
  runs_.push_back(NeighborList::Of(nodes_, times_));
  return true;
}

void GraphLoader::ListsLoader::FinishList() {
  if (runs_.empty()) return;
  lists_.Grow(source_ + 1);
  lists_.Edit(source_) = NeighborList::Join(runs_);
  runs_.clear();
}

NeighborLists GraphLoader::ListsLoader::Finish(size_t node_count) && {
  FinishList();
  lists_.Grow(node_count);
  return std::move(lists_);
}

GraphLoader::GraphLoader(records::About about) : about_(std::move(about)) {
  parts_.names.Reserve(about_.nodes);
}

bool GraphLoader::Add(ByteReader key, std::string_view value) {
  const auto record = key.BigEndian<uint8_t>();
  if (record == records::kRun) return links_.AddRun(key, value, about_.nodes);
  if (record == records::kRuleRun) {
    const size_t index = key.BigEndian<uint8_t>() - 1;
    return index < rules_.size() && rules_[index].AddRun(key, value, about_.nodes);
  }
  if (records::IsFeedbackTag(record))
    return records::LoadFeedbackRecord(record, key, value, about_.nodes, feedback_);
  const auto page = key.BigEndian<uint32_t>();
  if (!key.complete()) return false;
  if (record != records::kNames) return records::LoadPage(record, page, value, parts_);
  return page * NameTable::kPageSize == parts_.names.size() &&
         records::DecodeNames(value, parts_.names, free_numbers_);
}

std::optional<CatalogEntry> GraphLoader::Finish(GraphKey key) && {
  if (parts_.names.size() != about_.nodes) return std::nullopt;
  parts_.names.Free(free_numbers_);
  parts_.names.RestoreReuseCount(about_.reuses);
  Graph::AllRules rules;
  for (size_t i = 0; i < rules.size(); ++i) {
    rules[i] = PairRules(std::move(rules_[i]).Finish(about_.nodes));
    if (rules[i].size() != about_.rules[i]) return std::nullopt;
  }
  parts_.attributes.Settle();
  parts_.hide_reasons.Settle();
  feedback_.impressions.Settle();
  Graph graph(about_.undirected, std::move(parts_.names), std::move(links_).Finish(about_.nodes),
              std::move(rules), about_.edits, std::move(parts_.attributes),
              std::move(parts_.hide_reasons));
  if (graph.link_count() != about_.links) return std::nullopt;
  return CatalogEntry{.key = key,
                      .graph = std::make_shared<const Graph>(std::move(graph)),
                      .edits_at_import = about_.edits_at_import,
                      .erased_ids = std::make_shared<const ErasedIds>(std::move(parts_.erased_ids)),
                      .feedback = std::make_shared<const Feedback>(std::move(feedback_)),
                      .journal = std::make_shared<const Journal>(std::move(parts_.journal)),
                      .sources = std::make_shared<const Sources>(std::move(parts_.sources))};
}

}  // namespace linkrec

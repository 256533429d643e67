#include "core/storage/graph_loader.h"

#include <utility>

namespace linkrec {

GraphLoader::GraphLoader(records::About about) : about_(std::move(about)) {
  names_.Reserve(about_.nodes);
  lists_.Grow(about_.nodes);
}

bool GraphLoader::AddNames(ByteReader key, std::string_view value) {
  const size_t first = key.BigEndian<uint32_t>() * records::kNamesPerPage;
  return key.complete() && first == names_.size() && records::DecodeNames(value, names_);
}

bool GraphLoader::AddRun(ByteReader key, std::string_view value) {
  const auto source = key.BigEndian<NodeId>();
  const auto first = key.BigEndian<NodeId>();
  if (!key.complete() || source >= about_.nodes) return false;
  if (source != source_) {
    FinishList();
    source_ = source;
  } else if (first <= nodes_.back()) {
    return false;
  }
  if (!records::DecodeRun(first, value, nodes_, times_) || nodes_.back() >= about_.nodes) {
    return false;
  }
  runs_.push_back(NeighborList::Of(nodes_, times_));
  return true;
}

void GraphLoader::FinishList() {
  if (!runs_.empty()) lists_.Edit(source_) = NeighborList::Join(runs_);
  runs_.clear();
}

std::optional<Graph> GraphLoader::Finish() && {
  FinishList();
  if (names_.size() != about_.nodes) return std::nullopt;
  Graph graph(about_.undirected, std::move(names_), std::move(lists_), about_.edits);
  if (graph.link_count() != about_.links) return std::nullopt;
  return graph;
}

}  // namespace linkrec

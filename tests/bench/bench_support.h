#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

#include "client/files/edge_reader.h"
#include "core/base/error.h"
#include "core/graph/graph.h"

namespace linkrec {

template <typename Work>
double Seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <typename T>
T OrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline void Require(bool condition, const std::string& otherwise = "a step failed") {
  if (!condition) throw std::runtime_error(otherwise);
}

// An edge file, undirected if its name has ".undirected." in it.
inline Graph ReadGraph(const std::string& path) {
  EdgeReader reader = OrThrow(EdgeReader::Open(path, {.time_column = "none"}));
  Batch batch;
  while (const auto row = OrThrow(reader.Next())) {
    if (row->source != row->target) batch.Add(row->source, row->target);
  }
  Graph graph(path.find(".undirected.") != std::string::npos || reader.undirected() == true);
  graph.Apply(std::move(batch));
  return graph;
}

}  // namespace linkrec

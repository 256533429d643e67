// Models that are ready to answer.

#pragma once

#include <memory>

#include "core/recommend/answerer.h"
#include "core/training/model_training.h"
#include "tests/support/status.h"

namespace linkrec {

// The graph must outlive the use of the model.
inline std::shared_ptr<const LiveModel> CaughtUp(LiveModel model, const Graph& graph) {
  EXPECT_OK(model.CatchUp(Borrowed(graph)));
  return std::make_shared<const LiveModel>(std::move(model));
}

// Returns a model of version 1, which has a copy of the graph.
inline std::shared_ptr<const LiveModel> TrainedForAuto(const Graph& graph) {
  LiveModel model = Must(TrainAutoModel(graph, 1, {}, nullptr, {}));
  model.set_version(1);
  EXPECT_OK(model.CatchUp(std::make_shared<const Graph>(graph)));
  return std::make_shared<const LiveModel>(std::move(model));
}

// Returns what `auto` stands for, on a graph that must outlive the use of the model.
inline Answerer AnswererOn(const Graph& graph, std::shared_ptr<const LiveModel> model) {
  const View view{.public_graph = Borrowed(graph), .models = {.for_auto = std::move(model)}};
  return Must(Answerer::Choose(view, Scorer::kAuto));
}

}  // namespace linkrec

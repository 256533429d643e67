#include "core/training/orfp/trainer.h"

#include <cmath>

#include "core/base/error.h"
#include "core/training/orfp/calibration.h"
#include "core/training/orfp/local_trainer.h"
#include "core/training/orfp/shared_trainer.h"
#include "core/training/orfp/starting_point.h"

namespace linkrec::orfp {
namespace {

using Eigen::MatrixXf;

// Runs `learn`, which gets the complete settings and the 0-links, and completes its parameters.
template <typename Learn>
absl::StatusOr<Training> TrainWith(const Graph& graph, const Settings& asked, Learn learn) {
  LINKREC_RETURN_IF_ERROR(CheckLearnable(graph));
  const Settings settings = WithDefaults(asked, graph);
  const ZeroLinks zero_links(graph, settings);
  if (zero_links.sampled_share() == 0) {
    return Error(Reason::kCannotTrain,
                 "no pair without a link is left to learn from: {} were drawn, and the game kept "
                 "none; choose another game, or give doubted pairs a weight",
                 zero_links.counts().drawn);
  }
  LINKREC_ASSIGN_OR_RETURN(Parameters parameters, learn(settings, zero_links));
  if (!parameters.positions.allFinite() || !parameters.coupling.allFinite() ||
      !std::isfinite(parameters.bias)) {
    return Error(Reason::kCannotTrain, "training diverged with these settings");
  }
  parameters.undirected = graph.undirected();
  parameters.prior = settings.prior;
  parameters.sampled_share = zero_links.sampled_share();
  // Near 0-links lower the scores of the likeliest pairs by more than the sampled share can undo.
  if (settings.near_share > 0) {
    parameters.sampled_share =
        CalibratedShare(graph, parameters, settings.threads).value_or(parameters.sampled_share);
  }
  parameters.zero_link_weight = 2 * zero_links.sampled_share() *
                                (graph.pair_count() - graph.link_count()) / graph.node_count();
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    parameters.digests.push_back(LinkDigest::Of(graph, node));
    parameters.nodes.push_back(node);
  }
  parameters.arrivals = graph.names().arrival_count();
  return Training{Model(std::move(parameters)), settings, zero_links.counts()};
}

}  // namespace

absl::Status CheckLearnable(const Graph& graph) {
  if (graph.link_count() == 0) return Error(Reason::kCannotTrain, "the graph has no links");
  if (graph.link_count() < graph.pair_count()) return absl::OkStatus();
  return Error(Reason::kCannotTrain, "the graph is complete, so there is no link to predict");
}

absl::StatusOr<Training> Train(const Graph& graph, const Settings& settings,
                               const Progress& progress, std::optional<MatrixXf> start) {
  const auto learn = [&](const Settings& complete,
                         const ZeroLinks& zero_links) -> absl::StatusOr<Parameters> {
    if (!start) {
      LINKREC_ASSIGN_OR_RETURN(start, StartingPoint(graph, complete, progress.Part(0, 0.1)));
    }
    if (complete.inference == Inference::kShared) {
      return TrainShared(graph, complete, zero_links, *std::move(start), progress.Part(0.1, 1));
    }
    LINKREC_RETURN_IF_ERROR(
        TrainLocal(graph, complete, zero_links, *start, progress.Part(0.1, 0.9)));
    return FitProcess(graph, complete, zero_links, *std::move(start), progress.Part(0.9, 1));
  };
  return TrainWith(graph, settings, learn);
}

absl::StatusOr<Training> FitStartingPoint(const Graph& graph, const Settings& settings) {
  const auto learn = [&](const Settings& complete,
                         const ZeroLinks& zero_links) -> absl::StatusOr<Parameters> {
    LINKREC_ASSIGN_OR_RETURN(MatrixXf start, StartingPoint(graph, complete, {}));
    return FitProcess(graph, complete, zero_links, std::move(start), {});
  };
  return TrainWith(graph, settings, learn);
}

}  // namespace linkrec::orfp

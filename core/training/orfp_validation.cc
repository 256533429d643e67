#include "core/training/orfp_validation.h"

#include <functional>
#include <vector>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/recommend/orfp_lists.h"
#include "core/training/orfp_settings.h"

namespace linkrec {
namespace {

using orfp::Settings;

// An exact list scans all nodes, so a large graph gets fewer.
size_t ListCount(const Graph& graph) {
  return std::clamp<size_t>(500'000'000 / (graph.node_count() + 1), 100, 2000);
}

using Change = std::function<void(Settings&)>;

// Each group holds the alternatives for one setting.
std::vector<std::vector<Change>> Alternatives(const v1::OrfpSettings& given, int dimension) {
  std::vector<std::vector<Change>> groups;
  if (given.dimension() == 0) {
    groups.push_back({[=](Settings& s) { s.dimension = dimension / 2; },
                      [=](Settings& s) { s.dimension = dimension * 2; }});
  }
  if (given.gamma() == 0) {
    groups.push_back({[](Settings& s) { s.gamma = 0.5 / s.dimension; },
                      [](Settings& s) { s.gamma = 2.0 / s.dimension; }});
  }
  if (given.game() == v1::GAME_UNSPECIFIED) {
    groups.push_back({[](Settings& s) { s.game = orfp::Game::kConnections; },
                      [](Settings& s) { s.game = orfp::Game::kCoAuthor; }});
  }
  if (given.sampling() == v1::SAMPLING_UNSPECIFIED) {
    groups.push_back({[](Settings& s) { s.sampling = orfp::Sampling::kWeighted; },
                      [](Settings& s) { s.sampling = orfp::Sampling::kGrid; }});
  }
  return groups;
}

}  // namespace

OrfpValidation::OrfpValidation(const Graph& whole, const Split& split, uint64_t seed)
    : whole_(whole),
      known_(split.known),
      auc_(whole, split.hidden, seed),
      lists_(split, ListCount(whole), seed) {}

Settings OrfpValidation::WithDimension(Settings settings) const {
  settings.dimension = orfp::WithDefaults(settings, whole_).dimension;
  return settings;
}

absl::StatusOr<ValidatedOrfp> OrfpValidation::Run(const Settings& settings,
                                                  const Progress& progress) const {
  LINKREC_ASSIGN_OR_RETURN(const orfp::Training training,
                           orfp::Train(known_, WithDimension(settings), progress.Part(0, 0.9)));
  const orfp::Model& model = training.model;
  const auto list_for = [&](NodeId user) {
    const CandidateFilter filter(known_, user);
    return NodesOf(OrfpList(known_, model, user, filter, kDefaultListLength));
  };
  LINKREC_ASSIGN_OR_RETURN(
      const BandedMetrics lists,
      lists_.Run(list_for, kDefaultListLength, true, settings.threads, progress.Part(0.9, 1)));
  const auto score = [&](NodeId source, NodeId target) { return model.Score(source, target); };
  return ValidatedOrfp{settings, model, *auc_.Run(score, settings.threads),
                       lists.Total().recall / lists.Total().users};
}

absl::StatusOr<ValidatedOrfp> OrfpValidation::Tune(const v1::OrfpSettings& given, v1::Goal goal,
                                                   int threads, const Progress& progress) const {
  const Settings start = WithDimension(SettingsFrom(given, {.threads = threads}));
  const auto groups = Alternatives(given, start.dimension);
  const size_t trials = 1 + 2 * groups.size();
  const auto figure = goal == v1::GOAL_RECALL ? &ValidatedOrfp::recall : &ValidatedOrfp::auc;

  size_t trial = 0;
  LINKREC_ASSIGN_OR_RETURN(ValidatedOrfp best, Run(start, progress.Step(trial++, trials)));
  for (const std::vector<Change>& group : groups) {
    const Settings settled = best.settings;
    for (const Change& change : group) {
      Settings settings = settled;
      change(settings);
      absl::StatusOr<ValidatedOrfp> tried = Run(settings, progress.Step(trial++, trials));
      if (absl::IsCancelled(tried.status())) return tried;
      if (tried.ok() && (*tried).*figure > best.*figure) best = *std::move(tried);
    }
  }
  return best;
}

}  // namespace linkrec

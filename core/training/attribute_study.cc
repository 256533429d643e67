#include "core/training/attribute_study.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/evaluation/list_metrics.h"
#include "core/recommend/recommender.h"
#include "core/training/model_training.h"

namespace linkrec {
namespace {

constexpr int kNewcomerFolds = 10;

struct Contender {
  Scorer scorer = Scorer::kAuto;
  std::shared_ptr<const LiveModel> model;
  Recalls of_members;
  // These hold the lists' precision in place of their recall.
  Recalls of_newcomers;
};

std::vector<std::string> AttributesOf(const LiveModel& model) {
  const auto& names = model.info().ranker().attributes();
  return {names.begin(), names.end()};
}

// Trains a model that may use the named attributes alone.
absl::StatusOr<Contender> TrainWith(const std::vector<std::string>& names, const Graph& known,
                                    const TrainingPlan& plan, const Progress& progress) {
  Attributes attributes = known.attributes();
  for (const Attribute* attribute : known.attributes().All()) {
    if (std::ranges::count(names, attribute->name) == 0)
      attributes.Define(attribute->name, attribute->kind).filter_only = true;
  }
  Graph graph = known;
  graph.ReplaceAttributes(std::move(attributes));
  LINKREC_ASSIGN_OR_RETURN(LiveModel model, TrainAutoModel(graph, 0, plan, nullptr, progress));
  LINKREC_RETURN_IF_ERROR(model.CatchUp(Borrowed(known)));
  return Contender{.model = std::make_shared<const LiveModel>(std::move(model))};
}

class Study {
 public:
  Study(const Trial& trial, const StudySettings& settings) : trial_(trial), settings_(settings) {}

  absl::Status MeasureMembers(Contender& contender, const Progress& progress) {
    return trial_.ForEachMoment([&](size_t moment, const std::shared_ptr<const Split>& split) {
      const ListTest lists(*split, UsersAt(moment, contender.of_members), settings_.seed + moment);
      LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererOf(contender, split));
      const auto list_for = [&](NodeId user) {
        return recommender_.TopNodes(split->known, answerer, user, settings_.length);
      };
      LINKREC_ASSIGN_OR_RETURN(
          const BandedMetrics metrics,
          lists.Run(list_for, settings_.length, true, 0, progress.Step(moment, moments())));
      std::ranges::copy(metrics.recalls.lists, std::back_inserter(contender.of_members.lists));
      return absl::OkStatus();
    });
  }

  absl::Status MeasureNewcomers(Contender& contender, const Progress& progress) {
    const auto measure = [&](size_t moment, const std::shared_ptr<const Split>& split) {
      return MeasureNewcomersAt(moment, split, contender, progress.Step(moment, moments()));
    };
    if (trial_.by_time()) return trial_.ForEachMoment(measure);
    if (without_newcomers_ == nullptr) {
      without_newcomers_ = std::make_shared<const Split>(
          NewcomerSplit(trial_.split().known, 0, kNewcomerFolds, settings_.seed));
    }
    return measure(0, without_newcomers_);
  }

 private:
  size_t moments() const { return std::max<size_t>(trial_.replay_steps(), 1); }

  // The lists are shared out evenly, and those that a moment has no users for are left to the next.
  size_t UsersAt(size_t moment, const Recalls& made) const {
    return settings_.users * (moment + 1) / moments() - made.lists.size();
  }

  static absl::StatusOr<Answerer> AnswererOf(const Contender& contender,
                                             const std::shared_ptr<const Split>& split) {
    return Answerer::Choose(
        {.public_graph = KnownOf(split), .models = {.for_auto = contender.model}},
        contender.scorer);
  }

  absl::Status MeasureNewcomersAt(size_t moment, const std::shared_ptr<const Split>& split,
                                  Contender& contender, const Progress& progress) {
    const Graph& known = split->known;
    const auto has_links = [&](NodeId node) { return known.HasLinks(node); };
    const HiddenTargets hidden(*split, /*only_between_linked_nodes=*/false);
    std::vector<NodeId> users = hidden.sources();
    std::erase_if(users, [&](NodeId user) {
      return has_links(user) || std::ranges::none_of(hidden.Of(user), has_links);
    });
    std::ranges::shuffle(users, Random{settings_.seed, moment});
    users.resize(std::min(users.size(), UsersAt(moment, contender.of_newcomers)));

    LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererOf(contender, split));
    std::vector<Recalls::OfList>& lists = contender.of_newcomers.lists;
    const size_t first = lists.size();
    lists.resize(first + users.size());
    ParallelFor(0, users.size(), [&](size_t i) {
      if (!progress.Report(1.0 * i / users.size()).ok()) return;
      const float hits = std::ranges::count_if(
          recommender_.TopNodes(known, answerer, users[i], settings_.length), [&](NodeId node) {
            return has_links(node) && std::ranges::binary_search(hidden.Of(users[i]), node);
          });
      lists[first + i] = {users[i], hits / settings_.length};
    });
    return progress.Report(1);
  }

  const Trial& trial_;
  const StudySettings& settings_;
  std::shared_ptr<const Split> without_newcomers_;
  Recommender recommender_;
};

void SetGain(const Contender& with, const Contender& without, v1::AttributeGain& gain) {
  const Recalls of_members = with.of_members.Minus(without.of_members);
  const Recalls of_newcomers = with.of_newcomers.Minus(without.of_newcomers);
  gain.set_learned(true);
  gain.set_recall(of_members.Mean());
  gain.set_recall_margin(of_members.Margin());
  gain.set_newcomer_precision(of_newcomers.Mean());
  gain.set_newcomer_precision_margin(of_newcomers.Margin());
}

absl::Status MeasureGains(Study& study, Contender& full, const Graph& known,
                          const TrainingPlan& plan, const Progress& progress,
                          v1::Evaluation& result) {
  const std::vector<std::string> learned = AttributesOf(*full.model);
  size_t done = 0;
  const auto compare_with = [&](const std::vector<std::string>& names, v1::AttributeGain& gain) {
    const Progress step = progress.Step(done++, learned.size() + 1);
    LINKREC_ASSIGN_OR_RETURN(Contender rival, TrainWith(names, known, plan, step.Part(0, 0.9)));
    LINKREC_RETURN_IF_ERROR(study.MeasureMembers(rival, step.Part(0.9, 0.95)));
    LINKREC_RETURN_IF_ERROR(study.MeasureNewcomers(rival, step.Part(0.95, 1)));
    SetGain(full, rival, gain);
    return absl::OkStatus();
  };
  v1::AttributeGain& of_all = *result.add_attribute_gains();
  if (!learned.empty()) {
    LINKREC_RETURN_IF_ERROR(study.MeasureMembers(full, progress.Part(0, 0)));
    LINKREC_RETURN_IF_ERROR(compare_with({}, of_all));
  }
  for (const Attribute* attribute : known.attributes().All()) {
    if (!attribute->may_be_learned()) continue;
    v1::AttributeGain& gain = *result.add_attribute_gains();
    std::vector<std::string> others = learned;
    if (std::erase(others, attribute->name) > 0) {
      gain = of_all;
      if (!others.empty()) LINKREC_RETURN_IF_ERROR(compare_with(others, gain));
    }
    gain.set_attribute(attribute->name);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status StudyAttributes(const Trial& trial, const std::shared_ptr<const LiveModel>& model,
                             const StudySettings& settings, const Progress& progress,
                             v1::Evaluation& result) {
  Study study(trial, settings);
  Contender full{.model = model};
  Contender popular{Scorer::kPopularity};
  for (Contender* contender : {&full, &popular})
    LINKREC_RETURN_IF_ERROR(
        study.MeasureNewcomers(*contender, progress.Part(0, 0, "making newcomers' lists")));
  if (!full.of_newcomers.lists.empty()) {
    v1::NewcomerQuality& newcomers = *result.mutable_newcomers();
    newcomers.set_users(full.of_newcomers.lists.size());
    newcomers.set_precision(full.of_newcomers.Mean());
    newcomers.set_precision_margin(full.of_newcomers.Margin());
    newcomers.set_popular_precision(popular.of_newcomers.Mean());
  }
  const Graph& known = trial.split().known;
  if (!settings.measures_gains || known.attributes().learnable_count() == 0)
    return absl::OkStatus();
  return MeasureGains(study, full, known, settings.plan,
                      progress.Part(0, 1, "training without attributes"), result);
}

}  // namespace linkrec

// The parts of ModelShelf that keep models in memory which are not served.

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/models/model_shelf.h"

namespace linkrec {
namespace {

constexpr std::chrono::minutes kGuestPatience(10);
constexpr std::chrono::seconds kPauseAfterFailure(30);

std::set<uint64_t> VersionsInExperiment(const Feedback& feedback) {
  std::set<uint64_t> versions;
  if (const Experiment* running = feedback.running_experiment()) {
    for (const Arm& arm : running->arms) versions.insert(arm.source.model_version);
  }
  versions.erase(0);
  return versions;
}

}  // namespace

std::shared_ptr<const LiveModel> ModelShelf::Entry::Find(uint64_t version) const {
  for (const auto* model : {&served.for_auto, &served.for_orfp}) {
    if (*model != nullptr && (*model)->info().version() == version) return *model;
  }
  const auto guest = guests.find(version);
  if (guest == guests.end()) return nullptr;
  *guest->second.last_used = Guest::Clock::now();
  return guest->second.model;
}

std::vector<std::shared_ptr<const LiveModel>> ModelShelf::Entry::InMemory() const {
  std::vector<std::shared_ptr<const LiveModel>> models;
  if (served.for_orfp != nullptr) models.push_back(served.for_orfp);
  if (served.for_auto != nullptr && served.for_auto != served.for_orfp)
    models.push_back(served.for_auto);
  for (const auto& [version, guest] : guests) models.push_back(guest.model);
  return models;
}

void ModelShelf::Entry::Replace(const LiveModel& old,
                                const std::shared_ptr<const LiveModel>& model) {
  const auto replace = [&](std::shared_ptr<const LiveModel>& place) {
    if (place != nullptr && place->info().version() == old.info().version() &&
        place->learned().orfp == old.learned().orfp &&
        place->learned().ranker == old.learned().ranker)
      place = model;
  };
  replace(served.for_orfp);
  replace(served.for_auto);
  for (auto& [version, guest] : guests) replace(guest.model);
}

std::set<uint64_t> ModelShelf::InExperiment(GraphKey graph) const {
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  for (const auto& [name, entry] : catalog->graphs) {
    if (entry.key == graph) return VersionsInExperiment(*entry.feedback);
  }
  return {};
}

absl::StatusOr<std::shared_ptr<const LiveModel>> ModelShelf::LoadGuest(GraphKey graph,
                                                                       uint64_t version) {
  const auto recent_failure = [&](const Entry& entry) {
    const auto found = entry.failures.find(version);
    return found != entry.failures.end() && Guest::Clock::now() < found->second.first
               ? found->second.second
               : absl::OkStatus();
  };
  // These two refuse without waiting for the lock.
  if (!IsPostponed(graph)) LINKREC_RETURN_IF_ERROR(FindModel(Get(graph)->index, version).status());
  LINKREC_RETURN_IF_ERROR(recent_failure(*Get(graph)));
  const MutexLock lock(change_mutex_);
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
  Entry entry = *Get(graph);
  if (auto loaded = entry.Find(version)) return loaded;
  LINKREC_RETURN_IF_ERROR(recent_failure(entry));
  auto model = Read(graph, entry.index, version);
  if (HasReason(model.status(), Reason::kGraphNotFound)) return model;
  if (model.ok()) {
    entry.guests[version].model = *model;
  } else {
    entry.failures[version] = {Guest::Clock::now() + kPauseAfterFailure, model.status()};
  }
  Publish(graph, std::move(entry));
  return model;
}

absl::StatusOr<std::shared_ptr<const LiveModel>> ModelShelf::Named(
    GraphKey graph, uint64_t version, const std::shared_ptr<const Graph>& public_graph) {
  std::shared_ptr<const LiveModel> model = SafeFor(graph, public_graph)->Find(version);
  if (model != nullptr) return model;
  return LoadGuest(graph, version);
}

absl::Status ModelShelf::TendGuests() {
  absl::Status all;
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  for (const auto& [name, listed] : catalog->graphs) {
    const GraphKey graph = listed.key;
    for (const uint64_t version : VersionsInExperiment(*listed.feedback)) {
      if (Get(graph)->Find(version) != nullptr) continue;
      const absl::Status loaded =
          Attempt("loading it", [&] { return LoadGuest(graph, version).status(); });
      if (loaded.ok()) continue;
      all.Update(absl::UnavailableError(
          fmt::format("graph {}: an arm of the experiment is not counted, and its users get the "
                      "usual lists, because model {} cannot be loaded: {}",
                      name, version, MessageOf(loaded))));
    }
    const auto is_idle = [](const auto& guest) {
      return Guest::Clock::now() - guest.second.last_used->load() > kGuestPatience;
    };
    if (std::ranges::none_of(Get(graph)->guests, is_idle)) continue;
    const MutexLock lock(change_mutex_);
    Entry entry = *Get(graph);
    std::erase_if(entry.guests, is_idle);
    Publish(graph, std::move(entry));
  }
  return all;
}

}  // namespace linkrec

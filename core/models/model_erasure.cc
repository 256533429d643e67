// The parts of ModelShelf that take deleted nodes out of the models.

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/models/model_codec.h"
#include "core/models/model_shelf.h"

namespace linkrec {
namespace {

// A model that is being cleaned is held as it was, as it will be, and twice in its stored form.
constexpr double kCopiesWhileCleaning = 4;

// Returns about how much memory it takes to build a served model anew.
double BytesPerNode(const LearnedModel& model) {
  constexpr double kOfProfiles = 60;
  if (model.orfp == nullptr) return kOfProfiles;
  return 2.0 * sizeof(float) * (model.orfp->positions.rows() + model.orfp->coupling.rows());
}

// Returns the bytes that should take the place of a stored model, or nothing if it is clean.
absl::StatusOr<std::optional<std::string>> CleanedModel(const Store& store, GraphKey key,
                                                        uint64_t version, const Graph& graph) {
  LINKREC_ASSIGN_OR_RETURN(const std::string body, store.ReadModel(key, version));
  LINKREC_RETURN_IF_ERROR(CheckMemory("cleaning a model", kCopiesWhileCleaning * body.size()));
  const absl::StatusOr<LearnedModel> stored = DecodeModel(body, version);
  // One that was read whole and still makes no sense cannot be cleaned, and is of no use.
  if (!stored.ok()) return body.empty() ? std::nullopt : std::optional(std::string());
  if (!KnowsDeletedNodes(*stored, graph)) return std::nullopt;
  return EncodeModel(WithoutDeletedNodes(*stored, graph));
}

}  // namespace

absl::Status ModelShelf::EraseFromStored(GraphKey graph) {
  MutexLock lock(change_mutex_);
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
  const std::shared_ptr<const Entry> entry = Get(graph);
  // A model may have been stored just after its graph was deleted, or have lost its list to damage.
  if (!LatestGraph(graph).ok() || entry->index.models().empty()) return store_.DropModels(graph);
  // A model that is added from now on is clean already. The served ones catch up between two
  // others.
  lock.Unlock();
  for (const v1::ModelInfo& info : entry->index.models())
    LINKREC_RETURN_IF_ERROR(EraseFromStored(graph, info.version()));
  return absl::OkStatus();
}

absl::Status ModelShelf::EraseFromStored(GraphKey graph, uint64_t version) {
  const MutexLock lock(change_mutex_);
  const auto latest = LatestGraph(graph);
  // The graph's deletion has an erasure of its own.
  if (!latest.ok()) return absl::OkStatus();
  LINKREC_ASSIGN_OR_RETURN(const std::optional<std::string> body,
                           CleanedModel(store_, graph, version, **latest));
  if (!body) return absl::OkStatus();
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
  return store_.ChangeModels(graph,
                             {EncodeModelIndex(Get(graph)->index), version, *body, {version}});
}

absl::Status ModelShelf::EraseFromServed(const Progress& progress) {
  absl::Status all;
  for (const auto& [graph, entry] : AllEntries()) all.Update(EraseFromServed(graph, progress));
  return all;
}

absl::Status ModelShelf::EraseFromServed(GraphKey graph, const Progress& progress) {
  // These copies make sure that the models are freed outside the locks.
  const std::vector<std::shared_ptr<const LiveModel>> models = Get(graph)->InMemory();
  if (!LatestGraph(graph).ok()) {
    const MutexLock changing(change_mutex_);
    const MutexLock lock(entries_mutex_);
    entries_.erase(graph);
    return absl::OkStatus();
  }
  for (const auto& model : models)
    LINKREC_RETURN_IF_ERROR(ReplaceByCleaned(graph, *model, progress));
  return absl::OkStatus();
}

absl::Status ModelShelf::ReplaceByCleaned(GraphKey graph, const LiveModel& model,
                                          const Progress& progress) {
  const auto latest = LatestGraph(graph);
  const LearnedModel& learned = model.learned();
  if (!latest.ok() || !KnowsDeletedNodes(learned, **latest)) return absl::OkStatus();
  LINKREC_RETURN_IF_ERROR(
      CheckMemory("cleaning a model", BytesPerNode(learned) * learned.node_count));
  LiveModel rest(model.info(), WithoutDeletedNodes(learned, **latest));
  // One thread leaves the other cores to the requests.
  LINKREC_RETURN_IF_ERROR(rest.CatchUp(*latest, 1, progress));

  const MutexLock lock(change_mutex_);
  // What has changed meanwhile must not be missing from the answers for a moment.
  LINKREC_RETURN_IF_ERROR(rest.CatchUp(LatestGraph(graph).value_or(*latest), 1, progress));
  Entry entry = *Get(graph);
  entry.Replace(model, std::make_shared<const LiveModel>(std::move(rest)));
  Publish(graph, std::move(entry));
  return absl::OkStatus();
}

absl::Status ModelShelf::CopyTo(Store& other, const CatalogEntry& graph,
                                std::vector<std::string>& losses) {
  // The graphs must be saved even if their models cannot be.
  if (const absl::Status loaded = EnsureLoaded(graph.key); !loaded.ok())
    losses.emplace_back(loaded.message());
  const std::shared_ptr<const Entry> entry = Get(graph.key);
  const std::string index = EncodeModelIndex(entry->index);
  for (const v1::ModelInfo& info : entry->index.models()) {
    absl::StatusOr<LearnedModel> model = ReadModel(store_, graph.key, info.version());
    for (int attempt = 1; absl::IsUnavailable(model.status()) && attempt < kReadAttempts; ++attempt)
      model = ReadModel(store_, graph.key, info.version());
    std::string body;
    if (model.ok()) body = EncodeModel(WithoutDeletedNodes(*model, *graph.graph));
    if (const auto served = entry->Find(info.version()); body.empty() && served != nullptr)
      body = EncodeModel(WithoutDeletedNodes(served->learned(), *graph.graph));
    if (body.empty())
      losses.push_back(fmt::format("model {}: {}", info.version(), MessageOf(model.status())));
    LINKREC_RETURN_IF_ERROR(other.ChangeModels(graph.key, {index, info.version(), body}));
  }
  return absl::OkStatus();
}

}  // namespace linkrec

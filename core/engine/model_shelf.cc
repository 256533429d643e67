#include "core/engine/model_shelf.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

constexpr int kModelsKept = 5;

// Takes the models that are old and not served out of the index, and returns their versions.
std::vector<uint64_t> Prune(v1::ModelIndex& index) {
  std::vector<uint64_t> dropped;
  for (int i = index.models_size() - kModelsKept - 1; i >= 0; --i) {
    const uint64_t version = index.models(i).version();
    if (version == index.orfp_version() || version == index.auto_version()) continue;
    dropped.push_back(version);
    index.mutable_models()->DeleteSubrange(i, 1);
  }
  return dropped;
}

absl::Status Follow(std::shared_ptr<const LiveModel>& model,
                    const std::shared_ptr<const Graph>& graph, const Progress& progress) {
  if (model == nullptr || model->Follows(*graph)) return absl::OkStatus();
  auto next = std::make_shared<LiveModel>(*model);
  LINKREC_RETURN_IF_ERROR(next->Follow(graph, 0, progress));
  model = std::move(next);
  return absl::OkStatus();
}

}  // namespace

std::shared_ptr<const ModelShelf::Entry> ModelShelf::Get(GraphKey graph) const {
  static const auto none = std::make_shared<const Entry>();
  const std::lock_guard lock(entries_mutex_);
  const auto found = entries_.find(graph);
  return found == entries_.end() ? none : found->second;
}

void ModelShelf::Publish(GraphKey graph, Entry entry) {
  // After the swap this holds the old entry, which is freed outside the lock.
  auto shared = std::make_shared<const Entry>(std::move(entry));
  const std::lock_guard lock(entries_mutex_);
  entries_[graph].swap(shared);
}

absl::StatusOr<std::shared_ptr<const Graph>> ModelShelf::Current(GraphKey graph) const {
  const std::shared_ptr<const Catalog> catalog = committer_.Current();
  for (const auto& [name, entry] : catalog->graphs) {
    if (entry.key == graph) return entry.graph;
  }
  return Error(Reason::kGraphNotFound, "graph: it has been deleted");
}

absl::StatusOr<LiveModel> ModelShelf::ReadStored(GraphKey graph, const v1::ModelInfo& info) const {
  LINKREC_ASSIGN_OR_RETURN(const std::string body, store_.ReadModel(graph, info.version()));
  return LiveModel::Decode(info, body);
}

absl::StatusOr<std::shared_ptr<const LiveModel>> ModelShelf::Read(GraphKey graph,
                                                                  const v1::ModelIndex& index,
                                                                  uint64_t version) const {
  const auto info = std::ranges::find(index.models(), version, &v1::ModelInfo::version);
  if (info == index.models().end()) {
    return Error(Reason::kModelNotFound, "version: the graph has no stored model {}", version);
  }
  LINKREC_ASSIGN_OR_RETURN(LiveModel model, ReadStored(graph, *info));
  LINKREC_ASSIGN_OR_RETURN(const auto current, Current(graph));
  LINKREC_RETURN_IF_ERROR(model.Follow(current));
  return std::make_shared<const LiveModel>(std::move(model));
}

std::vector<std::string> ModelShelf::LoadAll() {
  std::vector<std::string> faults;
  const std::shared_ptr<const Catalog> catalog = committer_.Current();
  if (const absl::Status status = store_.DropDamagedModelFiles(*catalog); !status.ok()) {
    faults.push_back(fmt::format("damaged models could not be dropped: {}", MessageOf(status)));
  }
  for (const auto& [name, entry] : catalog->graphs) {
    if (const absl::Status status = Load(entry.key); !status.ok()) {
      faults.push_back(
          fmt::format("the models of graph {} are set aside: {}", name, MessageOf(status)));
    }
  }
  return faults;
}

uint64_t ModelShelf::NextVersion(GraphKey graph) const {
  const std::shared_ptr<const Entry> entry = Get(graph);
  return entry->index.models().empty() ? 1 : entry->index.models().rbegin()->version() + 1;
}

absl::Status ModelShelf::Load(GraphKey graph) {
  const std::lock_guard lock(change_mutex_);
  LINKREC_ASSIGN_OR_RETURN(const std::string bytes, store_.ReadModelIndex(graph));
  Entry entry;
  if (!entry.index.ParseFromString(bytes)) return absl::DataLossError("their list is damaged");
  const uint64_t for_orfp = entry.index.orfp_version();
  const uint64_t for_auto = entry.index.auto_version();
  if (for_orfp == 0) return absl::OkStatus();

  Entry unserved = entry;
  unserved.index.clear_orfp_version();
  unserved.index.clear_auto_version();
  // What a snapshot replaces is served until its successor is ready.
  absl::Cleanup set_aside = [&] { Publish(graph, std::move(unserved)); };
  LINKREC_ASSIGN_OR_RETURN(entry.served.for_orfp, Read(graph, entry.index, for_orfp));
  if (for_auto == for_orfp) {
    entry.served.for_auto = entry.served.for_orfp;
  } else if (for_auto != 0) {
    LINKREC_ASSIGN_OR_RETURN(entry.served.for_auto, Read(graph, entry.index, for_auto));
  }
  std::move(set_aside).Cancel();
  Publish(graph, std::move(entry));
  return absl::OkStatus();
}

absl::Status ModelShelf::Serve(GraphKey graph, Entry entry, std::shared_ptr<const LiveModel> model,
                               std::string_view body) {
  const uint64_t version = model->info().version();
  if (model->info().has_ranker()) {
    entry.index.set_auto_version(version);
    entry.served.for_auto = model;
  }
  entry.index.set_orfp_version(version);
  entry.served.for_orfp = std::move(model);
  std::vector<uint64_t> dropped = Prune(entry.index);
  absl::Status stored = store_.ChangeModels(
      graph, {entry.index.SerializeAsString(), version, body, std::move(dropped)});
  if (absl::IsResourceExhausted(stored)) return stored;
  if (!stored.ok()) {
    return Error(Reason::kStorageFailed, "the model could not be stored: {}", MessageOf(stored));
  }
  Publish(graph, std::move(entry));
  return absl::OkStatus();
}

absl::StatusOr<v1::ModelInfo> ModelShelf::Add(GraphKey graph, LiveModel model,
                                              const Progress& progress, uint64_t change) {
  std::unique_lock lock(change_mutex_);
  if (change != 0 && Get(graph)->index.last_change() == change)
    return *Get(graph)->index.models().rbegin();
  // Catching up is slow, so it is done outside the lock, and again if a node was deleted meanwhile.
  for (bool caught_up = false; true; caught_up = true) {
    LINKREC_ASSIGN_OR_RETURN(const auto current, Current(graph));
    std::optional<LiveModel> rest = model.WithoutDeletedNodes(*current);
    if (caught_up && !rest) break;
    if (rest) model = *std::move(rest);
    lock.unlock();
    LINKREC_RETURN_IF_ERROR(model.Follow(current, 0, progress));
    lock.lock();
  }
  LINKREC_RETURN_IF_ERROR(progress.Report(1));
  const std::string body = model.Encode();
  Entry entry = *Get(graph);
  entry.index.set_last_change(change);
  model.set_version(std::max(model.info().version(), NextVersion(graph)));
  if (entry.served.for_orfp == nullptr) {
    // Those that were set aside as damaged were only kept for their version numbers.
    auto& models = *entry.index.mutable_models();
    const auto is_lost = [&](const v1::ModelInfo& old) { return !ReadStored(graph, old).ok(); };
    models.erase(std::remove_if(models.begin(), models.end(), is_lost), models.end());
  }
  const v1::ModelInfo info = *entry.index.add_models() = model.info();
  LINKREC_RETURN_IF_ERROR(
      Serve(graph, std::move(entry), std::make_shared<const LiveModel>(std::move(model)), body));
  return info;
}

absl::Status ModelShelf::Use(GraphKey graph, uint64_t version, uint64_t change) {
  const std::lock_guard lock(change_mutex_);
  Entry entry = *Get(graph);
  entry.index.set_last_change(change);
  LINKREC_ASSIGN_OR_RETURN(auto model, Read(graph, entry.index, version));
  return Serve(graph, std::move(entry), std::move(model), {});
}

absl::Status ModelShelf::ForgetDeleted(GraphKey graph) {
  const std::lock_guard lock(change_mutex_);
  const auto current = Current(graph);
  if (!current.ok()) {
    // A model may have been stored just after its graph was deleted.
    LINKREC_RETURN_IF_ERROR(store_.DropModels(graph));
    const std::lock_guard erasing(entries_mutex_);
    entries_.erase(graph);
    return absl::OkStatus();
  }
  Entry entry = *Get(graph);
  const std::string index = entry.index.SerializeAsString();
  for (const v1::ModelInfo& info : entry.index.models()) {
    const absl::StatusOr<LiveModel> stored = ReadStored(graph, info);
    std::optional<LiveModel> rest =
        stored.ok() ? stored->WithoutDeletedNodes(**current) : std::nullopt;
    if (stored.ok() && !rest) continue;
    // One that is damaged cannot be cleaned, and is of no use.
    const std::string body = rest ? rest->Encode() : "";
    LINKREC_RETURN_IF_ERROR(
        store_.ChangeModels(graph, {index, info.version(), body, {info.version()}}));
    const bool for_orfp = info.version() == entry.index.orfp_version();
    const bool for_auto = info.version() == entry.index.auto_version();
    if (!rest || !(for_orfp || for_auto)) continue;
    LINKREC_RETURN_IF_ERROR(rest->Follow(*current));
    const auto served = std::make_shared<const LiveModel>(*std::move(rest));
    if (for_orfp) entry.served.for_orfp = served;
    if (for_auto) entry.served.for_auto = served;
  }
  Publish(graph, std::move(entry));
  return absl::OkStatus();
}

absl::Status ModelShelf::FollowGraphs(const Progress& progress) {
  const std::lock_guard lock(change_mutex_);
  // Only holders of change_mutex_ write to entries_, so it can be read here without its own lock.
  for (const auto& [key, entry] : std::map(entries_)) {
    const auto graph = Current(key);
    if (!graph.ok()) continue;
    ServedModels served = entry->served;
    LINKREC_RETURN_IF_ERROR(Follow(served.for_orfp, *graph, progress));
    if (served.for_auto == entry->served.for_orfp) served.for_auto = served.for_orfp;
    LINKREC_RETURN_IF_ERROR(Follow(served.for_auto, *graph, progress));
    if (served.for_orfp != entry->served.for_orfp || served.for_auto != entry->served.for_auto) {
      Publish(key, {entry->index, std::move(served)});
    }
  }
  return absl::OkStatus();
}

}  // namespace linkrec

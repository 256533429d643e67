#include "core/models/model_shelf.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/memory.h"

namespace linkrec {
namespace {

constexpr int kModelsKept = 5;
constexpr int kReadAttempts = 3;
// A model that is being cleaned is held as it was, as it will be, and twice in its stored form.
constexpr double kCopiesWhileCleaning = 4;

// The version of the newest model that was trained for `auto`; 0 for none.
uint64_t NewestForAuto(const v1::ModelIndex& index) {
  uint64_t newest = 0;
  for (const v1::ModelInfo& info : index.models()) {
    if (info.has_ranker()) newest = info.version();
  }
  return newest;
}

// Takes the models that are old and not served out of the index, and returns their versions.
std::vector<uint64_t> Prune(v1::ModelIndex& index) {
  std::vector<uint64_t> dropped;
  for (int i = index.models_size() - kModelsKept - 1; i >= 0; --i) {
    const uint64_t version = index.models(i).version();
    if (version == index.orfp_version() || version == index.auto_version() ||
        version == NewestForAuto(index))
      continue;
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

bool IsRolledBack(const v1::ModelIndex& index) {
  return index.auto_version() != 0 && index.auto_version() != NewestForAuto(index);
}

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
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  for (const auto& [name, entry] : catalog->graphs) {
    if (entry.key == graph) return entry.public_graph;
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
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  const std::lock_guard lock(change_mutex_);
  const absl::Status checked =
      Attempt("checking them", [&] { return store_.DropDamagedModelFiles(*catalog); });
  if (!checked.ok())
    faults.push_back(fmt::format("the models' files are not checked: {}", MessageOf(checked)));
  for (const auto& [name, entry] : catalog->graphs) {
    const absl::Status status = LoadOrPostpone(entry.key);
    if (status.ok()) continue;
    faults.push_back(fmt::format(
        "the models of graph {} are set aside until {}: {}", name,
        absl::IsDataLoss(status) ? "it is trained again" : "they can be read", MessageOf(status)));
  }
  return faults;
}

bool ModelShelf::IsPostponed(GraphKey graph) const {
  const std::lock_guard lock(entries_mutex_);
  return postponed_.contains(graph);
}

absl::Status ModelShelf::LoadPostponed() {
  std::unique_lock looking(entries_mutex_);
  const std::set<GraphKey> graphs = postponed_;
  looking.unlock();
  absl::Status all;
  for (const GraphKey graph : graphs) {
    const std::lock_guard lock(change_mutex_);
    all.Update(EnsureLoaded(graph));
  }
  return all;
}

absl::Status ModelShelf::EnsureLoaded(GraphKey graph) {
  if (!IsPostponed(graph)) return absl::OkStatus();
  const absl::Status status = LoadOrPostpone(graph);
  if (status.ok() || absl::IsDataLoss(status)) return absl::OkStatus();
  return Error(Reason::kStorageFailed, "the stored models cannot be loaded now: {}",
               MessageOf(status));
}

absl::Status ModelShelf::LoadOrPostpone(GraphKey graph) {
  absl::Status status = Attempt("loading them", [&] { return Load(graph); });
  const std::lock_guard lock(entries_mutex_);
  if (status.ok() || absl::IsDataLoss(status)) {
    postponed_.erase(graph);
  } else {
    postponed_.insert(graph);
  }
  return status;
}

uint64_t ModelShelf::NextVersion(GraphKey graph) const {
  const std::shared_ptr<const Entry> entry = Get(graph);
  return entry->index.models().empty() ? 1 : entry->index.models().rbegin()->version() + 1;
}

absl::Status ModelShelf::Load(GraphKey graph) {
  if (!Current(graph).ok()) return absl::OkStatus();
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
  absl::Cleanup set_aside = [&] {
    const OnNoMemory waiting(OnNoMemory::kWait);
    Publish(graph, std::move(unserved));
  };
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
  // What is stored must also be served.
  const OnNoMemory waiting(OnNoMemory::kWait);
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
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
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
    for (auto old = models.begin(); old != models.end();) {
      const absl::Status read = ReadStored(graph, *old).status();
      if (!read.ok() && !absl::IsDataLoss(read)) return read;
      old = read.ok() ? old + 1 : models.erase(old);
    }
  }
  const v1::ModelInfo info = *entry.index.add_models() = model.info();
  LINKREC_RETURN_IF_ERROR(
      Serve(graph, std::move(entry), std::make_shared<const LiveModel>(std::move(model)), body));
  return info;
}

absl::Status ModelShelf::Use(GraphKey graph, uint64_t version, uint64_t change) {
  const std::lock_guard lock(change_mutex_);
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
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
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
  const std::shared_ptr<const Entry> before = Get(graph);
  for (const v1::ModelInfo& info : before->index.models())
    LINKREC_RETURN_IF_ERROR(ForgetDeletedIn(graph, info, *current));
  return absl::OkStatus();
}

absl::Status ModelShelf::ForgetAllDeleted() {
  const std::lock_guard lock(change_mutex_);
  absl::Status all;
  for (const auto& [graph, entry] : std::map(entries_)) {
    const auto current = Current(graph);
    const auto is_stale = [&](const std::shared_ptr<const LiveModel>& model) {
      return model != nullptr && model->WithoutDeletedNodes(**current).has_value();
    };
    if (!current.ok()) {
      const std::lock_guard erasing(entries_mutex_);
      entries_.erase(graph);
    } else if (is_stale(entry->served.for_auto) || is_stale(entry->served.for_orfp)) {
      all.Update(LoadOrPostpone(graph));
    }
  }
  return all;
}

absl::Status ModelShelf::ForgetDeletedIn(GraphKey graph, const v1::ModelInfo& info,
                                         const std::shared_ptr<const Graph>& current) {
  Entry entry = *Get(graph);
  const auto replace_body = [&](std::string_view body) {
    return store_.ChangeModels(
        graph, {entry.index.SerializeAsString(), info.version(), body, {info.version()}});
  };
  const bool for_orfp = info.version() == entry.index.orfp_version();
  const bool for_auto = info.version() == entry.index.auto_version();
  // A served model is built anew, with its features for each node.
  const double served_bytes =
      current->node_count() * sizeof(float) * info.orfp().settings().centres();
  std::optional<LiveModel> rest;
  {
    LINKREC_ASSIGN_OR_RETURN(const std::string body, store_.ReadModel(graph, info.version()));
    LINKREC_RETURN_IF_ERROR(CheckMemory(
        "cleaning a model",
        kCopiesWhileCleaning * body.size() + (for_orfp || for_auto ? served_bytes : 0)));
    const absl::StatusOr<LiveModel> stored = LiveModel::Decode(info, body);
    // One that was read whole and still makes no sense cannot be cleaned, and is of no use.
    if (!stored.ok()) return replace_body("");
    rest = stored->WithoutDeletedNodes(*current);
  }
  if (!rest) return absl::OkStatus();
  if (!for_orfp && !for_auto) return replace_body(rest->Encode());

  // Once the stored model is clean nothing comes back to it, so the served one is changed first.
  LINKREC_RETURN_IF_ERROR(rest->Follow(current));
  const auto served = std::make_shared<const LiveModel>(*std::move(rest));
  if (for_orfp) entry.served.for_orfp = served;
  if (for_auto) entry.served.for_auto = served;
  Publish(graph, entry);
  return replace_body(served->Encode());
}

absl::Status ModelShelf::CopyTo(Store& other, const CatalogEntry& graph,
                                std::vector<std::string>& losses) {
  // The graphs must be saved even if their models cannot be.
  if (const absl::Status loaded = EnsureLoaded(graph.key); !loaded.ok())
    losses.emplace_back(loaded.message());
  const std::shared_ptr<const Entry> entry = Get(graph.key);
  const std::string index = entry->index.SerializeAsString();
  for (const v1::ModelInfo& info : entry->index.models()) {
    absl::StatusOr<LiveModel> model = ReadStored(graph.key, info);
    for (int attempt = 1; absl::IsUnavailable(model.status()) && attempt < kReadAttempts; ++attempt)
      model = ReadStored(graph.key, info);
    for (const auto& served : {entry->served.for_orfp, entry->served.for_auto}) {
      if (!model.ok() && served != nullptr && served->info().version() == info.version())
        model = *served;
    }
    if (!model.ok())
      losses.push_back(fmt::format("model {}: {}", info.version(), MessageOf(model.status())));
    std::string body;
    if (model.ok()) body = model->WithoutDeletedNodes(*graph.graph).value_or(*model).Encode();
    LINKREC_RETURN_IF_ERROR(other.ChangeModels(graph.key, {index, info.version(), body}));
  }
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

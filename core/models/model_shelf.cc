#include "core/models/model_shelf.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/models/model_codec.h"

namespace linkrec {
namespace {

constexpr int kModelsKept = 5;

// The version of the newest model that was trained for `auto`; 0 for none.
uint64_t NewestForAuto(const v1::ModelIndex& index) {
  uint64_t newest = 0;
  for (const v1::ModelInfo& info : index.models()) {
    if (info.has_ranker()) newest = info.version();
  }
  return newest;
}

// Takes the models that are old, and neither served nor `kept`, out of the index, and returns their
// versions. The models for `auto` and those for ORFP alone are counted apart.
std::vector<uint64_t> Prune(v1::ModelIndex& index, const std::set<uint64_t>& kept) {
  std::vector<uint64_t> dropped;
  int for_auto = 0;
  int for_orfp = 0;
  for (int i = index.models_size() - 1; i >= 0; --i) {
    const uint64_t version = index.models(i).version();
    if (++(index.models(i).has_ranker() ? for_auto : for_orfp) <= kModelsKept ||
        version == index.orfp_version() || version == index.auto_version() ||
        kept.contains(version))
      continue;
    dropped.push_back(version);
    index.mutable_models()->DeleteSubrange(i, 1);
  }
  return dropped;
}

}  // namespace

bool IsRolledBack(const v1::ModelIndex& index) {
  return index.auto_version() != 0 && index.auto_version() != NewestForAuto(index);
}

absl::StatusOr<const v1::ModelInfo*> FindModel(const v1::ModelIndex& index, uint64_t version) {
  const auto info = std::ranges::find(index.models(), version, &v1::ModelInfo::version);
  if (info != index.models().end()) return &*info;
  return Error(Reason::kModelNotFound, "version: the graph has no stored model {}", version);
}

absl::StatusOr<v1::ModelIndex> ReadModelIndex(const Store& store, GraphKey graph) {
  LINKREC_ASSIGN_OR_RETURN(const std::string bytes, store.ReadModelIndex(graph));
  return DecodeModelIndex(bytes);
}

absl::StatusOr<LearnedModel> ReadModel(const Store& store, GraphKey graph, uint64_t version) {
  LINKREC_ASSIGN_OR_RETURN(const std::string bytes, store.ReadModel(graph, version));
  return DecodeModel(bytes, version);
}

std::shared_ptr<const ModelShelf::Entry> ModelShelf::Get(GraphKey graph) const {
  static const auto none = std::make_shared<const Entry>();
  const MutexLock lock(entries_mutex_);
  const auto found = entries_.find(graph);
  return found == entries_.end() ? none : found->second;
}

ModelShelf::Entries ModelShelf::AllEntries() const {
  const MutexLock lock(entries_mutex_);
  return entries_;
}

ServedModels ModelShelf::ServedFor(GraphKey graph,
                                   const std::shared_ptr<const Graph>& public_graph) {
  return SafeFor(graph, public_graph)->served;
}

std::shared_ptr<const ModelShelf::Entry> ModelShelf::SafeFor(
    GraphKey graph, const std::shared_ptr<const Graph>& public_graph) {
  std::shared_ptr<const Entry> entry = Get(graph);
  std::shared_ptr<Entry> next;
  for (const std::shared_ptr<const LiveModel>& model : entry->InMemory()) {
    if (model->learned().orfp == nullptr ||
        model->reuse_count() >= public_graph->names().reuse_count())
      continue;
    if (next == nullptr) next = std::make_shared<Entry>(*entry);
    next->Replace(*model,
                  std::make_shared<const LiveModel>(model->WithoutReusedNumbers(public_graph)));
  }
  if (next == nullptr) return entry;
  // This spares the next request the same work, unless the entry has been replaced meanwhile.
  const MutexLock lock(entries_mutex_);
  if (const auto found = entries_.find(graph); found != entries_.end() && found->second == entry)
    found->second = next;
  return next;
}

void ModelShelf::Publish(GraphKey graph, Entry entry) {
  // After the swap this holds the old entry, which is freed outside the lock.
  auto shared = std::make_shared<const Entry>(std::move(entry));
  const MutexLock lock(entries_mutex_);
  entries_[graph].swap(shared);
}

absl::StatusOr<std::shared_ptr<const Graph>> ModelShelf::LatestGraph(GraphKey graph) const {
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  for (const auto& [name, entry] : catalog->graphs) {
    if (entry.key == graph) return entry.public_graph;
  }
  return Error(Reason::kGraphNotFound, "graph: it has been deleted");
}

absl::StatusOr<std::shared_ptr<const LiveModel>> ModelShelf::Read(GraphKey graph,
                                                                  const v1::ModelIndex& index,
                                                                  uint64_t version) const {
  LINKREC_ASSIGN_OR_RETURN(const v1::ModelInfo* const info, FindModel(index, version));
  LINKREC_ASSIGN_OR_RETURN(LearnedModel learned, ReadModel(store_, graph, version));
  LiveModel model(*info, std::move(learned));
  LINKREC_ASSIGN_OR_RETURN(const auto current, LatestGraph(graph));
  LINKREC_RETURN_IF_ERROR(model.CatchUp(current));
  return std::make_shared<const LiveModel>(std::move(model));
}

absl::StatusOr<std::vector<std::string>> ModelShelf::LoadAll(
    absl::FunctionRef<absl::Status()> replace_store) {
  const MutexLock lock(change_mutex_);
  LINKREC_RETURN_IF_ERROR(replace_store());
  std::vector<std::string> faults;
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  const absl::Status checked =
      Attempt("checking them", [&] { return store_.DropDamagedModelFiles(*catalog); });
  if (!checked.ok())
    faults.push_back(fmt::format("the models' files are not checked: {}", MessageOf(checked)));
  for (const auto& [name, entry] : catalog->graphs) {
    const absl::Status status = LoadOrPostpone(entry.key);
    const auto model = Get(entry.key)->served.for_auto;
    if (model != nullptr && model->is_outdated()) {
      faults.push_back(fmt::format(
          "the ranker of graph {} needs features that this version does not have, so a formula "
          "answers until the graph is trained again",
          name));
    }
    if (status.ok()) continue;
    faults.push_back(fmt::format(
        "the models of graph {} are set aside until {}: {}", name,
        absl::IsDataLoss(status) ? "it is trained again" : "they can be read", MessageOf(status)));
  }
  return faults;
}

bool ModelShelf::IsPostponed(GraphKey graph) const {
  const MutexLock lock(entries_mutex_);
  return postponed_.contains(graph);
}

absl::Status ModelShelf::LoadPostponed() {
  MutexLock looking(entries_mutex_);
  const std::set<GraphKey> graphs = postponed_;
  looking.Unlock();
  absl::Status all;
  for (const GraphKey graph : graphs) {
    const MutexLock lock(change_mutex_);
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
  absl::Status status = Attempt("loading them", [&] {
    change_mutex_.AssertHeld();
    return Load(graph);
  });
  const MutexLock lock(entries_mutex_);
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
  if (!LatestGraph(graph).ok()) return absl::OkStatus();
  Entry entry;
  LINKREC_ASSIGN_OR_RETURN(entry.index, ReadModelIndex(store_, graph));
  const uint64_t for_orfp = entry.index.orfp_version();
  const uint64_t for_auto = entry.index.auto_version();
  if (for_orfp == 0 && for_auto == 0) return absl::OkStatus();

  Entry unserved = entry;
  unserved.index.clear_orfp_version();
  unserved.index.clear_auto_version();
  // What a snapshot replaces is served until its successor is ready.
  absl::Cleanup set_aside = [&] {
    const OnNoMemory waiting(OnNoMemory::kWait);
    change_mutex_.AssertHeld();
    Publish(graph, std::move(unserved));
  };
  if (for_orfp != 0) {
    LINKREC_ASSIGN_OR_RETURN(entry.served.for_orfp, Read(graph, entry.index, for_orfp));
  }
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
                               std::string_view body, std::vector<uint64_t> dropped) {
  const uint64_t version = model->info().version();
  const std::set<uint64_t> in_experiment = InExperiment(graph);
  for (const uint64_t used : in_experiment) {
    if (auto guest = entry.Find(used)) entry.guests[used].model = std::move(guest);
  }
  if (model->info().has_ranker()) {
    entry.index.set_auto_version(version);
    entry.served.for_auto = model;
  }
  if (model->learned().orfp != nullptr) {
    entry.index.set_orfp_version(version);
    entry.served.for_orfp = std::move(model);
  }
  for (const uint64_t old : Prune(entry.index, in_experiment)) dropped.push_back(old);
  for (const uint64_t old : dropped) entry.guests.erase(old);
  entry.guests.erase(entry.index.auto_version());
  entry.guests.erase(entry.index.orfp_version());
  absl::Status stored = store_.ChangeModels(
      graph, {EncodeModelIndex(entry.index), version, body, std::move(dropped)});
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
  MutexLock lock(change_mutex_);
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
  if (change != 0 && Get(graph)->index.last_change() == change)
    return *Get(graph)->index.models().rbegin();

  // Catching up is slow, so it is done outside the lock.
  lock.Unlock();
  LINKREC_ASSIGN_OR_RETURN(auto latest, LatestGraph(graph));
  if (KnowsDeletedNodes(model.learned(), *latest))
    model = LiveModel(model.info(), WithoutDeletedNodes(model.learned(), *latest));
  LINKREC_RETURN_IF_ERROR(model.CatchUp(latest, 0, progress));
  LINKREC_RETURN_IF_ERROR(progress.Report(1));
  lock.Lock();

  // A node that was deleted meanwhile may have left the files already, and must not come back. One
  // that is deleted from now on is erased by someone who needs this lock.
  LINKREC_ASSIGN_OR_RETURN(latest, LatestGraph(graph));
  // What was written meanwhile may be too much to leave to the first reader.
  if (model.profiles() != nullptr) model.profiles()->Of(latest);
  const std::string body = EncodeModel(WithoutDeletedNodes(model.learned(), *latest));
  Entry entry = *Get(graph);
  entry.index.set_last_change(change);
  model.set_version(std::max(model.info().version(), NextVersion(graph)));
  std::vector<uint64_t> damaged;
  if (entry.served == ServedModels()) {
    // Those that were set aside as damaged were only kept for their version numbers.
    auto& models = *entry.index.mutable_models();
    for (auto old = models.begin(); old != models.end();) {
      const absl::Status read = ReadModel(store_, graph, old->version()).status();
      if (!read.ok() && !absl::IsDataLoss(read)) return read;
      if (!read.ok()) damaged.push_back(old->version());
      old = read.ok() ? old + 1 : models.erase(old);
    }
  }
  const v1::ModelInfo info = *entry.index.add_models() = model.info();
  LINKREC_RETURN_IF_ERROR(Serve(graph, std::move(entry),
                                std::make_shared<const LiveModel>(std::move(model)), body,
                                std::move(damaged)));
  return info;
}

absl::Status ModelShelf::Use(GraphKey graph, uint64_t version, uint64_t change) {
  const MutexLock lock(change_mutex_);
  LINKREC_RETURN_IF_ERROR(EnsureLoaded(graph));
  Entry entry = *Get(graph);
  entry.index.set_last_change(change);
  LINKREC_ASSIGN_OR_RETURN(auto model, Read(graph, entry.index, version));
  return Serve(graph, std::move(entry), std::move(model), {});
}

void ModelShelf::Prepare(const Catalog& next) const {
  for (const auto& [name, graph] : next.graphs) {
    for (const std::shared_ptr<const LiveModel>& model : Get(graph.key)->InMemory()) {
      if (model->profiles() != nullptr) model->profiles()->Prepare(graph.public_graph);
    }
  }
}

absl::Status ModelShelf::CatchUp(const Progress& progress) {
  const MutexLock lock(change_mutex_);
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  for (const auto& named : catalog->graphs) {
    const CatalogEntry& graph = named.second;
    const std::shared_ptr<const Entry> entry = Get(graph.key);
    std::optional<Entry> changed;
    for (const std::shared_ptr<const LiveModel>& model : entry->InMemory()) {
      if (model->HasCaughtUpWith(*graph.public_graph)) continue;
      LiveModel next = *model;
      LINKREC_RETURN_IF_ERROR(next.CatchUp(graph.public_graph, 0, progress));
      if (!changed) changed = *entry;
      changed->Replace(*model, std::make_shared<const LiveModel>(std::move(next)));
    }
    if (changed) Publish(graph.key, *std::move(changed));
  }
  return absl::OkStatus();
}

}  // namespace linkrec

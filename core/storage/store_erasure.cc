// The parts of Store that make deleted records leave the disk.

#include <ctime>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/storage/database.h"
#include "core/storage/store.h"
#include "core/storage/store_reader.h"

namespace linkrec {

PendingErasures Store::pending_erasures() const {
  const MutexLock lock(status_mutex_);
  return pending_erasures_;
}

absl::Status Store::LoadPendingErasures() {
  LINKREC_ASSIGN_OR_RETURN(PendingErasures stored, ReadPendingErasures(*db_));
  const MutexLock lock(status_mutex_);
  pending_erasures_.swap(stored);
  return absl::OkStatus();
}

PendingErasures Store::ErasuresAfter(const Catalog& before, const Catalog& after) const {
  PendingErasures erasures;
  for (const auto& [name, entry] : before.graphs) {
    const CatalogEntry* kept = SameGraph(after, name, entry.key);
    const NameTable& names = entry.graph->names();
    const uint64_t nodes = kept == nullptr
                               ? names.named_count()
                               : kept->graph->names().erased_count() - names.erased_count();
    // The hash of an id that is freed, or has expired, must leave the files too, and so must the
    // values of an attribute that is dropped, and the journal's notes of an id that was no node.
    if (kept != nullptr && nodes == 0 &&
        kept->journal->erased_count() == entry.journal->erased_count() &&
        kept->erased_ids->size() >= entry.erased_ids->size() &&
        kept->graph->attributes().dropped_count() == entry.graph->attributes().dropped_count())
      continue;
    records::PendingErasure pending{.since = std::time(nullptr)};
    const MutexLock lock(status_mutex_);
    if (pending_erasures_.contains(entry.key)) pending = pending_erasures_.at(entry.key);
    erasures[entry.key] = {after.revision, pending.since, pending.nodes + nodes};
  }
  return erasures;
}

absl::Status Store::RewriteFiles(GraphKey graph) {
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  const ReaderLock lock(db_mutex_);
  const MutexLock compacting(compaction_mutex_);
  LINKREC_RETURN_IF_ERROR(damage());
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  LINKREC_RETURN_IF_ERROR(CheckMemory("rewriting the store's files", kTableWritingMemory));
  const OnNoMemory waiting(OnNoMemory::kWait);
  const Database& db = *db_;
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.exclusive_manual_compaction = false;
  LINKREC_RETURN_IF_ERROR(NoteFault(db.Flush()));
  for (const auto& [family, prefix] : {std::pair(db->DefaultColumnFamily(), &records::GraphPrefix),
                                       {db.models(), &records::ModelsPrefix}}) {
    const std::string begin = prefix(graph);
    const std::string end = prefix(graph + 1);
    const rocksdb::Slice from(begin);
    const rocksdb::Slice to(end);
    // Running out of room here would stop all writes.
    const rocksdb::Range range(from, to);
    uint64_t bytes = 0;
    db->GetApproximateSizes(family, &range, 1, &bytes).PermitUncheckedError();
    LINKREC_RETURN_IF_ERROR(CheckRoom(bytes));
    LINKREC_RETURN_IF_ERROR(NoteFault(StatusOf(db->CompactRange(options, family, &from, &to))));
  }
  return absl::OkStatus();
}

absl::Status Store::FinishErasure(GraphKey graph, const records::PendingErasure& done,
                                  Time started) {
  const ReaderLock lock(db_mutex_);
  const MutexLock writing(write_mutex_);
  records::PendingErasure rest = pending_erasures()[graph];
  const bool finished = rest == done || rest == records::PendingErasure();
  rest.nodes -= std::min(rest.nodes, done.nodes);
  rest.since = started;
  RecordBatch batch(*db_);
  if (finished) {
    batch.Delete(records::ErasureKey(graph));
  } else {
    batch.Put(records::ErasureKey(graph), records::EncodePendingErasure(rest));
  }
  LINKREC_RETURN_IF_ERROR(Write(batch, [](Inventory&) {}));
  const MutexLock noting(status_mutex_);
  if (finished) {
    pending_erasures_.erase(graph);
  } else {
    pending_erasures_.at(graph) = rest;
  }
  return absl::OkStatus();
}

}  // namespace linkrec

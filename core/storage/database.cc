#include "core/storage/database.h"

#include <algorithm>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/storage/records.h"
#include "rocksdb/listener.h"

namespace linkrec {
namespace {

constexpr char kModelsFamily[] = "models";

// A commit this large is moved from the log to a table at once, to keep restarts quick.
constexpr size_t kFlushBytes = 4 << 20;

// The store recovers by opening the database again, which also settles whether the write that
// failed is in it.
class NoAutomaticRecovery : public rocksdb::EventListener {
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* automatically) override {
    *automatically = false;
  }
};

// RocksDB's own log file would stop the process once a write to it has found the disk full. What
// goes wrong reaches the store as a status anyway.
class NoLog : public rocksdb::Logger {
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::Options DatabaseOptions() {
  rocksdb::Options options;
  options.create_missing_column_families = true;
  // Recovery stops at the first bad record of the log. RevisionMark tells a torn write from damage.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  options.compression = rocksdb::kLZ4Compression;
  // Both bound the log that a restart replays.
  options.write_buffer_size = 32 << 20;
  options.max_total_wal_size = 64 << 20;
  // Space that is reserved ahead would make a disk full early.
  options.allow_fallocate = false;
  options.max_bgerror_resume_count = 0;
  options.listeners.push_back(std::make_shared<NoAutomaticRecovery>());
  options.db_host_id = "";
  options.max_open_files = 512;
  options.info_log = std::make_shared<NoLog>();
  return options;
}

}  // namespace

absl::Status Damaged(std::string_view cause) {
  return absl::DataLossError(fmt::format("the store is damaged: {}", cause));
}

absl::Status StatusOf(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const std::string cause = status.ToString();
  if (status.IsCorruption()) return Damaged(cause);
  if (status.IsNoSpace() || cause.ends_with("Disk quota exceeded") ||
      cause.ends_with("File too large")) {
    return Error(Reason::kDiskFull, "the disk is full: {}", cause);
  }
  return absl::UnavailableError(cause);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(rocksdb::Env& env,
                                                         const std::filesystem::path& folder,
                                                         Mode mode) {
  rocksdb::Options options = DatabaseOptions();
  options.env = &env;
  options.create_if_missing = mode == Mode::kCreate;
  const std::string path = folder / "db";
  std::vector<std::string> present;
  rocksdb::DB::ListColumnFamilies(options, path, &present).PermitUncheckedError();
  std::vector<rocksdb::ColumnFamilyDescriptor> families = {
      {rocksdb::kDefaultColumnFamilyName, options}};
  if (mode != Mode::kRead || std::ranges::count(present, kModelsFamily) > 0) {
    families.emplace_back(kModelsFamily, options);
  }
  std::unique_ptr<Database> database(new Database);
  rocksdb::DB* db = nullptr;
  LINKREC_RETURN_IF_ERROR(
      StatusOf(mode == Mode::kRead
                   ? rocksdb::DB::OpenForReadOnly(options, path, families, &database->handles_, &db)
                   : rocksdb::DB::Open(options, path, families, &database->handles_, &db)));
  database->db_.reset(db);
  return database;
}

Database::~Database() {
  if (db_ == nullptr) return;
  for (auto* handle : handles_) db_->DestroyColumnFamilyHandle(handle).PermitUncheckedError();
}

absl::StatusOr<Revision> Database::ReadRevision() const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, records::kRevisionKey, &value);
  if (!status.ok() && !status.IsNotFound()) return Damaged(status.ToString());
  return ByteReader(value).Varint();
}

absl::Status Database::WriteSynced(rocksdb::WriteBatch& batch) const {
  rocksdb::WriteOptions synced;
  synced.sync = true;
  LINKREC_RETURN_IF_ERROR(StatusOf(db_->Write(synced, &batch)));
  // The log already holds the data.
  if (batch.GetDataSize() >= kFlushBytes) Flush(/*wait=*/false).IgnoreError();
  return absl::OkStatus();
}

absl::Status Database::Flush(bool wait) const {
  rocksdb::FlushOptions options;
  options.wait = wait;
  return StatusOf(db_->Flush(options, handles_));
}

absl::Status Database::ClearModels() {
  LINKREC_RETURN_IF_ERROR(StatusOf(db_->DropColumnFamily(models())));
  rocksdb::ColumnFamilyHandle* empty = nullptr;
  LINKREC_RETURN_IF_ERROR(
      StatusOf(db_->CreateColumnFamily(DatabaseOptions(), kModelsFamily, &empty)));
  return StatusOf(db_->DestroyColumnFamilyHandle(std::exchange(handles_.back(), empty)));
}

}  // namespace linkrec

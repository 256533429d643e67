#include "core/storage/database.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/base/attempt.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/file_limit.h"
#include "core/storage/record_types.h"
#include "rocksdb/listener.h"
#include "rocksdb/sst_file_reader.h"
#include "rocksdb/table.h"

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
  // These two bound the log that a restart replays.
  options.write_buffer_size = 32 << 20;
  options.max_total_wal_size = 64 << 20;
  // Space that is reserved ahead would make a disk full early.
  options.allow_fallocate = false;
  options.max_bgerror_resume_count = 0;
  options.listeners.push_back(std::make_shared<NoAutomaticRecovery>());
  options.db_host_id = "";
  options.max_open_files = ReservedFiles() / 2;
  // More would only take memory for their stacks.
  options.max_file_opening_threads = 1;
  // Later versions of RocksDB default to tables that 7.8 cannot read.
  rocksdb::BlockBasedTableOptions tables;
  tables.format_version = 5;
  tables.checksum = rocksdb::kXXH3;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  options.info_log = std::make_shared<NoLog>();
  return options;
}

// Nothing is read twice, so nothing is worth caching.
rocksdb::ReadOptions Uncached() {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return options;
}

// RocksDB passes on the system's error only as text, and calls some of them corruption.
bool Mentions(std::string_view cause, std::initializer_list<int> errors) {
  return std::ranges::any_of(errors, [&](int error) {
    return cause.find(std::generic_category().message(error)) != std::string_view::npos;
  });
}

// RocksDB's text often blames the file that it was reading when it met the damage of another, and
// calls a missing table by LevelDB's name.
std::string DescribeDamage(const std::string& cause) {
  const bool missing = Mentions(cause, {ENOENT});
  for (const char* extension : {".sst", ".ldb"}) {
    const size_t end = cause.find(extension);
    if (end == std::string::npos) continue;
    const size_t begin = cause.find_last_not_of("0123456789", end - 1) + 1;
    const std::string table = fmt::format("the table db/{}.sst", cause.substr(begin, end - begin));
    if (missing)
      return table + " is missing, or the list of files (db/MANIFEST-*) has lost its end";
    if (absl::StrContains(cause, "unsupported format_version")) {
      return table +
             " is garbled, or is from a linkrecd built with a later RocksDB, which can still "
             "export it";
    }
    return fmt::format("{} is cut short or garbled ({})", table,
                       cause.substr(0, cause.find(" in file ", end)));
  }
  return missing ? "a file is missing: " + cause : cause;
}

// When a table's footer is bad, RocksDB does not say which table it is.
rocksdb::Status WithTableNamed(const rocksdb::Status& status, const rocksdb::Options& options,
                               const std::filesystem::path& folder) {
  const std::string cause = status.ToString();
  if (!status.IsCorruption() || absl::StrContains(cause, ".sst") ||
      absl::StrContains(cause, ".ldb"))
    return status;
  std::vector<std::string> files;
  options.env->GetChildren(folder, &files).PermitUncheckedError();
  std::ranges::sort(files);
  for (const std::string& file : files) {
    if (!file.ends_with(".sst")) continue;
    const rocksdb::Status opened = rocksdb::SstFileReader(options).Open(folder / file);
    if (opened.IsCorruption()) return rocksdb::Status::Corruption(file, opened.getState());
  }
  return status;
}

}  // namespace

bool IsDeviceError(const absl::Status& status) {
  return absl::IsUnavailable(status) && Mentions(MessageOf(status), {EIO, EBADMSG, EUCLEAN});
}

absl::Status Damaged(std::string_view cause) {
  return absl::DataLossError(fmt::format("the store is damaged: {}", cause));
}

absl::Status StatusOf(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const std::string cause = status.ToString();
  if (status.IsNoSpace() || Mentions(cause, {EDQUOT, EFBIG}))
    return Error(Reason::kDiskFull, "the disk is full: {}", cause);
  if (Mentions(cause, {EACCES, EAGAIN, EBADMSG, EIO, EMFILE, ENFILE, ENOMEM, ESTALE, EUCLEAN}))
    return absl::UnavailableError(cause);
  if (status.IsCorruption() || Mentions(cause, {ENOENT})) return Damaged(DescribeDamage(cause));
  return absl::UnavailableError(cause);
}

void Cursor::Seek(std::string_view key) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  iterator_->Seek(key);
}

void Cursor::Next() {
  const OnNoMemory waiting(OnNoMemory::kWait);
  iterator_->Next();
}

void RecordBatch::MakeRoom(size_t bytes) {
  constexpr size_t kMostFramingBytes = 32;
  // The batch's buffer is a string of its own, which it only shows as constant.
  auto& buffer = const_cast<std::string&>(batch_.Data());
  const size_t needed = buffer.size() + bytes + kMostFramingBytes;
  if (needed > buffer.capacity()) buffer.reserve(std::max(needed, 2 * buffer.capacity()));
}

void RecordBatch::Put(std::string_view key, std::string_view value) {
  MakeRoom(key.size() + value.size());
  batch_.Put(db_.FamilyOf(key), key, value);
}

void RecordBatch::Delete(std::string_view key) {
  MakeRoom(key.size());
  batch_.Delete(db_.FamilyOf(key), key);
}

void RecordBatch::DeleteRange(std::string_view begin, std::string_view end) {
  // RocksDB 7.8 aborts if a sync fails in a compaction that has a range deletion and keeps no
  // record. The other family always keeps the revision, but that of the models can end up empty. It
  // has few keys, so they are deleted one by one, unless they cannot be read.
  if (db_.FamilyOf(begin) != db_->DefaultColumnFamily()) {
    Cursor cursor = db_.Scan(db_.models());
    for (cursor.Seek(begin); cursor.IsAt() && cursor.key() < end; cursor.Next())
      Delete(cursor.key());
    if (cursor.status().ok()) return;
  }
  MakeRoom(begin.size() + end.size());
  batch_.DeleteRange(db_.FamilyOf(begin), begin, end);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(rocksdb::Env& env,
                                                         const std::filesystem::path& folder,
                                                         Mode mode) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  rocksdb::Options options = DatabaseOptions();
  options.env = &env;
  options.create_if_missing = mode == Mode::kCreate;
  const std::string path = folder / "db";
  std::vector<std::string> present;
  if (mode == Mode::kRead) {
    LINKREC_RETURN_IF_ERROR(CheckRecordTypes(env, path));
    LINKREC_RETURN_IF_ERROR(StatusOf(rocksdb::DB::ListColumnFamilies(options, path, &present)));
  }
  std::vector<rocksdb::ColumnFamilyDescriptor> families = {
      {rocksdb::kDefaultColumnFamilyName, options}};
  if (mode != Mode::kRead || std::ranges::count(present, kModelsFamily) > 0) {
    families.emplace_back(kModelsFamily, options);
  }
  std::unique_ptr<Database> database(new Database);
  rocksdb::DB* db = nullptr;
  const rocksdb::Status opened =
      mode == Mode::kRead
          ? rocksdb::DB::OpenForReadOnly(options, path, families, &database->handles_, &db)
          : rocksdb::DB::Open(options, path, families, &database->handles_, &db);
  LINKREC_RETURN_IF_ERROR(StatusOf(WithTableNamed(opened, options, path)));
  database->db_.reset(db);
  return database;
}

Database::~Database() {
  const OnNoMemory waiting(OnNoMemory::kWait);
  if (db_ == nullptr) return;
  for (auto* handle : handles_) db_->DestroyColumnFamilyHandle(handle).PermitUncheckedError();
  db_.reset();
}

rocksdb::ColumnFamilyHandle* Database::FamilyOf(std::string_view key) const {
  return key.starts_with(records::kModelsPrefix) ? models() : db_->DefaultColumnFamily();
}

absl::StatusOr<std::optional<std::string>> Database::Get(std::string_view key) const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  std::string value;
  const rocksdb::Status status = db_->Get(Uncached(), FamilyOf(key), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  LINKREC_RETURN_IF_ERROR(StatusOf(status));
  return value;
}

Cursor Database::Scan(rocksdb::ColumnFamilyHandle* family) const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  return Cursor(db_->NewIterator(Uncached(), family));
}

absl::StatusOr<std::vector<Cursor>> Database::ScanAll() const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  std::vector<rocksdb::Iterator*> opened;
  LINKREC_RETURN_IF_ERROR(StatusOf(db_->NewIterators(Uncached(), handles_, &opened)));
  return std::vector<Cursor>(opened.begin(), opened.end());
}

absl::StatusOr<Revision> Database::ReadRevision() const {
  LINKREC_ASSIGN_OR_RETURN(const std::optional<std::string> value, Get(records::kRevisionKey));
  return value ? ByteReader(*value).Varint() : 0;
}

absl::StatusOr<std::optional<records::Checksum>> Database::ReadChecksum() const {
  LINKREC_ASSIGN_OR_RETURN(const Revision revision, ReadRevision());
  LINKREC_ASSIGN_OR_RETURN(const std::optional<std::string> value, Get(records::kChecksumKey));
  const std::optional<records::Checksum> checksum = records::DecodeChecksum(value.value_or(""));
  return checksum && checksum->revision == revision ? checksum : std::nullopt;
}

std::set<std::string> Database::Tables() const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  std::vector<rocksdb::LiveFileMetaData> tables;
  db_->GetLiveFilesMetaData(&tables);
  std::set<std::string> names;
  for (const auto& table : tables) names.insert(std::filesystem::path(table.name).filename());
  return names;
}

absl::Status Database::WriteSynced(RecordBatch& batch) const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  rocksdb::WriteOptions synced;
  synced.sync = true;
  LINKREC_RETURN_IF_ERROR(StatusOf(db_->Write(synced, &batch.batch_)));
  // The log already holds the data.
  if (batch.size() >= kFlushBytes) Flush(/*wait=*/false).IgnoreError();
  return absl::OkStatus();
}

absl::Status Database::Flush(bool wait) const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  rocksdb::FlushOptions options;
  options.wait = wait;
  return StatusOf(db_->Flush(options, handles_));
}

absl::Status Database::ClearModels() {
  const OnNoMemory waiting(OnNoMemory::kWait);
  LINKREC_RETURN_IF_ERROR(StatusOf(db_->DropColumnFamily(models())));
  rocksdb::ColumnFamilyHandle* empty = nullptr;
  LINKREC_RETURN_IF_ERROR(
      StatusOf(db_->CreateColumnFamily(DatabaseOptions(), kModelsFamily, &empty)));
  return StatusOf(db_->DestroyColumnFamilyHandle(std::exchange(handles_.back(), empty)));
}

}  // namespace linkrec

#include "core/storage/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <memory>
#include <string>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/storage/database.h"
#include "core/storage/format.h"
#include "core/storage/revision_mark.h"
#include "rocksdb/env.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

constexpr char kFormatFile[] = "FORMAT";
constexpr char kNewFormatFile[] = "FORMAT.new";
constexpr char kRebuiltFolder[] = "rebuilt";
constexpr char kNextFormatFile[] = "FORMAT.next";
constexpr absl::string_view kFormatWords = "linkrec store format ";

std::string FormatLine() { return std::string(kFormatWords) + std::to_string(kStoreFormat); }

// Returns the format that the text of a FORMAT file names, or 0 if it names none.
uint64_t FormatIn(const std::string& text) {
  absl::string_view rest = absl::StripAsciiWhitespace(text);
  uint64_t format = 0;
  return absl::ConsumePrefix(&rest, kFormatWords) && absl::SimpleAtoi(rest, &format) ? format : 0;
}

absl::Status Unusable(const fs::path& folder, const std::string& cause) {
  return absl::FailedPreconditionError(
      fmt::format("cannot use the folder {}: {}", folder.string(), cause));
}

absl::Status Check(const fs::path& folder, const rocksdb::Status& status) {
  return status.ok() ? absl::OkStatus() : Unusable(folder, status.ToString());
}

absl::Status SyncFolder(rocksdb::Env& env, const fs::path& folder) {
  std::unique_ptr<rocksdb::Directory> directory;
  LINKREC_RETURN_IF_ERROR(Check(folder, env.NewDirectory(folder, &directory)));
  return Check(folder, directory->Fsync());
}

absl::StatusOr<std::vector<std::string>> EntriesOf(rocksdb::Env& env, const fs::path& folder) {
  std::vector<std::string> entries;
  LINKREC_RETURN_IF_ERROR(Check(folder, env.GetChildren(folder, &entries)));
  std::erase(entries, "lost+found");  // at the root of every ext4 volume
  return entries;
}

absl::Status Remove(rocksdb::Env& env, const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return error ? Unusable(path.parent_path(), error.message())
               : SyncFolder(env, path.parent_path());
}

absl::Status Rename(rocksdb::Env& env, const fs::path& from, const fs::path& to) {
  LINKREC_RETURN_IF_ERROR(Check(to.parent_path(), env.RenameFile(from, to)));
  return SyncFolder(env, to.parent_path());
}

absl::Status BadFormatFile(const fs::path& folder, std::string_view how) {
  return Unusable(folder, fmt::format("its FORMAT file is {}. If nothing else is, write that file "
                                      "again with the one line \"{}\"; otherwise restore a backup",
                                      how, FormatLine()));
}

}  // namespace

absl::StatusOr<FolderLock> FolderLock::Take(const fs::path& folder) {
  FolderLock lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.file_ < 0) return Unusable(folder, std::generic_category().message(errno));
  // Where the file system has no such locks, RocksDB's own still keeps out a second server.
  if (flock(lock.file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return Unusable(folder, "another linkrecd is using it");
  }
  return lock;
}

bool FolderLock::IsAt(const fs::path& folder) const {
  struct stat locked {};
  struct stat named {};
  return fstat(file_, &locked) == 0 && stat(folder.c_str(), &named) == 0 &&
         locked.st_dev == named.st_dev && locked.st_ino == named.st_ino;
}

FolderLock::~FolderLock() {
  if (file_ >= 0) close(file_);
}

absl::Status CreatePrivateFolder(rocksdb::Env& env, const fs::path& folder) {
  std::error_code error;
  const bool created = fs::create_directories(folder, error);
  if (error) return Unusable(folder, error.message());
  // This fails for a volume that belongs to another user. What is made in it is private all the
  // same.
  LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> entries, EntriesOf(env, folder));
  if (entries.empty()) fs::permissions(folder, fs::perms::owner_all, error);
  return created ? SyncFolder(env, folder / "..") : absl::OkStatus();
}

absl::Status CheckVersion(rocksdb::Env& env, const fs::path& folder) {
  if (env.FileExists(folder / kFormatFile).IsNotFound()) {
    if (env.FileExists(folder / "db" / "CURRENT").ok()) return BadFormatFile(folder, "missing");
    return Unusable(folder, "it is neither empty nor a linkrec store (it has no FORMAT file)");
  }
  std::string line;
  LINKREC_RETURN_IF_ERROR(Check(folder, ReadFileToString(&env, folder / kFormatFile, &line)));
  const uint64_t format = FormatIn(line);
  if (IsReadableFormat(format)) return absl::OkStatus();
  if (format == 0) return BadFormatFile(folder, "damaged");
  return Unusable(folder,
                  fmt::format("its FORMAT file says \"{}{}\", and this linkrecd reads only "
                              "formats up to {}; use the version that wrote it, or a later one",
                              std::string(kFormatWords), format, kStoreFormat));
}

absl::Status MigrateFolder(rocksdb::Env& env, const fs::path& folder) {
  std::string line;
  LINKREC_RETURN_IF_ERROR(StatusOf(ReadFileToString(&env, folder / kFormatFile, &line)));
  if (FormatIn(line) == kStoreFormat) return absl::OkStatus();
  LINKREC_RETURN_IF_ERROR(
      StatusOf(WriteStringToFile(&env, FormatLine() + "\n", folder / kNextFormatFile, true)));
  return Rename(env, folder / kNextFormatFile, folder / kFormatFile);
}

absl::Status CheckFormatFile(rocksdb::Env& env, const fs::path& folder) {
  std::string line;
  LINKREC_RETURN_IF_ERROR(StatusOf(ReadFileToString(&env, folder / kFormatFile, &line)));
  return IsReadableFormat(FormatIn(line)) ? absl::OkStatus()
                                          : Damaged("its FORMAT file is garbled");
}

absl::StatusOr<FolderState> PrepareFolder(rocksdb::Env& env, const fs::path& folder) {
  LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> entries, EntriesOf(env, folder));
  const auto has = [&](const char* name) { return std::ranges::count(entries, name) > 0; };
  if (has(kFormatFile) || !(entries.empty() || has(kNewFormatFile))) {
    LINKREC_RETURN_IF_ERROR(CheckVersion(env, folder));
    // A copy may have lost its permissions.
    std::error_code ignored;
    fs::permissions(folder / "db", fs::perms::owner_all, ignored);
    return FolderState::kExisting;
  }
  LINKREC_RETURN_IF_ERROR(
      Check(folder, WriteStringToFile(&env, FormatLine() + "\n", folder / kNewFormatFile, true)));
  // The folder itself may have been made by someone else, with wider permissions.
  LINKREC_RETURN_IF_ERROR(CreatePrivateFolder(env, folder / "db"));
  return FolderState::kNew;
}

absl::Status SealFolder(rocksdb::Env& env, const fs::path& folder) {
  return Rename(env, folder / kNewFormatFile, folder / kFormatFile);
}

fs::path FolderOfCurrentStore(const fs::path& folder) {
  std::error_code unknown;
  return fs::exists(folder / kRebuiltFolder / "db", unknown) ? folder / kRebuiltFolder : folder;
}

absl::Status ReplaceByRebuiltStore(rocksdb::Env& env, const fs::path& folder) {
  // An earlier attempt may have failed halfway.
  LINKREC_RETURN_IF_ERROR(AdoptRebuiltStore(env, folder));
  LINKREC_RETURN_IF_ERROR(Remove(env, folder / kRebuiltFolder));
  LINKREC_RETURN_IF_ERROR(Rename(env, folder / kRebuildingFolder, folder / kRebuiltFolder));
  return AdoptRebuiltStore(env, folder);
}

absl::Status AdoptRebuiltStore(rocksdb::Env& env, const fs::path& folder) {
  const fs::path rebuilt = folder / kRebuiltFolder;
  if (env.FileExists(rebuilt / kFormatFile).IsNotFound()) return absl::OkStatus();
  LINKREC_RETURN_IF_ERROR(CheckVersion(env, rebuilt));
  LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> entries, EntriesOf(env, rebuilt));
  if (std::ranges::count(entries, "db") > 0) {
    LINKREC_RETURN_IF_ERROR(Remove(env, RevisionMark::Path(folder)));
    LINKREC_RETURN_IF_ERROR(Remove(env, folder / "db"));
    LINKREC_RETURN_IF_ERROR(Rename(env, rebuilt / "db", folder / "db"));
  }
  LINKREC_RETURN_IF_ERROR(Rename(env, rebuilt / kFormatFile, folder / kFormatFile));
  return Remove(env, rebuilt);
}

absl::Status CheckRoomForStore(const fs::path& folder, bool replace) {
  LINKREC_ASSIGN_OR_RETURN(std::vector<std::string> entries,
                           EntriesOf(*rocksdb::Env::Default(), folder));
  const auto has = [&](const char* name) { return std::ranges::count(entries, name) > 0; };
  std::error_code unknown;
  if (has(kFormatFile) || has(kNewFormatFile) || fs::exists(folder / "db" / "CURRENT", unknown) ||
      (has(kStagingFolder) && has("db"))) {
    return replace ? absl::OkStatus()
                   : Unusable(folder, "it holds a store; give --replace to delete that");
  }
  std::erase(entries, kStagingFolder);
  if (entries.empty() || (replace && !has("db"))) return absl::OkStatus();
  return Unusable(folder,
                  fmt::format("it holds no store, but other files, such as {}; move them away",
                              Quoted(entries[0])));
}

absl::Status MoveStore(rocksdb::Env& env, const fs::path& from, const fs::path& to) {
  for (const fs::path& old : {to / kRebuiltFolder, to / kFormatFile, to / kNewFormatFile,
                              RevisionMark::Path(to), to / "db"}) {
    LINKREC_RETURN_IF_ERROR(Remove(env, old));
  }
  for (const char* part : {"db", kFormatFile})
    LINKREC_RETURN_IF_ERROR(Rename(env, from / part, to / part));
  return absl::OkStatus();
}

}  // namespace linkrec

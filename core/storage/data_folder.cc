#include "core/storage/data_folder.h"

#include <memory>
#include <string>
#include <system_error>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/storage/records.h"
#include "rocksdb/env.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

constexpr char kFormatFile[] = "FORMAT";
constexpr char kNewFormatFile[] = "FORMAT.new";

std::string FormatLine() { return fmt::format("linkrec store format {}", records::kFormatVersion); }

absl::Status Unusable(const fs::path& folder, const std::string& cause) {
  return absl::FailedPreconditionError(
      fmt::format("cannot use the data folder {}: {}", folder.string(), cause));
}

absl::Status Check(const fs::path& folder, const rocksdb::Status& status) {
  return status.ok() ? absl::OkStatus() : Unusable(folder, status.ToString());
}

absl::Status SyncFolder(rocksdb::Env& env, const fs::path& folder) {
  std::unique_ptr<rocksdb::Directory> directory;
  LINKREC_RETURN_IF_ERROR(Check(folder, env.NewDirectory(folder, &directory)));
  return Check(folder, directory->Fsync());
}

absl::Status CheckVersion(rocksdb::Env& env, const fs::path& folder) {
  std::string line;
  LINKREC_RETURN_IF_ERROR(Check(folder, ReadFileToString(&env, folder / kFormatFile, &line)));
  absl::StripAsciiWhitespace(&line);
  if (line == FormatLine()) return absl::OkStatus();
  return Unusable(folder, fmt::format("it holds {}, and this linkrecd reads only \"{}\"; use the "
                                      "version that wrote it, or a later one",
                                      Quoted(line), FormatLine()));
}

// A social graph is private, so the folder is its owner's alone.
absl::Status CreateFolder(rocksdb::Env& env, const fs::path& folder) {
  std::error_code error;
  const bool created = fs::create_directories(folder, error);
  if (created) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return Unusable(folder, error.message());
  return created ? SyncFolder(env, folder / "..") : absl::OkStatus();
}

}  // namespace

absl::StatusOr<FolderState> PrepareFolder(rocksdb::Env& env, const fs::path& folder) {
  LINKREC_RETURN_IF_ERROR(CreateFolder(env, folder));
  std::vector<std::string> entries;
  LINKREC_RETURN_IF_ERROR(Check(folder, env.GetChildren(folder, &entries)));
  if (std::ranges::count(entries, kFormatFile) > 0) {
    LINKREC_RETURN_IF_ERROR(CheckVersion(env, folder));
    return FolderState::kExisting;
  }
  std::erase(entries, "lost+found");  // at the root of every ext4 volume
  if (!entries.empty() && std::ranges::count(entries, kNewFormatFile) == 0) {
    return Unusable(folder, "it is neither empty nor a linkrec store (it has no FORMAT file)");
  }
  LINKREC_RETURN_IF_ERROR(
      Check(folder, WriteStringToFile(&env, FormatLine() + "\n", folder / kNewFormatFile, true)));
  // The folder itself may have been made by someone else, with wider permissions.
  LINKREC_RETURN_IF_ERROR(CreateFolder(env, folder / "db"));
  return FolderState::kNew;
}

absl::Status SealFolder(rocksdb::Env& env, const fs::path& folder) {
  LINKREC_RETURN_IF_ERROR(
      Check(folder, env.RenameFile(folder / kNewFormatFile, folder / kFormatFile)));
  return SyncFolder(env, folder);
}

}  // namespace linkrec

// Such a file is made of blocks, and a block of records. A record starts with a checksum of four
// bytes, its length in two, least significant first, and its type in one.

#include "core/storage/record_types.h"

#include "core/storage/database.h"
#include "fmt/core.h"
#include "rocksdb/env.h"
#include "rocksdb/version.h"

namespace linkrec {
namespace {

constexpr size_t kBlockBytes = 32 << 10;
constexpr size_t kHeaderBytes = 7;

bool IsOfRecycledFile(uint8_t type) { return (type >= 5 && type <= 8) || type == 11; }

bool HasRecycledRecord(rocksdb::Env& env, const std::filesystem::path& path) {
  std::unique_ptr<rocksdb::SequentialFile> file;
  if (!env.NewSequentialFile(path, &file, {}).ok()) return false;
  std::string buffer(kBlockBytes, '\0');
  for (rocksdb::Slice block;
       file->Read(kBlockBytes, &block, buffer.data()).ok() && !block.empty();) {
    const auto byte = [&](size_t at) { return static_cast<uint8_t>(block[at]); };
    for (size_t at = 0; at + kHeaderBytes <= block.size();
         at += kHeaderBytes + byte(at + 4) + size_t{256} * byte(at + 5)) {
      if (IsOfRecycledFile(byte(at + 6))) return true;
    }
    if (block.size() < kBlockBytes) break;
  }
  return false;
}

}  // namespace

absl::Status CheckRecordTypes(rocksdb::Env& env, const std::filesystem::path& folder) {
  std::vector<std::string> files;
  if constexpr (ROCKSDB_MAJOR > 7) env.GetChildren(folder, &files).PermitUncheckedError();
  for (const std::string& file : files) {
    const bool is_log = file.ends_with(".log");
    if (!(is_log || file.starts_with("MANIFEST")) || !HasRecycledRecord(env, folder / file))
      continue;
    return Damaged(fmt::format("its {} is garbled, in db/{}",
                               is_log ? "log (db/*.log)" : "list of files", file));
  }
  return absl::OkStatus();
}

}  // namespace linkrec

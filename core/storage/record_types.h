#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace rocksdb {
class Env;
}

namespace linkrec {

// RocksDB 9 loops for ever on a log or a manifest in which a garbled record claims to be from a
// recycled file. This fails, as damaged, if the database in `folder` has such a record. It leaves
// every other fault to RocksDB.
absl::Status CheckRecordTypes(rocksdb::Env& env, const std::filesystem::path& folder);

}  // namespace linkrec

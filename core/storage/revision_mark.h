#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "core/graph/types.h"

namespace linkrec {

// A note beside the database of how far it has got. RocksDB cannot tell a log that ends in a torn,
// unacknowledged write from one that was damaged or deleted; with this note the store can.
//
// It is written after each write's sync and never synced itself, so it costs next to nothing. It
// may lag after a power cut, or be missing, but it is never ahead of a sound database.
//
// Its first line is the revision. Its second has that revision again, the count of writes, and the
// sum of both, by which damage to that line is known. Each number has 20 digits. A version
// that keeps no checksum writes only the first line, and leaves the second behind or out.
class RevisionMark {
 public:
  struct Reached {
    Revision revision = 0;
    uint64_t writes = 0;  // as in records::Checksum
  };

  static std::filesystem::path Path(const std::filesystem::path& folder) {
    return folder / "REVISION";
  }
  // Returns zeros for what is missing or plainly damaged. Fails if the file cannot be read now.
  static absl::StatusOr<Reached> Read(const std::filesystem::path& folder);

  explicit RevisionMark(const std::filesystem::path& folder);
  RevisionMark(const RevisionMark&) = delete;
  RevisionMark& operator=(const RevisionMark&) = delete;
  ~RevisionMark();

  void Write(Reached reached) const;

 private:
  int file_;
};

}  // namespace linkrec

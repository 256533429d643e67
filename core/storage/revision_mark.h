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
// Its first line is the revision. Its second, which a store may lack, is the count of writes and
// then the sum of both numbers, by which damage to the note itself is known. Each has 20 digits.
class RevisionMark {
 public:
  struct Reached {
    Revision revision = 0;
    uint64_t writes = 0;  // as in records::Checksum
  };

  static std::filesystem::path Path(const std::filesystem::path& folder) {
    return folder / "REVISION";
  }
  // Zeros if the note is missing or damaged. Fails if it is there, but cannot be read now.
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

#pragma once

#include <filesystem>

#include "core/graph/types.h"

namespace linkrec {

// A note beside the database of how far it has got. RocksDB cannot tell a log that ends in a torn,
// unacknowledged write from one that was damaged or deleted; with this note the store can.
//
// It is written after each commit's sync and never synced itself, so it costs next to nothing. It
// may lag after a power cut, or be missing, but it is never ahead of a sound database.
class RevisionMark {
 public:
  static std::filesystem::path Path(const std::filesystem::path& folder) {
    return folder / "REVISION";
  }
  // 0 if there is no note.
  static Revision Read(const std::filesystem::path& folder);

  explicit RevisionMark(const std::filesystem::path& folder);
  RevisionMark(const RevisionMark&) = delete;
  RevisionMark& operator=(const RevisionMark&) = delete;
  ~RevisionMark();

  void Write(Revision revision) const;

 private:
  int file_;
};

}  // namespace linkrec

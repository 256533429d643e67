#pragma once

#include "client/files/doubts.h"

namespace linkrec {

// The ids are valid, and may be equal. A row of a list of ids has no target.
struct EdgeRow {
  std::string_view source;
  std::string_view target;
  std::optional<int64_t> time;
};

// Reads the links, rules or ids of one file, in any of the formats of docs/files.md. Every failure
// names the file, and the line if there is one. Some doubts only arise at the end, so the caller
// must store nothing before then.
class EdgeReader {
 public:
  static absl::StatusOr<EdgeReader> Open(const std::string& path, const FileOptions& options);

  // Returns the next row, which is valid until the next call, or nothing at the end.
  absl::StatusOr<std::optional<EdgeRow>> Next();

  const TextFile& file() const { return *file_; }
  size_t line() const { return row_.line; }
  // Returns whether the file declares its links undirected, or nothing if it does not say.
  std::optional<bool> undirected() const { return rows_->undirected; }

  uint64_t bad_rows() const { return bad_rows_; }
  uint64_t unselected_rows() const { return unselected_rows_; }
  // Returns notes for the user on how the file has been read so far, and what was left out.
  std::vector<std::string> Remarks() const;

 private:
  explicit EdgeReader(FileOptions options) : options_(std::move(options)) {}

  absl::Status Start();
  // These return the fault, if there is one.
  std::string FaultOfShape() const;
  std::string Convert(EdgeRow& edge) const;

  FileOptions options_;
  std::unique_ptr<TextFile> file_ = std::make_unique<TextFile>();
  std::unique_ptr<RowSource> rows_;
  Columns columns_;
  Doubts doubts_;
  Sample sample_;  // This holds the first rows until Next has returned them.
  Row row_;
  uint64_t good_rows_ = 0;
  uint64_t bad_rows_ = 0;
  uint64_t unselected_rows_ = 0;
  std::vector<std::string> first_faults_;
};

}  // namespace linkrec

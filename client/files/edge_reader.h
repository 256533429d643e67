#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/files/file_options.h"
#include "client/files/row_source.h"

namespace linkrec {

// The ids are valid, and may be equal.
struct EdgeRow {
  std::string_view source;
  std::string_view target;
  std::optional<int64_t> time;
};

// Reads the links of one file, in any of the formats of docs/files.md. Every failure names the
// file, and the line if there is one.
class EdgeReader {
 public:
  static absl::StatusOr<EdgeReader> Open(const std::string& path, const FileOptions& options);

  // The next row, valid until the next call; nothing at the end.
  absl::StatusOr<std::optional<EdgeRow>> Next();

  const TextFile& file() const { return *file_; }
  // The line of the last row.
  size_t line() const { return raw_.line; }
  // The format and the columns used.
  const std::string& description() const { return rows_->description; }
  // What the file says of itself, if anything.
  std::optional<bool> undirected() const { return rows_->undirected; }

  uint64_t bad_rows() const { return bad_rows_; }
  // What the user should know of the rows skipped so far.
  std::vector<std::string> Remarks() const;

 private:
  EdgeReader(std::unique_ptr<TextFile> file, std::unique_ptr<RowSource> rows, FileOptions options)
      : file_(std::move(file)), rows_(std::move(rows)), options_(std::move(options)) {}

  // Returns the fault, if there is one.
  std::string Convert(EdgeRow& row) const;

  std::unique_ptr<TextFile> file_;
  std::unique_ptr<RowSource> rows_;
  FileOptions options_;
  RawRow raw_;
  uint64_t bad_rows_ = 0;
  std::vector<std::string> first_faults_;
};

}  // namespace linkrec

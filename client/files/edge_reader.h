#pragma once

#include "client/files/doubts.h"
#include "client/files/row_reader.h"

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

  const TextFile& file() const { return rows_.file(); }
  size_t line() const { return rows_.row().line; }
  // Returns whether the file declares its links undirected, or nothing if it does not say.
  std::optional<bool> undirected() const { return rows_.source().undirected; }

  uint64_t bad_rows() const { return rows_.bad_rows(); }
  uint64_t unselected_rows() const { return rows_.unselected_rows(); }
  // Returns notes for the user on how the file has been read so far, and what was left out.
  std::vector<std::string> Remarks() const;

 private:
  EdgeReader() = default;

  // Returns the row's fault, if it has one.
  std::string Convert(EdgeRow& edge) const;

  RowReader rows_;
  Columns columns_;
  Doubts doubts_;
};

}  // namespace linkrec

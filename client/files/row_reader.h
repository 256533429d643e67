#pragma once

#include "absl/functional/function_ref.h"
#include "client/files/columns.h"

namespace linkrec {

// Does what all readers of tables share. It finds the format, keeps the first rows as a sample,
// applies --where, and stops at a bad row or counts it.
class RowReader {
 public:
  // Must be called once, before any other method.
  absl::Status Open(const std::string& path, const FileOptions& options);

  // Fails for a file of no bytes, which is what a failed export leaves.
  absl::Status RefuseEmpty() const;

  // Returns an error about the header, or about the first row if there is none. An empty question
  // is no error.
  absl::Status AskAboutColumns(const std::string& question) const;

  // Moves to the next good row that `columns` selects, or returns false at the end. `convert` looks
  // at row(), and returns its fault if it has one.
  absl::StatusOr<bool> Next(const Columns& columns, absl::FunctionRef<std::string()> convert);

  // Returns what is wrong with the id in that column of the row, or "".
  std::string FaultOfIdIn(size_t column) const;

  // Returns the format of the times. Unless the user gives one, linkrec's own files have seconds.
  std::string TimeFormat() const;

  const FileOptions& options() const { return options_; }
  const TextFile& file() const { return *file_; }
  RowSource& source() const { return *source_; }
  // This holds the first rows until Next has returned them.
  const Sample& sample() const { return sample_; }
  const Row& row() const { return row_; }

  uint64_t good_rows() const { return good_rows_; }
  uint64_t bad_rows() const { return bad_rows_; }
  uint64_t unselected_rows() const { return unselected_rows_; }

  // Returns notes for the user. The first has the format, then `uses`, and then the columns that
  // are not used. The others say which rows were left out.
  std::vector<std::string> Remarks(const std::string& uses, size_t width,
                                   absl::FunctionRef<bool(size_t)> is_used) const;

 private:
  std::string FaultOfShape(const Columns& columns) const;

  FileOptions options_;
  std::unique_ptr<TextFile> file_ = std::make_unique<TextFile>();
  std::unique_ptr<RowSource> source_;
  Sample sample_;
  Row row_;
  uint64_t good_rows_ = 0;
  uint64_t bad_rows_ = 0;
  uint64_t unselected_rows_ = 0;
  std::vector<std::string> first_faults_;
};

}  // namespace linkrec

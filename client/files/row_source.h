// The readers of the formats of edge files, which EdgeReader chooses among.

#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/files/file_options.h"
#include "client/files/text_file.h"

namespace linkrec {

// One link as the file spells it, valid until the next is read.
struct RawRow {
  size_t line = 0;
  std::string_view source;
  std::string_view target;
  std::string_view time;
  std::string fault;  // if not empty, the row is bad for this cause, but reading can go on
};

class RowSource {
 public:
  virtual ~RowSource() = default;

  // False at the end. After a failure nothing more can be read.
  virtual absl::StatusOr<bool> Next(RawRow& row) = 0;

  // How the file is being read, for people.
  std::string description;
  // What the file says of itself, if anything.
  std::optional<bool> undirected;
  // Whether it looks like linkrec's own export, in which every cell means just what it says.
  bool literal = false;
  size_t skipped_comments = 0;
};

using Lines = std::deque<std::string>;
using OpenedRows = absl::StatusOr<std::unique_ptr<RowSource>>;

// `first` is the file's next lines, as peeked. The file must outlive the source.
OpenedRows OpenTable(TextFile& file, const Lines& first, const FileOptions& options);
OpenedRows OpenJsonLines(TextFile& file, const Lines& first, const FileOptions& options);
OpenedRows OpenMatrixMarket(TextFile& file, const Lines& first);
OpenedRows OpenAdjacencyList(TextFile& file);

bool IsJsonLines(const Lines& first);
bool IsMatrixMarket(const Lines& first);

// Fails, with the format's name and what to do, for a file that would be misread as an edge list.
absl::Status RefuseForeignBytes(const TextFile& file);
absl::Status RefuseForeignText(const TextFile& file, const Lines& first);

}  // namespace linkrec

#pragma once

#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "client/files/attribute_cells.h"

namespace linkrec {

// The attributes of a graph, followed by those that a file adds. It settles what each one holds.
// Its failures are the ends of sentences about a line.
class AttributeList {
 public:
  // `known` has the names and kinds of the graph's attributes.
  AttributeList(std::vector<FileAttribute> known, AttributeOptions options);

  // Returns false if --attribute leaves the attribute out.
  bool IsChosen(std::string_view name) const;

  // Returns the index of an attribute that the file has, with the kind that the file may state.
  absl::StatusOr<size_t> Enter(std::string_view name, std::optional<ValueKind> stated);

  // Enters the chosen attributes that may lack rows. It is called after the last row.
  absl::Status EnterChosen();

  // Takes note of values that will be stored.
  void Count(size_t index, const CellValues& values, size_t line);

  // Asks about a new attribute of no declared kind whose values all look like dates. Before the end
  // of the file, it only asks once there have been many.
  struct Doubt {
    size_t index, line;
    std::string question;
  };
  std::optional<Doubt> AboutDates(bool at_end) const;

  // Returns a complaint about a flag that names none of the file's attributes, or "".
  std::string UnmatchedFlag() const;

  const std::vector<FileAttribute>& all() const { return attributes_; }

 private:
  struct Dates {
    size_t count = 0;
    size_t first_line = 0;
  };

  absl::Status Settle(size_t index, std::optional<ValueKind> stated);

  AttributeOptions options_;
  std::vector<FileAttribute> attributes_;
  absl::flat_hash_map<std::string, size_t> indexes_;
  // An attribute leaves this with its first value that is no date.
  std::map<size_t, Dates> dates_;
};

}  // namespace linkrec

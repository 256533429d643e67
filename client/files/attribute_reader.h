#pragma once

#include "absl/status/statusor.h"
#include "client/files/file_options.h"
#include "client/files/held_attributes.h"

namespace linkrec {

// The columns of `attributes export`. A file with exactly these is read exactly.
inline const Cells kAttributeExportColumns = {"node", "attribute", "value", "kind"};

struct AttributeFile {
  // The graph's attributes come first, and then the new ones. `values` has their indexes.
  std::vector<FileAttribute> attributes;
  HeldAttributes values;
  uint64_t bad_rows = 0;
  // These tell the user how the file was read, and what was left out.
  std::vector<std::string> remarks;
};

// Reads and checks a whole file of `node attribute value` rows, or a users table, as docs/files.md
// describes them. `known` has the names and kinds of the graph's attributes. `progress` is told the
// share that has been read. Every failure names the file, and the line if there is one.
absl::StatusOr<AttributeFile> ReadAttributeFile(
    const std::string& path, FileOptions options, const AttributeOptions& attribute_options,
    std::vector<FileAttribute> known, absl::FunctionRef<void(std::optional<double>)> progress,
    HeldAttributes::Limits limits = {});

}  // namespace linkrec

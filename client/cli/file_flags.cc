#include "client/cli/file_flags.h"

#include <limits>

#include "client/files/id_list.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

absl::Status Read(const std::string& path, const FileOptions& options,
                  absl::FunctionRef<absl::Status(const EdgeReader&, const EdgeRow&)> visit) {
  LINKREC_ASSIGN_OR_RETURN(EdgeReader reader, EdgeReader::Open(path, options));
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto row, reader.Next());
    if (!row) break;
    LINKREC_RETURN_IF_ERROR(visit(reader, *row));
  }
  Note(fmt::format("{}: {}", reader.file().name(), reader.description()));
  for (const std::string& remark : reader.Remarks()) Note(remark);
  return absl::OkStatus();
}

}  // namespace

void DeclareFileFlags(CommandSpec& command, FileOptions& options) {
  command
      .Text("--source-column C", options.source_column, "The followers' column, by name or number")
      .Text("--target-column C", options.target_column, "The column of those followed")
      .Choice("--separator S", options.separator, {"tab", "comma", "semicolon", "bar", "space"},
              "Between the columns")
      .Flag("--header", options.header, "The first row is a header")
      .Flag("--no-header", options.no_header, "The first row is data")
      .Number("--skip-lines N", options.skip_lines, 0, std::numeric_limits<uint32_t>::max(),
              "Leave out the first N lines")
      .Flag("--adjacency-list", options.adjacency_list,
            "Each line is a node and all that it follows")

      .Flag("--skip-bad-rows", options.skip_bad_rows, "Go on after a bad row, and count it");
  DeclareIdFileFlags(command, options);
}

void DeclareIdFileFlags(CommandSpec& command, FileOptions& options) {
  command
      .Text("--encoding E", options.encoding, "For a file that is not UTF-8, such as windows-1252")
      .Flag("--exact-ids", options.exact_ids, "Accept ids that look damaged, such as NULL or 12.0");
}

absl::Status HoldIds(const std::string& path, const FileOptions& options, HeldRows& rows) {
  const auto hold = [&](std::string_view id) { return rows.Add({id}); };
  LINKREC_ASSIGN_OR_RETURN(const std::string header, ReadIds(path, options, hold));
  if (!header.empty())
    Note(fmt::format("took {} for a header; give --exact-ids if it is an id", Quoted(header)));
  return absl::OkStatus();
}

absl::Status HoldPairs(const std::string& path, const FileOptions& options, HeldRows& rows) {
  return Read(path, options, [&](const EdgeReader& reader, const EdgeRow& row) {
    const absl::Status held = rows.Add(row);
    return held.ok() ? held : reader.file().Fault(reader.line(), MessageOf(held));
  });
}

absl::Status ForEachRow(const std::string& path, const FileOptions& options,
                        absl::FunctionRef<absl::Status(const EdgeRow&)> visit) {
  return Read(path, options, [&](const EdgeReader&, const EdgeRow& row) { return visit(row); });
}

}  // namespace linkrec

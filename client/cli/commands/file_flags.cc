#include "client/cli/commands/file_flags.h"

#include <limits>

#include "client/files/column_names.h"

namespace linkrec {
namespace {

absl::Status Read(const std::string& path, const FileOptions& options,
                  absl::FunctionRef<absl::Status(const EdgeReader&, const EdgeRow&)> visit) {
  LINKREC_RETURN_IF_ERROR(CheckFileFlags(options));
  LINKREC_ASSIGN_OR_RETURN(EdgeReader reader, EdgeReader::Open(path, options));
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto row, reader.Next());
    if (!row) break;
    LINKREC_RETURN_IF_ERROR(visit(reader, *row));
  }
  for (const std::string& remark : reader.Remarks()) Note(remark);
  return absl::OkStatus();
}

}  // namespace

void DeclareTableFlags(CommandSpec& command, FileOptions& options) {
  command
      .Choice("--separator S", options.separator, {"tab", "comma", "semicolon", "bar", "space"},
              "Between the columns")
      .Flag("--header", options.header, "The first row is a header")
      .Flag("--no-header", options.no_header, "The first row is data")
      .Number("--skip-lines N", options.skip_lines, 0, std::numeric_limits<uint32_t>::max(),
              "Leave out the first N lines")
      .Flag("--skip-bad-rows", options.skip_bad_rows, "Go on after a bad row, and count it")
      .Text("--encoding E", options.encoding, "For a file that is not UTF-8, such as windows-1252")
      .Flag("--exact-ids", options.exact_ids, "Accept ids that look damaged, such as NULL or 12.0");
}

void DeclareFileFlags(CommandSpec& command, FileOptions& options) {
  command
      .Text("--source-column C", options.source_column, "The followers' column, by name or number")
      .Text("--target-column C", options.target_column, "The column of those followed")
      .Flag("--adjacency-list", options.adjacency_list,
            "Each line is a node and all that it follows");
  DeclareSelectionFlags(command, options);
  DeclareTableFlags(command, options);
}

void DeclareTimeFlags(CommandSpec& command, FileOptions& options) {
  command.Text("--time-column C", options.time_column, "The times' column, or none")
      .Text("--time-format F", options.time_format,
            "seconds, milliseconds, spreadsheet, or a pattern such as %d/%m/%Y");
}

void DeclareIdFileFlags(CommandSpec& command, FileOptions& options) {
  options.id_list = true;
  options.time_column = "none";
  command.Text("--column C", options.source_column, "The ids' column, by name or number");
  DeclareTableFlags(command, options);
}

void DeclareSelectionFlags(CommandSpec& command, FileOptions& options) {
  command
      .Texts("--where COLUMN=VALUE", options.where,
             "Read only these rows; COLUMN>NUMBER works too; can be repeated")
      .Texts("--ignore-column C", options.ignored_columns,
             "Rows count whatever this column says; can be repeated");
}

absl::Status CheckFileFlags(const FileOptions& options) {
  if (options.header && options.no_header)
    return absl::InvalidArgumentError("--header and --no-header exclude each other");
  const std::string& format = options.time_format;
  if (format.empty() || format.find('%') != std::string::npos ||
      IsAmong(format, "seconds milliseconds spreadsheet")) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "--time-format is seconds, milliseconds, spreadsheet, or a pattern such as %d/%m/%Y");
}

absl::Status HoldRows(const std::string& path, const FileOptions& options, HeldRows& rows) {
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

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "client/files/row_source.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view start;
  std::string_view name;
  std::string_view hint;
};

constexpr auto kSaveAsCsv = "save the sheet of links as CSV, or unzip it"sv;
constexpr auto kUnpack =
    "unpack it first, or pipe it in with - as the file; gzip is read directly"sv;
constexpr auto kWriteEdgeList =
    "write its edges as CSV first, for example from Gephi or with NetworkX's write_edgelist"sv;
constexpr auto kToJsonLines = "turn it into JSON Lines, for example with jq -c '.[]'"sv;

constexpr auto kByBytes = std::to_array<Foreign>({
    {"PAR1\x15", "Parquet", "write it as CSV first, for example with DuckDB or pandas"},
    {"PK\x03\x04", "a spreadsheet (xlsx or ods) or a zip archive", kSaveAsCsv},
    {"\xd0\xcf\x11\xe0", "a spreadsheet (xls)", kSaveAsCsv},
    {"SQLite format 3\0"sv, "an SQLite database", "select the links as CSV with sqlite3 -csv"},
    {"BZh91AY&SY", "bzip2 data", kUnpack},
    {"\xfd\x37zXZ", "xz data", kUnpack},
    {"\x28\xb5\x2f\xfd", "zstd data", kUnpack},
});

// Of the text in lower case, without comments and blanks.
constexpr auto kByText = std::to_array<Foreign>({
    {"<?xml", "XML, such as GraphML or GEXF", kWriteEdgeList},
    {"<graphml", "GraphML", kWriteEdgeList},
    {"<gexf", "GEXF", kWriteEdgeList},
    {"<!doctype", "an HTML page", "download the file itself"},
    {"graph[", "GML", kWriteEdgeList},
    {"creator\"", "GML", kWriteEdgeList},
    {"*vertices", "Pajek", kWriteEdgeList},
    {"*network", "Pajek", kWriteEdgeList},
    {"[{\"", "a JSON array", kToJsonLines},
    {"[[", "a JSON array", kToJsonLines},
    {"{\"", "a JSON document", kToJsonLines},
    {"--postgresqldatabasedump", "an SQL script", "load it, and export the table as CSV"},
    {"insertinto", "an SQL script", "load it, and export the table as CSV"},
});

constexpr auto kByEnding = std::to_array<Foreign>({
    {".gml", "GML", kWriteEdgeList},
    {".graphml", "GraphML", kWriteEdgeList},
    {".dot", "DOT", kWriteEdgeList},
    {".parquet", "Parquet", "write it as CSV first, for example with DuckDB or pandas"},
});

absl::Status Refuse(const TextFile& file, const Foreign& format) {
  return file.Fault(
      file.line_number() + 1,
      fmt::format("starts {}, which linkrec does not read: {}", format.name, format.hint));
}

}  // namespace

absl::Status RefuseForeignBytes(const TextFile& file) {
  for (const Foreign& format : kByBytes) {
    if (file.head().starts_with(format.start)) return Refuse(file, format);
  }
  for (const Foreign& format : kByEnding) {
    if (file.name().ends_with(format.start)) return Refuse(file, format);
  }
  constexpr size_t kTarMagicAt = 257;
  if (file.head().substr(std::min(kTarMagicAt, file.head().size())).starts_with("ustar") &&
      file.head()[kTarMagicAt - 1] == '\0') {
    return Refuse(file, {"", "a tar archive", kUnpack});
  }
  return absl::OkStatus();
}

absl::Status RefuseForeignText(const TextFile& file, const Lines& first) {
  std::string start;
  for (const std::string& line : first) {
    if (line.starts_with('#') || line.starts_with('%') || start.size() > 64) continue;
    for (const char c : line.substr(0, 256)) {
      if (!absl::ascii_isspace(c)) start += absl::ascii_tolower(c);
    }
  }
  for (const Foreign& format : kByText) {
    if (start.starts_with(format.start)) return Refuse(file, format);
  }
  return absl::OkStatus();
}

}  // namespace linkrec

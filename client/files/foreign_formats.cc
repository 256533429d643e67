#include "absl/strings/ascii.h"
#include "client/files/row_source.h"

namespace linkrec {
namespace {

// A format is known by its first bytes, by how StartOfText starts, or by its file's ending.
struct Foreign {
  std::string_view bytes, text, ending, name, hint;
};

constexpr char kSave[] = "save the sheet of links as CSV, or unzip it";
constexpr char kUnpack[] = "unpack it first, or pipe it in with - as the file";
constexpr char kWrite[] = "write its edges as CSV first, for example with Gephi or NetworkX";
constexpr char kSelect[] = "load it, and export the table as CSV";
constexpr Foreign kTar = {"", "", ".tar", "a tar archive", kUnpack};
constexpr auto kFormats = std::to_array<Foreign>({
    {"PAR1\x15", "", ".parquet", "Parquet", "write it as CSV first, for example with DuckDB"},
    {"PK\x03\x04", "", "", "a spreadsheet (xlsx or ods) or a zip archive", kSave},
    {"\xd0\xcf\x11\xe0", "", "", "a spreadsheet (xls)", kSave},
    {"SQLite format 3", "", "", "an SQLite database", "select the links with sqlite3 -csv -header"},
    {"BZh91AY&SY", "", "", "bzip2 data", kUnpack},
    {"\xfd\x37zXZ", "", "", "xz data", kUnpack},
    {"\x28\xb5\x2f\xfd", "", "", "zstd data", kUnpack},
    {"", "<?xml", "", "XML, such as GraphML or GEXF", kWrite},
    {"", "<graphml", ".graphml", "GraphML", kWrite},
    {"", "<gexf", "", "GEXF", kWrite},
    {"", "<!doctype", "", "an HTML page", "download the file itself"},
    {"", "graph[", ".gml", "GML", kWrite},
    {"", "creator\"", "", "GML", kWrite},
    {"", "digraph", ".dot", "DOT", kWrite},
    {"", "*vertices", "", "Pajek", kWrite},
    {"", "*network", "", "Pajek", kWrite},
    {"", "[\"", "", "a JSON array of texts", "write an id a line, for example with jq -r '.[]'"},
    {"", "[[", "", "a JSON array of arrays", "write CSV, for example with jq -r '.[] | @csv'"},
    {"", "{\"", "", "a JSON document", "take out its array of links, for example with jq .links"},
    {"", "--postgresqldatabasedump", "", "an SQL script", kSelect},
    {"", "insertinto", "", "an SQL script", kSelect},
});

}  // namespace

std::string StartOfText(const Lines& first) {
  std::string start;
  for (const std::string& line : first) {
    if (line.find_first_of("#%`") == 0 || line.starts_with("//") || start.size() > 64) continue;
    start += absl::AsciiStrToLower(line.substr(0, 256));
    std::erase_if(start, absl::ascii_isspace);
  }
  return start;
}

absl::Status RefuseForeign(const TextFile& file, std::string_view start) {
  const Foreign* found = file.head().find({"\0ustar", 6}) == 256 ? &kTar : nullptr;
  for (const Foreign& format : kFormats) {
    if (!format.bytes.empty() && file.head().starts_with(format.bytes)) found = &format;
    if (!format.text.empty() && start.starts_with(format.text)) found = &format;
    if (!format.ending.empty() && file.name().ends_with(format.ending)) found = &format;
  }
  if (found == nullptr) return absl::OkStatus();
  return file.Fault(
      1, fmt::format("starts {}, which linkrec does not read: {}", found->name, found->hint));
}

}  // namespace linkrec

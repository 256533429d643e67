#include "client/files/id_list.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/files/id_faults.h"
#include "client/files/row_source.h"
#include "client/files/row_splitter.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

std::string Unquoted(std::string_view text) {
  if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"')) return std::string(text);
  return absl::StrReplaceAll({text.data() + 1, text.size() - 2}, {{R"("")", R"(")"}});
}

bool IsIdHeader(const std::string& text) {
  const std::string name = absl::AsciiStrToLower(text);
  return name == "id" || name == "username" || name == "userid" || name.ends_with("_id");
}

// A name like "Smith, Jo" has a space after its comma.
bool HasColumns(std::string_view line) {
  Cells cells;
  return line.find(", ") == line.npos &&
         std::ranges::any_of(std::string_view(",;"), [&](char separator) {
           return RowSplitter{separator}.Split(line, cells) && cells.size() > 1;
         });
}

}  // namespace

absl::StatusOr<std::string> ReadIds(const std::string& path, const FileOptions& options,
                                    absl::FunctionRef<absl::Status(std::string_view)> visit) {
  LINKREC_ASSIGN_OR_RETURN(TextFile file, TextFile::Open(path, options.encoding));
  LINKREC_RETURN_IF_ERROR(RefuseForeignBytes(file));
  std::string header;
  size_t rows = 0;
  bool all_have_columns = !options.exact_ids;
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto line, file.Next());
    if (!line) break;
    if (Trimmed(*line).empty()) continue;
    if (line->size() > kMaxRowBytes) return file.Fault(file.line_number(), kRowTooLong);
    std::string id = options.exact_ids ? std::string(*line) : Unquoted(Trimmed(*line));
    if (const std::string fault = FaultOfId(id, options.exact_ids); !fault.empty()) {
      return file.Fault(file.line_number(), fault);
    }
    all_have_columns = all_have_columns && HasColumns(*line);
    if (++rows == 1 && !options.exact_ids && IsIdHeader(id)) {
      header = std::move(id);
    } else if (const absl::Status status = visit(id); !status.ok()) {
      return file.Fault(file.line_number(), MessageOf(status));
    }
  }
  if (all_have_columns && rows > 0) {
    return file.Fault(
        1, "has several columns; keep only the ids, or give --exact-ids if each line is one");
  }
  return header;
}

}  // namespace linkrec

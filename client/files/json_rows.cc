// JSON Lines: an object a line, whose keys are the columns.

#include <algorithm>
#include <array>

#include "client/files/header_names.h"
#include "client/files/row_source.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 64;

// Null if the line is within the limits.
const char* Excess(std::string_view line) {
  int depth = 0;
  bool in_text = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') in_text = !in_text;
    if (in_text) {
      if (line[i] == '\\') ++i;
    } else if (line[i] == '[' || line[i] == '{') {
      if (++depth > kMaxDepth) return "is nested deeper than the 64 levels that JSON can have";
    } else if (line[i] == ']' || line[i] == '}') {
      --depth;
    }
  }
  return line.size() > kMaxRowBytes ? kRowTooLong : nullptr;
}

// A discarded value, which is no object, if the line is not JSON.
json Parse(std::string_view line) { return json::parse(line, nullptr, /*allow_exceptions=*/false); }

bool IsBlankOrComment(std::string_view line) {
  line = Trimmed(line);
  return line.empty() || line.starts_with('#') || line.starts_with("//");
}

class JsonRows : public RowSource {
 public:
  JsonRows(TextFile& file, const Cells& keys, const Columns& columns)
      : file_(file),
        keys_{keys[columns.source], keys[columns.target], columns.time ? keys[*columns.time] : ""},
        roles_(columns.time ? 3 : 2) {
    description = "JSON Lines, " + columns.Describe(keys);
  }

  absl::StatusOr<bool> Next(RawRow& row) override {
    std::optional<std::string_view> line;
    do {
      LINKREC_ASSIGN_OR_RETURN(line, file_.Next());
      if (!line) return false;
    } while (IsBlankOrComment(*line));
    row.line = file_.line_number();
    if (const char* excess = Excess(*line)) return file_.Fault(row.line, excess);
    row.fault = Read(Parse(*line));
    row.source = values_[0];
    row.target = values_[1];
    row.time = values_[2];
    return true;
  }

 private:
  // Returns the fault, if there is one.
  std::string Read(const json& object) {
    if (!object.is_object()) return "is not a JSON object in UTF-8";
    for (size_t role = 0; role < roles_; ++role) {
      const bool is_time = role == 2;
      const auto value = object.find(keys_[role]);
      if (value == object.end() || value->is_null()) {
        if (!is_time) return fmt::format("has no {}", Quoted(keys_[role]));
        values_[role].clear();
      } else if (value->is_string()) {
        values_[role] = value->get<std::string>();
      } else if (is_time ? value->is_number() : value->is_number_integer()) {
        values_[role] = value->dump();
      } else {
        return fmt::format("has a {} that is neither text nor a whole number", Quoted(keys_[role]));
      }
    }
    return "";
  }

  TextFile& file_;
  const std::array<std::string, 3> keys_;
  const size_t roles_;
  std::array<std::string, 3> values_;
};

}  // namespace

bool IsJsonLines(const Lines& first) {
  const auto line = std::ranges::find_if_not(first, IsBlankOrComment);
  return line != first.end() && Trimmed(*line).starts_with('{') &&
         (Excess(*line) != nullptr || Parse(*line).is_object());
}

OpenedRows OpenJsonLines(TextFile& file, const Lines& first, const FileOptions& options) {
  Cells keys;
  size_t number = file.line_number();
  for (const std::string& line : first) {
    ++number;
    if (const char* excess = Excess(line)) return file.Fault(number, excess);
    const json object = Parse(line);
    if (!object.is_object()) continue;
    for (const auto& item : object.items()) {
      if (std::ranges::count(keys, item.key()) == 0) keys.push_back(item.key());
      if (keys.size() > kMaxColumns) return file.Fault(number, kRowTooWide);
    }
  }
  const absl::StatusOr<Columns> columns = ColumnsOfHeader(keys, options);
  if (!columns.ok()) return file.Fault(file.line_number() + 1, MessageOf(columns.status()));
  return std::make_unique<JsonRows>(file, keys, *columns);
}

}  // namespace linkrec

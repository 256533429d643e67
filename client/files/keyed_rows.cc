// The formats whose rows name their own columns: JSON's objects, and NetworkX's attributes.

#include <algorithm>

#include "absl/strings/str_split.h"
#include "client/files/row_source.h"
#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

enum class Form { kJsonLines, kJsonArray, kNetworkx };

constexpr int kMaxDepth = 64;
constexpr size_t kMaxKeyBytes = 256;

bool IsBlankOrComment(std::string_view line) {
  line = Trimmed(line);
  return line.empty() || line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

// Returns where the attributes start in a line such as "a b {'weight': 2}".
size_t AttributesAt(std::string_view line) { return std::min(line.find("{'"), line.find("{}")); }

class KeyedRows : public RowSource {
 public:
  KeyedRows(TextFile& file, Form form) : file_(file), form_(form) {
    keyed = true;
    format = form == Form::kNetworkx ? "NetworkX's edge list" : "JSON";
    names_line = form == Form::kNetworkx ? 0 : file.line_number() + 1;
    if (form == Form::kNetworkx) names = {"source", "target"};
  }

  absl::StatusOr<bool> Next(Row& row) override {
    row.cells.clear();
    row.not_ids.clear();
    row.keys.clear();
    text_.clear();
    do {
      if (rest_.empty()) {
        LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
        if (!line && depth_ > 0) return file_.Fault(row.line, "breaks off inside the JSON array");
        if (!line) return false;
        rest_ = IsBlankOrComment(*line) ? "" : *line;
      }
      if (text_.empty()) row.line = file_.line_number();
      Scan();
      if (depth_ > kMaxDepth)
        return file_.Fault(row.line, "is nested deeper than the 64 levels that JSON can have");
      if (text_.size() > kMaxRowBytes) return file_.Fault(row.line, kRowTooLong);
      if (form_ != Form::kJsonArray) depth_ = 0;
    } while (text_.empty() || depth_ > 1);
    form_ == Form::kNetworkx ? ReadAttributes(row) : ReadObject(row);
    if (names.size() > kMaxColumns) return file_.Fault(row.line, kRowTooWide);
    return true;
  }

 private:
  // Moves the line, or in an array the next element, from `rest_` to `text_`, up to the limits.
  void Scan() {
    bool quoted = false;
    for (bool escaped = false;
         !rest_.empty() && depth_ <= kMaxDepth && text_.size() <= kMaxRowBytes;) {
      const char c = rest_.front();
      rest_.remove_prefix(1);
      if (c == '"' && !escaped) quoted = !quoted;
      escaped = c == '\\' && !escaped;
      const bool outer = form_ == Form::kJsonArray && !quoted && depth_ <= (c == '[' ? 0 : 1);
      if (!quoted && (c == '[' || c == '{')) ++depth_;
      if (!quoted && (c == ']' || c == '}') && depth_ > 0) --depth_;
      const bool between = outer && std::string_view("[], \t").find(c) != std::string_view::npos;
      if (between && !text_.empty()) return;
      if (!between) text_ += c;
    }
  }

  size_t Put(std::string_view key, std::string value, Row& row) {
    if (names.size() > kMaxColumns) return 0;
    key = key.substr(0, kMaxKeyBytes);
    const auto keys = names.begin() + (form_ == Form::kNetworkx ? 2 : 0);
    const size_t column = std::find(keys, names.end(), key) - names.begin();
    if (column == names.size()) names.emplace_back(key);
    row.cells.resize(names.size());
    row.cells[column] = std::move(value);
    return column;
  }

  void ReadObject(Row& row) {
    const auto object = nlohmann::json::parse(text_, nullptr, /*allow_exceptions=*/false);
    if (!object.is_object()) row.fault = "is not a JSON object in UTF-8";
    for (auto item = object.begin(); row.fault.empty() && item != object.end(); ++item) {
      const size_t column =
          Put(item.key(), item->is_string() ? item->get<std::string>() : item->dump(), row);
      row.keys.push_back(column);
      if (!item->is_string() && !item->is_number_integer()) row.not_ids.push_back(column);
    }
  }

  void ReadAttributes(Row& row) {
    const std::string ends = text_.substr(0, AttributesAt(text_));
    RowSplitter{ends.find('\t') == ends.npos ? ' ' : '\t'}.Split(ends, row.cells);
    if (FilledWidth(row.cells) != 2) row.fault = "does not have two ids before its attributes";
    const std::string items = ", " + text_.substr(std::min(ends.size() + 1, text_.size()));
    for (const auto item : absl::StrSplit(items.substr(0, items.rfind('}')), ", '")) {
      auto [key, value] = std::pair<std::string, std::string>(absl::StrSplit(item, "': "));
      std::erase(value, '\'');
      if (!value.empty()) Put(key, value, row);
    }
  }

  TextFile& file_;
  const Form form_;
  std::string_view rest_;  // This is the unread part of the current line.
  std::string text_;
  int depth_ = 0;
};

}  // namespace

OpenedRows OpenKeyedRows(TextFile& file, const Lines& first) {
  const auto found = std::ranges::find_if_not(first, IsBlankOrComment);
  const std::string_view line = found == first.end() ? "" : Trimmed(*found);
  const std::string start = StartOfText(first);
  if (start.starts_with("[{\"") || start == "[]")
    return std::make_unique<KeyedRows>(file, Form::kJsonArray);
  // A document is one object, which goes on in the next line or holds all the others.
  const bool document =
      line.ends_with('}') ? first.size() == 1 && line.find("[{\"") != line.npos : line.size() < 256;
  if (start.starts_with("{\"") && !document)
    return std::make_unique<KeyedRows>(file, Form::kJsonLines);
  const bool networkx = line.ends_with('}') && AttributesAt(line) < line.find_first_of(",;|\"");
  return networkx ? std::make_unique<KeyedRows>(file, Form::kNetworkx) : nullptr;
}

}  // namespace linkrec

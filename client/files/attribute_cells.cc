#include "client/files/attribute_cells.h"

#include <algorithm>
#include <array>

#include "client/files/cell_lists.h"
#include "client/files/cell_values.h"
#include "client/files/column_names.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

// Programs write these for missing values, but they are also Namibia, an answer and a language.
constexpr std::string_view kAlsoValues = "NA None nan";

Objection Question(std::string text) { return {std::move(text), true}; }

// pandas writes 2008.0 in a column with gaps, and a spreadsheet writes 1.23457E+11.
bool IsRewrittenNumber(std::string_view text) {
  return (text.ends_with(".0") || text.find("E+") != text.npos) && NumberIn(text);
}

std::optional<Objection> AddTexts(const FileAttribute& attribute, std::string_view text,
                                  CellForm form, Cells& texts) {
  if (form == CellForm::kJson && IsBracketed(text)) {
    if (AddJsonItems(text, texts)) return std::nullopt;
    return Objection{"is neither a value nor a list of values"};
  }
  if (attribute.is_list) {
    if (AddListItems(text, texts)) return std::nullopt;
    return Objection{"is not a plain list of values"};
  }
  const bool may_be_other = form < CellForm::kExact && !attribute.is_verbatim;
  if (may_be_other && IsBracketed(text)) {
    if (AddJsonItems(text, texts)) return std::nullopt;
    return Question(fmt::format(
        "looks like a list; give --list '{0}' if it is, or else --text '{0}'", attribute.name));
  }
  if (may_be_other && form == CellForm::kInUsersTable && IsRewrittenNumber(text)) {
    return Question(fmt::format(
        "looks like a number that was rewritten; give --number '{0}' for numbers, or --text '{0}' "
        "to keep it as it is",
        attribute.name));
  }
  texts.emplace_back(text);
  return std::nullopt;
}

std::optional<Objection> CheckTexts(const Cells& texts) {
  for (const std::string& text : texts) {
    const char* fault = IdFault(text);
    if (fault == nullptr) continue;
    return Objection{fmt::format("{}{}{}", texts.size() > 1 ? "has an item that " : "", fault,
                                 EncodingHint(text, fault))};
  }
  return std::nullopt;
}

}  // namespace

std::string_view WordOf(ValueKind kind) {
  return std::array{"text", "number", "time"}[static_cast<size_t>(kind)];
}

std::optional<Objection> CellConverter::Convert(const FileAttribute& attribute,
                                                std::string_view text, CellForm form,
                                                CellValues& values) {
  values.texts.clear();
  values.number.reset();
  if (text.empty() || (form == CellForm::kJson && text == "null") ||
      std::ranges::count(options_.missing, text) > 0)
    return std::nullopt;
  if (attribute.kind != ValueKind::kText)
    return IsMissing(text) ? std::nullopt : ToNumber(attribute.kind, text, values);
  if (form < CellForm::kExact && IsMissing(text) &&
      std::ranges::count(options_.not_missing, text) == 0) {
    if (!IsAmong(text, kAlsoValues)) {
      dropped_.emplace(text.substr(0, text.find(' ')));
      return std::nullopt;
    }
    if (form == CellForm::kInUsersTable) {
      return Question(fmt::format(
          "may stand for a missing value; give --missing {0} if it does, or else --not-missing {0}",
          text));
    }
    kept_.emplace(text);
  }
  std::optional<Objection> objection = AddTexts(attribute, text, form, values.texts);
  return objection ? objection : CheckTexts(values.texts);
}

std::optional<Objection> CellConverter::ToNumber(ValueKind kind, std::string_view text,
                                                 CellValues& values) const {
  if (kind == ValueKind::kNumber) {
    values.number = NumberIn(text);
    if (values.number) return std::nullopt;
    return Objection{"is not a number such as 1200 or 0.5"};
  }
  const absl::StatusOr<int64_t> time = ParseTime(text, time_format_);
  if (!time.ok()) return Objection{std::string(MessageOf(time.status()))};
  values.number = *time;
  return std::nullopt;
}

std::vector<std::string> CellConverter::Remarks() const {
  std::vector<std::string> remarks;
  remarks.reserve(dropped_.size() + kept_.size());
  for (const std::string& word : dropped_) {
    remarks.push_back(fmt::format(
        "took {0} for a missing value; if it is a value, give --not-missing '{0}'", word));
  }
  for (const std::string& word : kept_) {
    remarks.push_back(
        fmt::format("took {0} for a value; if it stands for none, give --missing {0}", word));
  }
  return remarks;
}

}  // namespace linkrec

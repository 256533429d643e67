#include "client/files/attribute_reader.h"

#include <algorithm>

#include "client/files/attribute_columns.h"
#include "client/files/attribute_list.h"
#include "client/files/cell_values.h"
#include "client/files/column_names.h"
#include "client/files/row_reader.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

constexpr uint64_t kRowsBetweenReports = 4096;

std::optional<ValueKind> KindFor(std::string_view word) {
  for (const ValueKind kind : {ValueKind::kText, ValueKind::kNumber, ValueKind::kTime}) {
    if (IsAmongInAnyCase(word, WordOf(kind))) return kind;
  }
  return std::nullopt;
}

class AttributeReader {
 public:
  AttributeReader(RowReader& rows, const AttributeOptions& options,
                  std::vector<FileAttribute> known)
      : rows_(rows),
        names_(rows.source().names),
        attributes_(std::move(known), options),
        converter_(options, rows.TimeFormat()) {}

  absl::Status Start() {
    LINKREC_RETURN_IF_ERROR(
        rows_.AskAboutColumns(columns_.Find(rows_.source(), rows_.sample(), rows_.options())));
    if (!is_users_table() || names_.empty()) return absl::OkStatus();
    LINKREC_RETURN_IF_ERROR(rows_.AskAboutColumns(TakeNewColumns()));
    if (rows_.source().keyed) return absl::OkStatus();
    LINKREC_RETURN_IF_ERROR(rows_.AskAboutColumns(attributes_.UnmatchedFlag()));
    if (items_.empty()) return rows_.AskAboutColumns("has no column to take an attribute from");
    columns_.target = items_.back().column;
    return absl::OkStatus();
  }

  // Adds the values of the next row, or returns false at the end.
  absl::StatusOr<bool> ReadRow(HeldAttributes& held) {
    LINKREC_ASSIGN_OR_RETURN(const bool more, rows_.Next(columns_, [&] { return Convert(); }));
    const Row& row = rows_.row();
    if (!question_.empty()) return rows_.file().Fault(row.line, question_);
    for (const Item& item : items_) {
      // There is nothing to unset of an attribute that the graph does not have.
      if (!more || !item.is_given || (item.values.empty() && AttributeOf(item).is_new)) continue;
      attributes_.Count(item.attribute, item.values, row.line);
      const absl::Status added =
          held.Add(row[columns_.source], item.attribute, item.values, row.line);
      if (!added.ok()) return rows_.file().Fault(row.line, MessageOf(added));
    }
    if (const auto doubt = attributes_.AboutDates(!more))
      return rows_.file().Fault(doubt->line, doubt->question + HowToLeaveOut(doubt->index));
    return more;
  }

  // Checks what only the whole file shows.
  absl::Status Finish(const HeldAttributes& held) {
    if (rows_.good_rows() == 0 && rows_.unselected_rows() > 0) {
      return absl::InvalidArgumentError(
          fmt::format("there is nothing to import: --where leaves out all {} rows of {}",
                      rows_.unselected_rows(), rows_.file().name()));
    }
    LINKREC_RETURN_IF_ERROR(attributes_.EnterChosen());
    if (const std::string flag = attributes_.UnmatchedFlag(); !flag.empty())
      return absl::InvalidArgumentError(rows_.file().name() + ": " + flag);
    return held.ForEach([&](const HeldAttributes::Group& group) { return Check(group); });
  }

  const std::vector<FileAttribute>& attributes() const { return attributes_.all(); }

  std::vector<std::string> Remarks() const {
    std::string taken;
    for (const FileAttribute& attribute : attributes()) {
      if (!attribute.is_in_file) continue;
      taken += fmt::format("{} {} ({})", taken.empty() ? "" : ",", Quoted(attribute.name),
                           WordOf(attribute.kind));
    }
    const auto is_used = [&](size_t i) {
      return i == columns_.source || i == columns_.name || i == columns_.kind ||
             i == columns_.value || std::ranges::count(items_, i, &Item::column) > 0;
    };
    std::vector<std::string> remarks =
        rows_.Remarks(fmt::format("ids {}, {}", LabelOf(names_, columns_.source),
                                  taken.empty() ? "no attributes" : "attributes" + taken),
                      0, is_used);
    for (const std::string& remark : converter_.Remarks())
      remarks.push_back(rows_.file().name() + ": " + remark);
    return remarks;
  }

 private:
  // A column of values, with what the current row has in it.
  struct Item {
    size_t column = 0;
    size_t attribute = 0;
    bool is_given = false;
    CellValues values;
  };

  bool is_users_table() const { return !columns_.name; }
  const FileAttribute& AttributeOf(const Item& item) const { return attributes()[item.attribute]; }

  std::string HowToLeaveOutColumn(size_t column) const {
    return fmt::format(
        "; to leave the column out, give --ignore-column '{}', or choose others with --attribute",
        FlagOf(names_, column));
  }

  std::string HowToLeaveOut(size_t attribute) const {
    if (!is_users_table()) return "";
    return HowToLeaveOutColumn(std::ranges::find(items_, attribute, &Item::attribute)->column);
  }

  // Makes attributes of the columns of a users table, or returns a question. In JSON, any row can
  // bring more columns.
  std::string TakeNewColumns() {
    for (; seen_columns_ < names_.size(); ++seen_columns_) {
      const size_t column = seen_columns_;
      const std::string& name = names_[column];
      if (column == columns_.source || name.empty() || columns_.ignored.contains(column) ||
          !attributes_.IsChosen(name))
        continue;
      if (const char* fault = AttributeNameFault(name)) {
        return fmt::format("the name {} {}{}{}", Quoted(name), fault, EncodingHint(name, fault),
                           HowToLeaveOutColumn(column));
      }
      const absl::StatusOr<size_t> index = attributes_.Enter(name, std::nullopt);
      if (!index.ok()) return std::string(MessageOf(index.status()));
      if (std::ranges::count(items_, *index, &Item::attribute) > 0)
        return fmt::format("has two columns {}{}", Quoted(name), HowToLeaveOutColumn(column));
      items_.push_back({column, *index});
    }
    return "";
  }

  // Finds the attribute that a `node attribute value` row names, or returns the row's fault.
  std::string TakeNamedAttribute() {
    const Row& row = rows_.row();
    items_.resize(1, {*columns_.value});
    const std::string_view name = row[*columns_.name];
    items_[0].is_given = attributes_.IsChosen(name);
    if (!items_[0].is_given) return "";
    if (const char* fault = AttributeNameFault(name))
      return fmt::format("the attribute {} {}{}", Quoted(name), fault, EncodingHint(name, fault));
    const std::string_view word = columns_.kind ? row[*columns_.kind] : "";
    const std::optional<ValueKind> kind = IsMissing(word) ? std::nullopt : KindFor(word);
    if (!kind && !IsMissing(word)) {
      return fmt::format(
          "the kind {} is not text, number or time; correct it, or give "
          "--ignore-column kind",
          Quoted(word));
    }
    const absl::StatusOr<size_t> index = attributes_.Enter(name, kind);
    if (!index.ok()) question_ = MessageOf(index.status());
    items_[0].attribute = index.value_or(0);
    return "";
  }

  CellForm FormOf(size_t column) const {
    if (std::ranges::count(rows_.row().not_ids, column) > 0) return CellForm::kJson;
    if (rows_.source().keyed || rows_.source().literal) return CellForm::kExact;
    return is_users_table() ? CellForm::kInUsersTable : CellForm::kInValueRow;
  }

  // Fills in the items from the current row, and returns its fault or sets `question_`.
  std::string Convert() {
    const Row& row = rows_.row();
    std::string fault = rows_.FaultOfIdIn(columns_.source);
    if (fault.empty() && !is_users_table()) fault = TakeNamedAttribute();
    if (fault.empty() && is_users_table()) question_ = TakeNewColumns();
    if (!fault.empty() || !question_.empty()) return fault;
    for (Item& item : items_) {
      if (is_users_table())
        item.is_given = !rows_.source().keyed || std::ranges::count(row.keys, item.column) > 0;
      if (!item.is_given) continue;
      const auto objection =
          converter_.Convert(AttributeOf(item), row[item.column], FormOf(item.column), item.values);
      if (!objection) continue;
      (objection->is_question ? question_ : fault) = fmt::format(
          "the value {} of {} {}{}", Quoted(row[item.column]), Quoted(AttributeOf(item).name),
          objection->text, HowToLeaveOut(item.attribute));
      break;
    }
    return fault;
  }

  absl::Status Check(const HeldAttributes::Group& group) const {
    const FileAttribute& attribute = attributes()[group.attribute];
    size_t bytes = 0;
    for (const std::string& text : group.values.texts) bytes += text.size();
    const bool is_text = attribute.kind == ValueKind::kText;
    if (group.count <= (is_text ? kMaxValues : 1) && bytes <= kMaxValuesBytes)
      return absl::OkStatus();
    const std::string most =
        is_text ? fmt::format("{}, with {} bytes together", kMaxValues, kMaxValuesBytes)
                : fmt::format("one {}", WordOf(attribute.kind));
    return rows_.file().Fault(
        group.last_line,
        fmt::format("leaves {} with {} values of {}, but a node can have only {}",
                    Quoted(group.node), group.count, Quoted(attribute.name), most));
  }

  RowReader& rows_;
  const Cells& names_;
  AttributeColumns columns_;
  AttributeList attributes_;
  CellConverter converter_;
  std::vector<Item> items_;
  size_t seen_columns_ = 0;
  std::string question_;  // Unlike a row's fault, this stops the reading in any case.
};

}  // namespace

absl::StatusOr<AttributeFile> ReadAttributeFile(
    const std::string& path, FileOptions options, const AttributeOptions& attribute_options,
    std::vector<FileAttribute> known, absl::FunctionRef<void(std::optional<double>)> progress,
    HeldAttributes::Limits limits) {
  options.own_headers = {kAttributeExportColumns};
  options.is_header = [flag = options.source_column](const Cells& cells) {
    return AttributeColumns::IsHeader(cells, flag);
  };
  RowReader rows;
  LINKREC_RETURN_IF_ERROR(rows.Open(path, options));
  LINKREC_RETURN_IF_ERROR(rows.RefuseEmpty());
  AttributeReader reader(rows, attribute_options, std::move(known));
  LINKREC_RETURN_IF_ERROR(reader.Start());
  HeldAttributes held(limits);
  for (bool more = true; more;) {
    LINKREC_ASSIGN_OR_RETURN(more, reader.ReadRow(held));
    if (rows.good_rows() % kRowsBetweenReports == 0) progress(rows.file().ShareRead());
  }
  held.Gather();
  LINKREC_RETURN_IF_ERROR(reader.Finish(held));
  return AttributeFile{reader.attributes(), std::move(held), rows.bad_rows(), reader.Remarks()};
}

}  // namespace linkrec

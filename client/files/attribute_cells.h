// What a cell means as the value of an attribute.

#pragma once

#include <optional>
#include <set>

#include "client/files/row_splitter.h"

namespace linkrec {

enum class ValueKind { kText, kNumber, kTime };

// Returns "text", "number" or "time".
std::string_view WordOf(ValueKind kind);

// What the user said about the attributes of a file. Each list has the values of one flag.
struct AttributeOptions {
  // These name attributes.
  Cells chosen;
  Cells texts;
  Cells numbers;
  Cells times;
  Cells lists;
  // These are words that do, or do not, stand for a missing value.
  Cells missing;
  Cells not_missing;
  // A chosen attribute of the graph counts as being in the file, even if no row names it.
  bool chosen_may_lack_rows = false;
};

// An attribute that the graph or the file has.
struct FileAttribute {
  std::string name;
  ValueKind kind = ValueKind::kText;
  bool is_new = false;       // The graph does not have it.
  bool is_in_file = false;   // The rest is set only if this is.
  bool is_list = false;      // Its cells are split.
  bool is_verbatim = false;  // Its cells are text, even if they look like lists or numbers.
  bool has_values = false;
};

// Without texts or a number, it unsets the attribute. A time is a number too.
struct CellValues {
  bool empty() const { return texts.empty() && !number; }

  Cells texts;
  std::optional<double> number;
};

// Says how much is known about a cell beyond its text.
enum class CellForm {
  kInUsersTable,  // It can be any program's way to write a list or a missing value.
  kInValueRow,    // So can this, but a row that has only this cell to give seldom lacks it.
  kExact,         // It is a JSON string, or from linkrec's own export.
  kJson,          // It is JSON, but not a string.
};

// Why a cell was not read, as the end of a sentence about it. A row with a fault can be skipped,
// but a question is about the whole file.
struct Objection {
  std::string text;
  bool is_question = false;
};

class CellConverter {
 public:
  CellConverter(AttributeOptions options, std::string time_format)
      : options_(std::move(options)), time_format_(std::move(time_format)) {}

  std::optional<Objection> Convert(const FileAttribute& attribute, std::string_view text,
                                   CellForm form, CellValues& values);

  // Returns notes on the words that were, or might have been, taken for missing values.
  std::vector<std::string> Remarks() const;

 private:
  std::optional<Objection> ToNumber(ValueKind kind, std::string_view text,
                                    CellValues& values) const;

  AttributeOptions options_;
  std::string time_format_;
  std::set<std::string, std::less<>> dropped_;
  std::set<std::string, std::less<>> kept_;
};

}  // namespace linkrec

#include "client/files/attribute_columns.h"

#include <algorithm>

#include "client/files/cell_values.h"
#include "client/files/column_names.h"

namespace linkrec {
namespace {

std::optional<size_t> FindAny(const Cells& names, const Cells& wanted) {
  for (const std::string& name : wanted) {
    if (const auto column = FindColumn(names, name)) return column;
  }
  return std::nullopt;
}

std::optional<size_t> NameColumn(const Cells& names) {
  return FindAny(names, {"attribute", "attribute_name", "attr", "key", "property"});
}

std::optional<size_t> ValueColumn(const Cells& names) {
  return FindAny(names, {"value", "attribute_value"});
}

}  // namespace

bool AttributeColumns::IsHeader(const Cells& cells, const std::string& id_flag) {
  if (NameColumn(cells) && ValueColumn(cells)) return true;
  if (!id_flag.empty() && !NumberIn(id_flag)) return FindColumn(cells, id_flag).has_value();
  return !UsualIds(cells).empty();
}

std::string AttributeColumns::Find(RowSource& rows, const Sample& sample,
                                   const FileOptions& options) {
  Cells& names = rows.names;
  if (names.empty() && sample.empty()) return "";
  if (names.empty() && !rows.keyed) {
    if (FilledWidth(sample[0].cells) > 3)
      return "has more columns than node, attribute and value, so the file needs a header";
    names = {"node", "attribute", "value"};
  }
  width = names.size();
  const std::vector<size_t> ids = UsualIds(names);
  if (ids.size() > 1 && options.source_column.empty()) {
    return fmt::format("could have the ids in {} or in {}; choose one with --column",
                       LabelOf(names, ids[0]), LabelOf(names, ids[1]));
  }
  if (ids.empty() && options.source_column.empty()) {
    return "names no column of ids among" + LabelsOf(names) +
           "; choose one with --column, or give --no-header if the rows are node, attribute and "
           "value";
  }
  if (!ids.empty()) source = ids[0];
  if (std::string fault = ByFlags(rows, options); !fault.empty()) return fault;
  target = source;
  if (!NameColumn(names) || !ValueColumn(names)) {
    const auto lone = FindAny(names, {"attribute", "value"});
    if (!lone || ignored.contains(*lone) || FilledWidth(names) > 3) return "";
    return "has only one of the columns \"attribute\" and \"value\"; name both so if a row is one "
           "value, or else rename that one";
  }
  name = NameColumn(names);
  value = ValueColumn(names);
  kind = FindColumn(names, "kind");
  if (kind && ignored.contains(*kind)) kind.reset();
  if (!rows.keyed) target = std::max(*name, *value);
  return "";
}

}  // namespace linkrec

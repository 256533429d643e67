#include "client/sync/queries.h"

#include "fmt/format.h"

namespace linkrec::sync {
namespace {

// A line end follows the user's SQL, which may end in a comment.
std::string ConditionOf(const Mapping& mapping) {
  return mapping.condition.empty() ? "true" : fmt::format("({}\n)", mapping.condition);
}

std::string ValueOf(const BoundMapping& mapping) {
  switch (mapping.value_type) {
    case ValueType::kNumber:
      return fmt::format("({}\n)", mapping.value);
    case ValueType::kTime:
      return fmt::format("floor(extract(epoch FROM ({}\n)))", mapping.value);
    case ValueType::kText:
      return fmt::format("to_json(({}\n)::text)", mapping.value);
    case ValueType::kTexts:
      return fmt::format("to_json(({}\n)::text[])", mapping.value);
    case ValueType::kJson:
      return fmt::format("to_json(({}\n))", mapping.value);
    case ValueType::kNone:
      break;
  }
  return "NULL::text";
}

// Of several rows with one key, a link takes the first time. An attribute takes all texts, or else
// the highest number or the latest time.
std::string ValueOfGroup(const BoundMapping& mapping) {
  const bool is_ordered = mapping.value_type == ValueType::kNumber ||
                          mapping.value_type == ValueType::kTime ||
                          mapping.value_type == ValueType::kNone;
  const char* const extreme = mapping.part == Mapping::Part::kLinks ? "min" : "max";
  return fmt::format("{}({})", is_ordered ? extreme : "json_agg", ValueOf(mapping));
}

std::string GivenCell(size_t index, const Column& column) {
  return fmt::format("(linkrec_cells ->> {})::{}{}", index, column.type,
                     column.collation.empty() ? "" : " COLLATE " + column.collation);
}

std::string ForEachGiven(const std::string& query) {
  return fmt::format(
      "SELECT linkrec_number, fact.* FROM json_array_elements($1::json) WITH ORDINALITY "
      "AS linkrec_given (linkrec_cells, linkrec_number), LATERAL ({}) AS fact",
      query);
}

}  // namespace

// Unlike a cast, concat writes a value exactly as the stream does.
std::string QueryOfAll(const Table& table, const BoundMapping& mapping) {
  const auto key = [&](size_t index) {
    if (index >= mapping.key_columns.size()) return std::string("concat('')");
    return fmt::format("concat({})", QuotedName(table.columns[mapping.key_columns[index]].name));
  };
  return fmt::format("SELECT {}, {}, {} FROM {} WHERE {}{}", key(0), key(1),
                     mapping.is_unique ? ValueOf(mapping) : ValueOfGroup(mapping), table.name,
                     ConditionOf(mapping), mapping.is_unique ? "" : " GROUP BY 1, 2");
}

std::string QueryOfGivenRows(const Table& table, const BoundMapping& mapping) {
  std::vector<std::string> cells;
  for (const auto* places : {&mapping.key_columns, &mapping.other_columns}) {
    for (const size_t place : *places) {
      const Column& column = table.columns[place];
      cells.push_back(
          fmt::format("{} AS {}", GivenCell(cells.size(), column), QuotedName(column.name)));
    }
  }
  return ForEachGiven(fmt::format("SELECT {} FROM (SELECT {}) AS {} WHERE {}", ValueOf(mapping),
                                  fmt::join(cells, ", "), QuotedName(table.bare_name),
                                  ConditionOf(mapping)));
}

std::string QueryOfKeys(const Table& table, const BoundMapping& mapping) {
  const auto has_key = [&](bool reversed) {
    std::vector<std::string> tests;
    for (size_t i = 0; i < mapping.key_columns.size(); ++i) {
      const Column& column = table.columns[mapping.key_columns[i]];
      tests.push_back(
          fmt::format("{} = {}", QuotedName(column.name), GivenCell(reversed ? 1 - i : i, column)));
    }
    return fmt::format("{}", fmt::join(tests, " AND "));
  };
  return ForEachGiven(fmt::format("SELECT {} FROM {} WHERE {} AND ({}{}) HAVING count(*) > 0",
                                  ValueOfGroup(mapping), table.name, ConditionOf(mapping),
                                  has_key(false),
                                  mapping.undirected ? " OR " + has_key(true) : ""));
}

}  // namespace linkrec::sync

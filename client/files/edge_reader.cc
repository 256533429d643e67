#include "client/files/edge_reader.h"

#include <ctime>

#include "client/files/cell_values.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

bool SaysUndirected(std::string_view type) { return IsAmongInAnyCase(type, "undirected"); }

}  // namespace

absl::StatusOr<EdgeReader> EdgeReader::Open(const std::string& path, const FileOptions& options) {
  EdgeReader reader;
  RowReader& rows = reader.rows_;
  LINKREC_RETURN_IF_ERROR(rows.Open(path, options));
  if (options.refuse_empty) LINKREC_RETURN_IF_ERROR(rows.RefuseEmpty());
  LINKREC_RETURN_IF_ERROR(
      rows.AskAboutColumns(reader.columns_.Choose(rows.source(), rows.sample(), options)));
  if (const auto direction = reader.columns_.direction)
    rows.source().undirected = SaysUndirected(rows.sample()[0][*direction]);
  return reader;
}

absl::StatusOr<std::optional<EdgeRow>> EdgeReader::Next() {
  const FileOptions& options = rows_.options();
  EdgeRow edge;
  LINKREC_ASSIGN_OR_RETURN(const bool more, rows_.Next(columns_, [&] { return Convert(edge); }));
  if (!more) {
    const std::string question = doubts_.AboutFirstRow(options.id_list);
    if (question.empty()) return std::nullopt;
    return file().Fault(doubts_.first_line(), question);
  }
  if (options.use == RowUse::kQuery) return edge;
  const RowSource& source = rows_.source();
  if (source.names.empty() && !source.literal && !options.no_header)
    doubts_.CompareWithFirst(rows_.row(), columns_, options.id_list);
  const std::string question = doubts_.AboutRow(rows_.row(), source.names, columns_, options);
  if (question.empty()) return edge;
  return file().Fault(line(), question);
}

std::string EdgeReader::Convert(EdgeRow& edge) const {
  const FileOptions& options = rows_.options();
  const Row& row = rows_.row();
  for (const size_t column : {columns_.source, columns_.target}) {
    std::string fault = rows_.FaultOfIdIn(column);
    // In a list, --exact-ids alone would make an id of every line, including the header.
    if (options.id_list && fault.ends_with("--exact-ids"))
      fault += fmt::format(" --column {}", column + 1);
    if (!fault.empty()) return fault;
  }
  edge = {row[columns_.source], options.id_list ? "" : row[columns_.target]};
  const std::string_view type = columns_.direction ? row[*columns_.direction] : "";
  if (!type.empty() && SaysUndirected(type) != undirected())
    return "mixes directed and undirected links, which one graph cannot hold";
  const std::string_view text = columns_.time ? row[*columns_.time] : "";
  if (IsMissing(text)) return "";
  absl::StatusOr<int64_t> time = ParseTime(text, options.time_format);
  if (!time.ok() && rows_.source().literal && options.time_format.empty() && NumberIn(text))
    time = ParseTime(text, "seconds");
  if (!time.ok()) return fmt::format("the time {} {}", Quoted(text), MessageOf(time.status()));
  if (options.use == RowUse::kLinks && *time > std::time(nullptr) + kMaxSecondsAhead)
    return "the time " + Quoted(text) + " is more than a day ahead of this computer's clock";
  edge.time = *time;
  return "";
}

std::vector<std::string> EdgeReader::Remarks() const {
  const FileOptions& options = rows_.options();
  const auto label = [&](size_t column) { return LabelOf(rows_.source().names, column); };
  std::string uses = (options.id_list ? "ids " : "source ") + label(columns_.source);
  if (!options.value_name.empty()) {
    uses = fmt::format("ids {}, values {}", label(columns_.source), label(columns_.target));
  } else if (!options.id_list) {
    uses += ", target " + label(columns_.target);
    uses += columns_.time ? ", time " + label(*columns_.time) : ", no time";
  }
  return rows_.Remarks(uses, columns_.width, [&](size_t i) { return columns_.IsUsed(i); });
}

}  // namespace linkrec

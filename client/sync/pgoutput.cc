#include "client/sync/pgoutput.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec::sync {
namespace {

constexpr size_t kMostTransactionBytes = 256 << 20;
// PostgreSQL counts microseconds from the start of 2000.
constexpr int64_t kUnixTimeOf2000 = 946'684'800;

std::string ReadName(ByteReader& reader) {
  std::string name;
  while (const auto byte = reader.BigEndian<uint8_t>()) name += static_cast<char>(byte);
  return name;
}

absl::Status Malformed() {
  return absl::FailedPreconditionError("PostgreSQL has sent a message that cannot be read");
}

}  // namespace

absl::Status NeedsComparison(std::string_view cause) {
  return absl::DataLossError(Printable(cause));
}

bool IsNeedOfComparison(const absl::Status& status) { return absl::IsDataLoss(status); }

absl::Status Decoder::TakeRelation(ByteReader& reader) {
  const auto oid = reader.BigEndian<uint32_t>();
  const auto table = std::ranges::find(schema_.tables, oid, &Table::oid);
  if (table == schema_.tables.end()) return absl::OkStatus();
  ReadName(reader);  // the schema's
  ReadName(reader);  // the table's
  reader.Take(1);    // the kind of replica identity
  Relation relation{static_cast<size_t>(table - schema_.tables.begin())};
  std::vector<bool> is_sent(table->columns.size());
  relation.is_identity.resize(table->columns.size());
  for (auto count = reader.BigEndian<uint16_t>(); count > 0 && reader.ok(); --count) {
    const bool is_identity = reader.BigEndian<uint8_t>() % 2 == 1;
    const size_t place =
        std::ranges::find(table->columns, ReadName(reader), &Column::name) - table->columns.begin();
    reader.Take(8);  // the type and its modifier
    relation.places.push_back(place < is_sent.size() ? std::optional(place) : std::nullopt);
    if (place == is_sent.size()) continue;
    is_sent[place] = true;
    relation.is_identity[place] = is_identity;
  }
  if (!reader.complete()) return Malformed();
  const auto has_its_key = [&](const BoundMapping& mapping) {
    return mapping.table_index != relation.table_index ||
           std::ranges::all_of(mapping.key_columns,
                               [&](size_t place) { return relation.is_identity[place]; });
  };
  if (std::ranges::count(is_sent, false) > 0 || !std::ranges::all_of(schema_.mappings, has_its_key))
    return NeedsComparison(fmt::format("the stream lacks columns of {}", table->name));
  relations_[oid] = std::move(relation);
  return absl::OkStatus();
}

Row Decoder::ReadRow(const Relation& relation, bool is_identity_alone, ByteReader& reader) {
  Row row(relation.is_identity.size());
  const size_t count = reader.BigEndian<uint16_t>();
  for (size_t i = 0; i < count && i < relation.places.size(); ++i) {
    const auto form = reader.BigEndian<uint8_t>();
    const std::string_view text = form == 't' ? reader.Take(reader.BigEndian<uint32_t>()) : "";
    const std::optional<size_t> place = relation.places[i];
    if (!place || form == 'u' || (is_identity_alone && !relation.is_identity[*place])) continue;
    row[*place] = {form == 't' ? Cell::State::kText : Cell::State::kNull, std::string(text)};
    open_bytes_ += text.size();
  }
  open_bytes_ += sizeof(RowChange) + row.size() * sizeof(Cell);
  return row;
}

absl::Status Decoder::TakeRow(char action, ByteReader& reader) {
  const auto found = relations_.find(reader.BigEndian<uint32_t>());
  if (found == relations_.end()) return absl::OkStatus();
  const Relation& relation = found->second;
  RowChange change{relation.table_index};
  while (reader.ok() && reader.remaining() > 0) {
    const auto tag = reader.BigEndian<uint8_t>();
    (tag == 'N' ? change.after : change.before) = ReadRow(relation, tag == 'K', reader);
  }
  if (!open_ || !reader.ok() || (action == 'D' ? change.before : change.after).empty())
    return Malformed();
  if (action == 'U') {
    // Without an old row, the update has left the identity as it was.
    const bool has_old_row = !change.before.empty();
    change.before.resize(change.after.size());
    for (size_t i = 0; i < change.after.size(); ++i) {
      if (change.after[i].state == Cell::State::kUnknown) change.after[i] = change.before[i];
      if (!has_old_row && relation.is_identity[i]) change.before[i] = change.after[i];
    }
  }
  open_->rows.push_back(std::move(change));
  if (open_bytes_ <= kMostTransactionBytes) return absl::OkStatus();
  return NeedsComparison("a transaction is too large to hold");
}

absl::Status Decoder::TakeTruncation(ByteReader& reader) const {
  reader.Take(5);  // the count of tables, and the options
  while (reader.ok() && reader.remaining() > 0) {
    const auto table = std::ranges::find(schema_.tables, reader.BigEndian<uint32_t>(), &Table::oid);
    if (table != schema_.tables.end()) return NeedsComparison(table->name + " was truncated");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Transaction>> Decoder::Take(std::string_view message) {
  ByteReader reader(message);
  switch (const auto kind = reader.BigEndian<uint8_t>(); kind) {
    case 'B':
      reader.Take(8);  // where the commit starts
      open_.emplace().commit_time = kUnixTimeOf2000 + reader.BigEndian<uint64_t>() / 1'000'000;
      open_->id = reader.BigEndian<uint32_t>();
      open_bytes_ = 0;
      break;
    case 'C':
      if (!open_) return Malformed();
      reader.Take(9);  // the flags, and where the commit starts
      open_->end = reader.BigEndian<Lsn>();
      if (!reader.ok()) return Malformed();
      return std::exchange(open_, std::nullopt);
    case 'R':
      LINKREC_RETURN_IF_ERROR(TakeRelation(reader));
      break;
    case 'I':
    case 'U':
    case 'D':
      LINKREC_RETURN_IF_ERROR(TakeRow(kind, reader));
      break;
    case 'T':
      LINKREC_RETURN_IF_ERROR(TakeTruncation(reader));
      break;
    default:  // Origins and the names of types do not matter.
      break;
  }
  return std::nullopt;
}

}  // namespace linkrec::sync

#include "core/storage/sync_records.h"

#include "core/base/bytes.h"

namespace linkrec::records {

std::string EncodeJournalHead(const Journal& journal) {
  std::string value;
  if (!journal.is_kept()) return value;
  PutVarint(value, journal.count());
  PutVarint(value, journal.forgotten().revision);
  PutVarint(value, journal.forgotten().time);
  return value;
}

bool DecodeJournalHead(std::string_view value, Journal& journal) {
  ByteReader reader(value);
  const uint64_t count = reader.Varint();
  journal.Start({reader.Varint(), static_cast<Time>(reader.Varint())}, count);
  return reader.complete();
}

std::string EncodeJournalPage(const Journal& journal, size_t page) {
  std::string value;
  for (size_t slot = page * kNotesPerPage; slot < (page + 1) * kNotesPerPage; ++slot) {
    const Journal::Note note = journal.At(slot);
    if (note.revision == 0) break;
    PutVarint(value, note.revision);
    PutVarint(value, note.kind);
    if (note.kind == Topic::kErased) continue;
    PutVarint(value, note.time);
    PutBigEndian(value, note.node);
    PutBigEndian(value, note.other);
  }
  return value;
}

bool DecodeJournalPage(size_t page, std::string_view value, Journal& journal) {
  ByteReader reader(value);
  for (size_t i = 0; i < kNotesPerPage && reader.remaining() > 0; ++i) {
    Journal::Note note{.revision = reader.Varint()};
    note.kind = reader.Varint();
    if (note.kind != Topic::kErased) {
      note.time = reader.Varint();
      note.node = reader.BigEndian<uint64_t>();
      note.other = reader.BigEndian<uint64_t>();
    }
    if (!journal.Restore(page * kNotesPerPage + i, note)) return false;
  }
  return reader.complete();
}

std::string EncodeSources(const Sources& sources) {
  std::string value;
  for (const auto& [name, mark] : sources) {
    PutString(value, name);
    PutString(value, mark.position);
    PutVarint(value, mark.time);
    PutVarint(value, mark.interval_seconds);
  }
  return value;
}

bool DecodeSources(std::string_view value, Sources& sources) {
  ByteReader reader(value);
  while (reader.ok() && reader.remaining() > 0) {
    SourceMark& mark = sources[std::string(reader.String())];
    mark.position = reader.String();
    mark.time = reader.Varint();
    mark.interval_seconds = reader.Varint();
  }
  return reader.complete();
}

}  // namespace linkrec::records

#include "core/replication/trimmed_entries.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/engine/sha256.h"
#include "core/replication/entry.h"

namespace linkrec {
namespace {

constexpr size_t kMostRemembered = 100;
constexpr std::chrono::seconds kReadPatience(5);

struct Stretch {
  std::string object;
  uint64_t first = 0;
  uint64_t end = 0;
};

// Returns the remembered stretches of the log of that identity, in order.
absl::StatusOr<std::vector<Stretch>> Stretches(Log& log, const std::string& identity) {
  LINKREC_ASSIGN_OR_RETURN(const std::vector<Log::Object> objects, log.ListObjects());
  std::vector<Stretch> stretches;
  for (const Log::Object& object : objects) {
    const std::vector<std::string> parts = absl::StrSplit(object.name, '-');
    Stretch stretch{object.name};
    if (IsAboutTrimmedEntries(object) && parts.size() == 5 && parts[1] == identity &&
        absl::SimpleAtoi(parts[2], &stretch.first) && absl::SimpleAtoi(parts[3], &stretch.end)) {
      stretches.push_back(stretch);
    }
  }
  std::ranges::sort(stretches, {}, &Stretch::end);
  return stretches;
}

// Stores the fingerprints of the entries from `from` on and before `end`, and deletes their
// objects.
absl::Status Remember(Log& log, const std::string& identity, uint64_t from, uint64_t end) {
  LINKREC_ASSIGN_OR_RETURN(auto reader, log.Read(from));
  std::string bytes;
  std::vector<std::string> objects;
  uint64_t first = 0;
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto entry, reader->Next(kReadPatience));
    if (!entry) return Error(Reason::kLogUnavailable, "the log stopped sending its entries");
    if (entry->position >= end) break;
    if (first == 0) first = entry->position;
    bytes.resize(sizeof(uint32_t) * (entry->position - first));
    PutBigEndian<uint32_t>(bytes, FingerprintOf(entry->bytes));
    if (auto object = LogEntry::ObjectNamedBy(entry->bytes)) objects.push_back(*std::move(object));
  }
  reader.reset();
  for (const std::string& object : objects) LINKREC_RETURN_IF_ERROR(log.DeleteObject(object));
  if (bytes.empty()) return absl::OkStatus();
  absl::Status stored =
      log.PutObject(fmt::format("trimmed-{}-{}-{}-{}", identity, first, end, RandomName()), bytes);
  // Trimming is what makes room, so it must not need any.
  return absl::IsResourceExhausted(stored) ? absl::OkStatus() : stored;
}

}  // namespace

uint64_t FingerprintOf(std::string_view entry) {
  return ByteReader(Sha256::Of(entry)).BigEndian<uint64_t>();
}

bool IsAboutTrimmedEntries(const Log::Object& object) {
  return object.name.starts_with("trimmed-");
}

absl::Status PrepareToTrim(Log& log, const std::string& identity, uint64_t first_kept) {
  LINKREC_ASSIGN_OR_RETURN(const std::vector<Stretch> stretches, Stretches(log, identity));
  const uint64_t from = stretches.empty() ? 1 : stretches.back().end;
  if (first_kept <= from) return absl::OkStatus();
  LINKREC_RETURN_IF_ERROR(Remember(log, identity, from, first_kept));
  for (size_t i = 0; i + kMostRemembered <= stretches.size(); ++i)
    LINKREC_RETURN_IF_ERROR(log.DeleteObject(stretches[i].object));
  return absl::OkStatus();
}

absl::StatusOr<bool> HadAnotherEntry(Log& log, const LogMark& mark) {
  const absl::StatusOr<std::vector<Stretch>> stretches = Stretches(log, mark.identity);
  if (absl::IsNotFound(stretches.status())) return false;
  LINKREC_RETURN_IF_ERROR(stretches.status());
  for (const Stretch& stretch : *stretches) {
    if (mark.position < stretch.first || mark.position >= stretch.end) continue;
    const absl::StatusOr<std::string> bytes = log.GetObject(stretch.object);
    if (absl::IsNotFound(bytes.status())) continue;
    LINKREC_RETURN_IF_ERROR(bytes.status());
    ByteReader reader(*bytes);
    reader.Take(sizeof(uint32_t) * (mark.position - stretch.first));
    const auto fingerprint = reader.BigEndian<uint32_t>();
    return fingerprint != 0 && fingerprint != static_cast<uint32_t>(mark.fingerprint);
  }
  return false;
}

}  // namespace linkrec

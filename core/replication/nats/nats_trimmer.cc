#include "core/replication/nats/nats_trimmer.h"

#include "core/base/error.h"
#include "core/replication/nats/nats_reader.h"

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kMostFileBytes = 8 << 20;
// A message takes at least so many bytes in a file, beside its subject and its contents.
constexpr uint64_t kRecordBytes = 30;
constexpr std::chrono::seconds kMostTimePerTrim(2);
constexpr std::chrono::seconds kReadPatience(5);

}  // namespace

absl::StatusOr<uint64_t> NatsTrimmer::FirstNear(const std::string& subject, uint64_t first_kept) {
  LINKREC_ASSIGN_OR_RETURN(const auto reader, ReadSubject(jetstream_, stream_, subject, 1));
  std::deque<std::pair<uint64_t, uint64_t>> near;  // Each pair is a position and a size.
  uint64_t bytes = 0;
  for (uint64_t position = 0; position + 1 < first_kept;) {
    LINKREC_ASSIGN_OR_RETURN(const auto entry, reader->Next(kReadPatience));
    if (!entry) return Error(Reason::kLogUnavailable, "the log stopped sending its entries");
    position = entry->position;
    if (position >= first_kept) break;
    bytes +=
        near.emplace_back(position, kRecordBytes + subject.size() + entry->bytes.size()).second;
    for (; bytes - near.front().second >= kMostFileBytes; near.pop_front())
      bytes -= near.front().second;
  }
  return bytes < kMostFileBytes ? 0 : near.front().first;
}

absl::Status NatsTrimmer::Trim(uint64_t first_kept) {
  const MutexLock lock(mutex_);
  LINKREC_ASSIGN_OR_RETURN(const JetStream::Stream stream, jetstream_.Describe(stream_));
  first_kept = std::min(first_kept, stream.last + 1);
  uint64_t next = std::max<uint64_t>(stream.first, 1);
  if (next >= first_kept || stream.subjects.empty()) return absl::OkStatus();
  if (const std::pair cut(stream.subjects[0], first_kept); cut != first_near_to_) {
    LINKREC_ASSIGN_OR_RETURN(first_near_,
                             stream.bytes < kMostFileBytes ? 0 : FirstNear(cut.first, first_kept));
    first_near_to_ = cut;
  }
  for (const auto end = Clock::now() + kMostTimePerTrim; next < first_kept && Clock::now() < end;) {
    if (next < first_near_) {
      LINKREC_ASSIGN_OR_RETURN(next, jetstream_.Drop(stream_, next, first_near_));
    } else {
      LINKREC_ASSIGN_OR_RETURN(next, jetstream_.Erase(stream_, next, first_kept));
    }
  }
  return absl::OkStatus();
}

}  // namespace linkrec

#include "core/replication/nats/nats_objects.h"

#include "absl/strings/escaping.h"
#include "core/base/error.h"
#include "core/engine/sha256.h"
#include "core/replication/nats/nats_reader.h"

namespace linkrec {
namespace {

constexpr std::chrono::seconds kChunkPatience(5);

// Returns base64 in the alphabet for URLs, but with padding.
std::string Base64(const std::string& bytes) {
  std::string text = absl::WebSafeBase64Escape(bytes);
  text.resize((text.size() + 3) / 4 * 4, '=');
  return text;
}

std::string DigestOf(std::string_view bytes) { return "SHA-256=" + Base64(Sha256::Of(bytes)); }

}  // namespace

std::string NatsObjects::Description(const std::string& name) const {
  return "$O." + bucket_ + ".M." + Base64(name);
}

absl::Status NatsObjects::Create(int copies) {
  return jetstream_.AddStream(Stream(), copies,
                              {{"subjects", std::vector{Chunks(">"), "$O." + bucket_ + ".M.>"}},
                               {"allow_rollup_hdrs", true}});
}

absl::Status NatsObjects::Put(const std::string& name, std::string_view bytes) {
  LINKREC_RETURN_IF_ERROR(room_.Check(bytes.size()));
  absl::Status uploaded = Upload(name, bytes);
  // The chunks may be what has filled NATS, and then no write succeeds until they are gone.
  if (uploaded.ok() || (absl::IsResourceExhausted(uploaded) && Delete(name).ok())) return uploaded;
  const MutexLock lock(mutex_);
  failed_.insert(name);
  return uploaded;
}

absl::Status NatsObjects::Upload(const std::string& name, std::string_view bytes) {
  LINKREC_ASSIGN_OR_RETURN(const size_t chunk_size, jetstream_.MostBytes());
  const size_t chunks = (bytes.size() + chunk_size - 1) / chunk_size;
  const nlohmann::json description = {{"name", name},     {"bucket", bucket_},
                                      {"nuid", name},     {"size", bytes.size()},
                                      {"chunks", chunks}, {"digest", DigestOf(bytes)}};
  auto previous_sent = Clock::now();
  const auto publish = [&](const std::string& subject, const std::string& id,
                           std::string_view part) -> absl::Status {
    // The room is checked for each chunk, because other replicas may be uploading too.
    LINKREC_RETURN_IF_ERROR(room_.Take(part.size()));
    const auto sent = Clock::now();
    LINKREC_RETURN_IF_ERROR(jetstream_.Publish(subject, id, part).status());
    // After a long pause another replica may be sweeping the object away, so it must not be used.
    if (Clock::now() - std::exchange(previous_sent, sent) > abandoned_after_ / 2)
      return Error(Reason::kLogUnavailable, "an upload to NATS stood still for too long");
    return absl::OkStatus();
  };
  for (size_t chunk = 0; chunk < chunks; ++chunk) {
    LINKREC_RETURN_IF_ERROR(publish(Chunks(name), fmt::format("{}.{}", name, chunk),
                                    bytes.substr(chunk * chunk_size, chunk_size)));
  }
  return publish(Description(name), name, description.dump());
}

absl::StatusOr<std::string> NatsObjects::Get(const std::string& name) {
  LINKREC_ASSIGN_OR_RETURN(const auto described, jetstream_.GetLast(Stream(), Description(name)));
  if (!described) return absl::NotFoundError(fmt::format("NATS has no object {}", name));
  auto description = nlohmann::json::parse(described->bytes, nullptr, /*allow_exceptions=*/false);
  absl::Status damaged = absl::NotFoundError(fmt::format("the object {} in NATS is damaged", name));
  LINKREC_ASSIGN_OR_RETURN(const auto last, jetstream_.GetLast(Stream(), Chunks(name)));
  if (!description.is_object() || !last) return damaged;
  LINKREC_ASSIGN_OR_RETURN(const auto reader, ReadSubject(jetstream_, Stream(), Chunks(name), 1));
  std::string bytes;
  for (uint64_t position = 0; position < last->sequence;) {
    LINKREC_ASSIGN_OR_RETURN(const auto chunk, reader->Next(kChunkPatience));
    if (!chunk) return Error(Reason::kLogUnavailable, "NATS stopped sending the object {}", name);
    bytes += chunk->bytes;
    position = chunk->position;
  }
  if (description["digest"] != DigestOf(bytes)) return damaged;
  return bytes;
}

absl::StatusOr<std::vector<Log::Object>> NatsObjects::List() {
  LINKREC_ASSIGN_OR_RETURN(const JetStream::Stream stream,
                           jetstream_.Describe(Stream(), Chunks(">")));
  std::vector<Log::Object> objects;
  for (const auto& [subject, count] : stream.counts) {
    LINKREC_ASSIGN_OR_RETURN(const auto last, jetstream_.GetLast(Stream(), subject));
    if (last) objects.push_back({subject.substr(Chunks("").size()), last->time});
  }
  return objects;
}

// A purge of the subject would leave the bytes in NATS's files, and 2.9 would go on counting them
// against its limit.
absl::Status NatsObjects::EraseSubject(const std::string& subject) {
  for (uint64_t from = 1; true;) {
    LINKREC_ASSIGN_OR_RETURN(const auto next, jetstream_.GetNext(Stream(), subject, from));
    if (!next) return absl::OkStatus();
    LINKREC_RETURN_IF_ERROR(
        jetstream_.Erase(Stream(), next->sequence, next->sequence + 1).status());
    from = next->sequence + 1;
  }
}

// If this is interrupted, the rest looks like an unfinished object, and is swept away later.
absl::Status NatsObjects::Delete(const std::string& name) {
  LINKREC_RETURN_IF_ERROR(EraseSubject(Description(name)));
  return EraseSubject(Chunks(name));
}

std::vector<std::string> NatsObjects::Abandoned(const JetStream::Stream& stream,
                                                Clock::time_point asked) {
  const MutexLock lock(mutex_);
  std::vector<std::string> abandoned;
  std::map<std::string, Unfinished> unfinished;
  for (const auto& [subject, count] : stream.counts) {
    if (!subject.starts_with(Chunks(""))) continue;
    const std::string name = subject.substr(Chunks("").size());
    if (stream.counts.contains(Description(name))) continue;
    const auto earlier = unfinished_.find(name);
    const bool stands_still = earlier != unfinished_.end() && earlier->second.chunks == count;
    unfinished[name] = stands_still ? earlier->second : Unfinished{count, Clock::now()};
    if (asked - unfinished[name].since >= abandoned_after_) abandoned.push_back(name);
  }
  unfinished_ = std::move(unfinished);
  return abandoned;
}

absl::Status NatsObjects::Sweep() {
  MutexLock lock(mutex_);
  const std::set<std::string> failed = failed_;
  lock.Unlock();
  for (const std::string& name : failed) {
    LINKREC_RETURN_IF_ERROR(Delete(name));
    const MutexLock erasing(mutex_);
    failed_.erase(name);
  }

  const auto asked = Clock::now();
  LINKREC_ASSIGN_OR_RETURN(const JetStream::Stream stream, jetstream_.Describe(Stream(), ">"));
  for (const std::string& name : Abandoned(stream, asked)) {
    // A long list of subjects is cut off, so it is no proof that there is no description.
    LINKREC_ASSIGN_OR_RETURN(const auto described, jetstream_.GetLast(Stream(), Description(name)));
    if (!described) LINKREC_RETURN_IF_ERROR(EraseSubject(Chunks(name)));
  }
  return absl::OkStatus();
}

}  // namespace linkrec

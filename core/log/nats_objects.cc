#include "core/log/nats_objects.h"

#include "absl/strings/escaping.h"
#include "core/base/error.h"
#include "core/log/sha256.h"
#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

constexpr std::chrono::seconds kChunkPatience(5);

// For URLs, but with padding.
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

absl::Status NatsObjects::Create(int copies) const {
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Replicas = copies;
  config.AllowRollup = true;
  return nats_->AddStream(Stream(), config,
                          {Chunks(">").c_str(), ("$O." + bucket_ + ".M.>").c_str()});
}

absl::Status NatsObjects::Put(const std::string& name, std::string_view bytes) const {
  const size_t chunk_size = nats_->most_bytes();
  size_t chunks = 0;
  for (; chunks * chunk_size < bytes.size(); ++chunks) {
    LINKREC_RETURN_IF_ERROR(nats_
                                ->Publish(Chunks(name), fmt::format("{}.{}", name, chunks),
                                          bytes.substr(chunks * chunk_size, chunk_size))
                                .status());
  }
  const nlohmann::json description = {{"name", name},     {"bucket", bucket_},
                                      {"nuid", name},     {"size", bytes.size()},
                                      {"chunks", chunks}, {"digest", DigestOf(bytes)}};
  return nats_->Publish(Description(name), name, description.dump()).status();
}

absl::StatusOr<std::string> NatsObjects::Get(const std::string& name) const {
  LINKREC_ASSIGN_OR_RETURN(const NatsMessage message, nats_->GetLast(Stream(), Description(name)));
  auto description = nlohmann::json::parse(BytesOf(message), nullptr, /*allow_exceptions=*/false);
  absl::Status damaged = absl::NotFoundError(fmt::format("the object {} in NATS is damaged", name));
  if (!description.is_object()) return damaged;
  LINKREC_ASSIGN_OR_RETURN(const NatsMessage last, nats_->GetLast(Stream(), Chunks(name)));
  LINKREC_ASSIGN_OR_RETURN(const auto reader, nats_->Read(Stream(), Chunks(name), 1));
  std::string bytes;
  for (uint64_t position = 0; position < natsMsg_GetSequence(last.get());) {
    LINKREC_ASSIGN_OR_RETURN(const auto chunk, reader->Next(kChunkPatience));
    if (!chunk) return Error(Reason::kLogUnavailable, "NATS stopped sending the object {}", name);
    bytes += chunk->bytes;
    position = chunk->position;
  }
  if (description["digest"] != DigestOf(bytes)) return damaged;
  return bytes;
}

absl::StatusOr<std::vector<Log::Object>> NatsObjects::List() const {
  LINKREC_ASSIGN_OR_RETURN(const StreamInfo info, nats_->Describe(Stream(), Chunks(">").c_str()));
  std::vector<Log::Object> objects;
  for (int i = 0; info->State.Subjects != nullptr && i < info->State.Subjects->Count; ++i) {
    const std::string subject = info->State.Subjects->List[i].Subject;
    LINKREC_ASSIGN_OR_RETURN(const NatsMessage last, nats_->GetLast(Stream(), subject));
    objects.push_back({subject.substr(Chunks("").size()),
                       std::chrono::system_clock::time_point(
                           std::chrono::nanoseconds(natsMsg_GetTime(last.get())))});
  }
  return objects;
}

absl::Status NatsObjects::Delete(const std::string& name) const {
  LINKREC_RETURN_IF_ERROR(nats_->Purge(Stream(), Description(name).c_str()));
  return nats_->Purge(Stream(), Chunks(name).c_str());
}

}  // namespace linkrec

#include "core/log/nats_log.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/log/nats_objects.h"

namespace linkrec {
namespace {

// The stream <name> has the one subject <name>.log.<identity>, so that a stream which takes its
// place gets nothing that was meant for it.
class NatsLog final : public Log {
 public:
  NatsLog(NatsOptions options, ConnectionOptions connection_options)
      : options_(std::move(options)), connection_options_(std::move(connection_options)) {}

  absl::Status Create() override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    LINKREC_RETURN_IF_ERROR(NatsObjects(nats, options_.name).Create(options_.copies));
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Replicas = options_.copies;
    // As libnats would make the bucket, but read only through its leader, so never out of date.
    jsStreamConfig bucket = config;
    bucket.MaxMsgsPerSubject = 1;
    bucket.AllowRollup = true;
    LINKREC_RETURN_IF_ERROR(
        nats->AddStream("KV_" + options_.name, bucket, {("$KV." + options_.name + ".>").c_str()}));
    return nats->AddStream(options_.name, config, {Subject(RandomName()).c_str()});
  }

  absl::StatusOr<Extent> GetExtent() override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    LINKREC_ASSIGN_OR_RETURN(const StreamInfo info, nats->Describe(options_.name));
    const std::string subject = info->Config->SubjectsLen == 1 ? info->Config->Subjects[0] : "";
    if (!subject.starts_with(Subject(""))) {
      return Error(Reason::kLogMismatch,
                   "the NATS stream {} is not linkrec's; choose another --nats-name",
                   options_.name);
    }
    return Extent{subject.substr(Subject("").size()), info->State.LastSeq};
  }

  absl::StatusOr<uint64_t> Append(const std::string& identity, const std::string& id,
                                  std::string_view bytes) override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return nats->Publish(Subject(identity), id, bytes);
  }

  size_t most_entry_bytes() override {
    const auto nats = Connected();
    return nats.ok() ? (*nats)->most_bytes() : 0;
  }

  absl::StatusOr<std::string> Get(uint64_t position) override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    LINKREC_ASSIGN_OR_RETURN(const NatsMessage message, nats->Get(options_.name, position));
    return BytesOf(message);
  }

  absl::StatusOr<std::unique_ptr<Reader>> Read(uint64_t from) override {
    LINKREC_ASSIGN_OR_RETURN(const Extent extent, GetExtent());
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return nats->Read(options_.name, Subject(extent.identity), from);
  }

  absl::Status Trim(uint64_t first_kept) override {
    // To NATS, 0 and 1 mean everything.
    if (first_kept <= 1) return absl::OkStatus();
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return nats->Purge(options_.name, nullptr, first_kept);
  }

  absl::Status PutObject(const std::string& name, std::string_view bytes) override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return NatsObjects(nats, options_.name).Put(name, bytes);
  }

  absl::StatusOr<std::string> GetObject(const std::string& name) override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return NatsObjects(nats, options_.name).Get(name);
  }

  absl::StatusOr<std::vector<Object>> ListObjects() override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return NatsObjects(nats, options_.name).List();
  }

  absl::Status DeleteObject(const std::string& name) override {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    return NatsObjects(nats, options_.name).Delete(name);
  }

  absl::StatusOr<Value> GetValue(const std::string& key) override {
    LINKREC_ASSIGN_OR_RETURN(const Bucket bucket, OpenBucket());
    kvEntry* entry = nullptr;
    const natsStatus status = kvStore_Get(&entry, bucket.get(), key.c_str());
    const Owned<kvEntry, kvEntry_Destroy> owned(entry);
    if (status == NATS_NOT_FOUND) return Value();
    LINKREC_RETURN_IF_ERROR(NatsStatus("get a value", status));
    return Value{{static_cast<const char*>(kvEntry_Value(entry)),
                  static_cast<size_t>(kvEntry_ValueLen(entry))},
                 kvEntry_Revision(entry)};
  }

  absl::StatusOr<uint64_t> SwapValue(const std::string& key, const Value& replacement) override {
    LINKREC_ASSIGN_OR_RETURN(const Bucket bucket, OpenBucket());
    const auto& [bytes, version] = replacement;
    uint64_t next = 0;
    LINKREC_RETURN_IF_ERROR(NatsStatus(
        "swap a value",
        version == 0 ? kvStore_Create(&next, bucket.get(), key.c_str(), bytes.data(), bytes.size())
                     : kvStore_Update(&next, bucket.get(), key.c_str(), bytes.data(), bytes.size(),
                                      version)));
    return next;
  }

 private:
  using Bucket = Owned<kvStore, kvStore_Destroy>;

  std::string Subject(const std::string& identity) const {
    return options_.name + ".log." + identity;
  }

  absl::StatusOr<std::shared_ptr<NatsConnection>> Connected() {
    const std::lock_guard lock(mutex_);
    if (nats_ == nullptr || nats_->closed()) {
      LINKREC_ASSIGN_OR_RETURN(nats_, NatsConnection::Open(*connection_options_));
    }
    if (nats_->connected()) return nats_;
    return Error(Reason::kLogUnavailable, "NATS cannot be reached: the connection is lost");
  }

  absl::StatusOr<Bucket> OpenBucket() {
    LINKREC_ASSIGN_OR_RETURN(const auto nats, Connected());
    kvStore* bucket = nullptr;
    LINKREC_RETURN_IF_ERROR(
        NatsStatus("open the bucket " + options_.name,
                   js_KeyValue(&bucket, nats->jetstream(), options_.name.c_str())));
    return Bucket(bucket);
  }

  const NatsOptions options_;
  const ConnectionOptions connection_options_;
  std::mutex mutex_;
  std::shared_ptr<NatsConnection> nats_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Log>> OpenNatsLog(const NatsOptions& options) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (options.name.empty() || options.name.size() > 64 ||
      !std::ranges::all_of(options.name, allowed)) {
    return absl::InvalidArgumentError(
        "--nats-name: expected 1 to 64 of the characters A-Z a-z 0-9 _ -");
  }
  LINKREC_ASSIGN_OR_RETURN(ConnectionOptions connection_options, ConnectionOptionsFrom(options));
  return std::make_unique<NatsLog>(options, std::move(connection_options));
}

}  // namespace linkrec

#include "core/replication/nats/nats_log.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/replication/nats/nats_objects.h"
#include "core/replication/nats/nats_reader.h"
#include "core/replication/nats/nats_trimmer.h"

namespace linkrec {
namespace {

// The stream <name> has the one subject <name>.log.<identity>, so that a stream which takes its
// place gets nothing that was meant for it. A value is the last message of $KV.<name>.<key> in the
// stream KV_<name>, and its version is that message's sequence number.
class NatsLog final : public Log {
 public:
  NatsLog(NatsOptions options, std::unique_ptr<NatsDialer> dialer)
      : options_(std::move(options)), jetstream_(std::move(dialer)) {}

  absl::Status Create() override {
    LINKREC_RETURN_IF_ERROR(objects_.Create(options_.copies));
    // The bucket is made as NATS's own clients would make it, except that only its leader answers
    // reads, so that they are never out of date.
    LINKREC_RETURN_IF_ERROR(jetstream_.AddStream(Bucket(), options_.copies,
                                                 {{"subjects", std::vector{KeySubject(">")}},
                                                  {"max_msgs_per_subject", 1},
                                                  {"allow_rollup_hdrs", true}}));
    return jetstream_.AddStream(options_.name, options_.copies,
                                {{"subjects", std::vector{Subject(RandomName())}}});
  }

  absl::StatusOr<Extent> GetExtent() override {
    LINKREC_ASSIGN_OR_RETURN(const JetStream::Stream stream, jetstream_.Describe(options_.name));
    const std::string subject = stream.subjects.size() == 1 ? stream.subjects[0] : "";
    if (!subject.starts_with(Subject(""))) {
      return Error(Reason::kLogMismatch,
                   "the NATS stream {} is not linkrec's; choose another --nats-name",
                   options_.name);
    }
    return Extent{subject.substr(Subject("").size()), std::max<uint64_t>(stream.first, 1),
                  stream.last};
  }

  absl::StatusOr<uint64_t> Append(const std::string& identity, const std::string& id,
                                  std::string_view bytes) override {
    LINKREC_RETURN_IF_ERROR(room_.Take(bytes.size()));
    return jetstream_.Publish(Subject(identity), id, bytes);
  }

  absl::StatusOr<size_t> MostEntryBytes() override { return jetstream_.MostBytes(); }

  absl::StatusOr<std::string> Get(uint64_t position) override {
    LINKREC_ASSIGN_OR_RETURN(auto entry, jetstream_.Get(options_.name, position));
    if (!entry) return absl::NotFoundError(fmt::format("the log has no entry {}", position));
    return std::move(entry->bytes);
  }

  absl::StatusOr<std::unique_ptr<Reader>> Read(uint64_t from) override {
    LINKREC_ASSIGN_OR_RETURN(const Extent extent, GetExtent());
    return ReadSubject(jetstream_, options_.name, Subject(extent.identity), from);
  }

  absl::StatusOr<bool> HasOlderReaders() override {
    return HasOlderConsumers(jetstream_, options_.name);
  }

  absl::Status Trim(uint64_t first_kept) override { return trimmer_.Trim(first_kept); }

  absl::Status PutObject(const std::string& name, std::string_view bytes) override {
    return objects_.Put(name, bytes);
  }
  absl::StatusOr<std::string> GetObject(const std::string& name) override {
    return objects_.Get(name);
  }
  absl::StatusOr<std::vector<Object>> ListObjects() override { return objects_.List(); }
  absl::Status DeleteObject(const std::string& name) override { return objects_.Delete(name); }
  absl::Status SweepObjects() override { return objects_.Sweep(); }

  absl::StatusOr<Value> GetValue(const std::string& key) override {
    LINKREC_ASSIGN_OR_RETURN(auto last, jetstream_.GetLast(Bucket(), KeySubject(key)));
    return last ? Value{std::move(last->bytes), last->sequence} : Value();
  }

  absl::StatusOr<uint64_t> SwapValue(const std::string& key, const Value& replacement) override {
    return jetstream_.Replace(KeySubject(key), replacement.version, replacement.bytes);
  }

 private:
  std::string Subject(const std::string& identity) const {
    return options_.name + ".log." + identity;
  }
  std::string Bucket() const { return "KV_" + options_.name; }
  std::string KeySubject(const std::string& key) const {
    return "$KV." + options_.name + "." + key;
  }

  const NatsOptions options_;
  JetStream jetstream_;
  NatsRoom room_{jetstream_, options_.name, Bucket(), NatsObjects::StreamOf(options_.name)};
  NatsObjects objects_{jetstream_, room_, options_};
  NatsTrimmer trimmer_{jetstream_, options_.name};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Log>> OpenNatsLog(const NatsOptions& options) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (options.name.empty() || options.name.size() > 64 ||
      !std::ranges::all_of(options.name, allowed)) {
    return absl::InvalidArgumentError(
        "--nats-name: expected 1 to 64 of the characters A-Z a-z 0-9 _ -");
  }
  LINKREC_ASSIGN_OR_RETURN(auto dialer, NatsDialer::Make(options));
  return std::make_unique<NatsLog>(options, std::move(dialer));
}

}  // namespace linkrec

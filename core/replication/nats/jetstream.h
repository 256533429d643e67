#pragma once

#include <atomic>

#include "core/replication/nats/nats_dialer.h"
#include "nlohmann/json.hpp"

namespace linkrec {

// Works on JetStream's streams through its JSON API. It fails as Log does. Thread-safe.
//
// A server of a NATS 2.9 cluster that restarts can end up with other messages than its peers. It
// repeats each recent purge as a purge of the whole stream, and it decides anew, from what it has
// left, which messages were duplicates. So such a cluster is sent no purge, and no message twice.
class JetStream {
 public:
  struct Stream {
    std::vector<std::string> subjects;
    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t bytes = 0;
    std::map<std::string, uint64_t> counts;  // This has the subjects that were asked for.
  };

  struct Consumers {
    std::vector<std::string> descriptions;  // A consumer may appear more than once.
    bool complete = true;                   // This is false if a consumer's server did not answer.
  };

  struct Stored {
    uint64_t sequence = 0;
    std::string bytes;
    std::chrono::system_clock::time_point time;
  };

  explicit JetStream(std::unique_ptr<NatsDialer> dialer) : dialer_(std::move(dialer)) {}

  absl::StatusOr<std::shared_ptr<NatsConnection>> Connected() { return dialer_->Connected(); }
  // Returns the most bytes that one message may carry, which leaves room for its headers.
  absl::StatusOr<size_t> MostBytes();

  // Sends a request to $JS.API.<call>. In an error, `doing` comes after the words "NATS cannot".
  absl::StatusOr<nlohmann::json> Ask(std::string_view doing, const std::string& call,
                                     const nlohmann::json& request);

  // Creates a stream that is kept on disk and is otherwise as `config` says, unless it exists.
  absl::Status AddStream(const std::string& name, int copies, nlohmann::json config);
  // If a filter is given, this also counts the messages of each subject that matches it.
  absl::StatusOr<Stream> Describe(const std::string& stream, const std::string& filter = "");
  // Lists the stream's consumers. This takes a few seconds if one is on a server that is down.
  absl::StatusOr<Consumers> ListConsumers(const std::string& stream);

  // Returns true if NATS's limits would let `stream` reserve so many bytes. It changes nothing.
  // `foreign_subject` must be a subject of another stream.
  absl::StatusOr<bool> CouldReserve(uint64_t bytes, const std::string& stream,
                                    const std::string& foreign_subject);

  // Both store a message, trying for a few seconds, and return its sequence number. Publish stores
  // each id only once. Replace fails unless the subject's last message has the number `expected`.
  absl::StatusOr<uint64_t> Publish(const std::string& subject, const std::string& id,
                                   std::string_view bytes);
  absl::StatusOr<uint64_t> Replace(const std::string& subject, uint64_t expected,
                                   std::string_view bytes);

  // Each of these returns nothing if the stream has no such message.
  using Found = absl::StatusOr<std::optional<Stored>>;
  Found Get(const std::string& stream, uint64_t sequence);
  Found GetLast(const std::string& stream, const std::string& subject);
  Found GetNext(const std::string& stream, const std::string& subject, uint64_t from);

  // Deletes messages from `first` towards `end`, overwrites them in NATS's files, and returns the
  // number at which it stopped. This needs no room.
  absl::StatusOr<uint64_t> Erase(const std::string& stream, uint64_t first, uint64_t end);
  // Deletes messages from `first`, which must be the stream's first, towards `end`, and returns the
  // number at which it stopped. This is much faster than Erase, but the bytes stay in any file that
  // also has a later message.
  absl::StatusOr<uint64_t> Drop(const std::string& stream, uint64_t first, uint64_t end);

 private:
  // This is like Ask, but it also returns an answer that reports an error.
  absl::StatusOr<nlohmann::json> Exchange(std::string_view doing, const std::string& call,
                                          const nlohmann::json& request);
  absl::StatusOr<uint64_t> Store(const std::string& subject, const NatsHeader& header,
                                 std::string_view bytes, bool may_repeat);
  // Sends all the requests before it waits for their answers, and returns `end`.
  absl::StatusOr<uint64_t> Delete(const std::string& stream, uint64_t first, uint64_t end,
                                  bool overwrite);
  Found Find(const std::string& stream, const nlohmann::json& request);

  const std::unique_ptr<NatsDialer> dialer_;
  // This says what the last description of a stream showed.
  std::atomic<bool> may_be_old_cluster_ = true;
};

}  // namespace linkrec

#pragma once

#include <atomic>

#include "core/replication/nats/nats_dialer.h"
#include "nlohmann/json.hpp"

namespace linkrec {

// JetStream's streams, through its JSON API, with Log's kinds of failure. Thread-safe.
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
    std::map<std::string, uint64_t> counts;  // of the subjects that were asked for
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
  // Of one message. Leaves room for headers.
  absl::StatusOr<size_t> MostBytes();

  // Sends a request to $JS.API.<call>. `doing` completes "NATS cannot".
  absl::StatusOr<nlohmann::json> Ask(std::string_view doing, const std::string& call,
                                     const nlohmann::json& request);

  // On disk, and otherwise as `config` says. Does nothing to one that exists.
  absl::Status AddStream(const std::string& name, int copies, nlohmann::json config);
  // Counts the messages of the subjects that match the filter, if one is given.
  absl::StatusOr<Stream> Describe(const std::string& stream, const std::string& filter = "");
  // Lists the stream's consumers. This takes a few seconds if one is on a server that is down.
  absl::StatusOr<Consumers> ListConsumers(const std::string& stream);

  // Whether NATS's limits would let `stream` reserve so many bytes. Changes nothing.
  // `foreign_subject` must be one of another stream.
  absl::StatusOr<bool> CouldReserve(uint64_t bytes, const std::string& stream,
                                    const std::string& foreign_subject);

  // Both return the message's sequence number, and try for a few seconds. The id keeps a message
  // from being stored twice. The other fails unless the subject's last message is `expected`.
  absl::StatusOr<uint64_t> Publish(const std::string& subject, const std::string& id,
                                   std::string_view bytes);
  absl::StatusOr<uint64_t> Replace(const std::string& subject, uint64_t expected,
                                   std::string_view bytes);

  // Each gives nothing if the stream has no such message.
  using Found = absl::StatusOr<std::optional<Stored>>;
  Found Get(const std::string& stream, uint64_t sequence);
  Found GetLast(const std::string& stream, const std::string& subject);
  Found GetNext(const std::string& stream, const std::string& subject, uint64_t from);

  // Deletes the messages from `first` up to `end` or some way towards it, overwrites them in NATS's
  // files, and returns how far it got. This needs no room.
  absl::StatusOr<uint64_t> Erase(const std::string& stream, uint64_t first, uint64_t end);
  // Deletes the stream's messages from its first, which is `first`, up to `end` or some way towards
  // it, and returns how far it got. This is much faster, but their bytes stay in any file that also
  // has a later message.
  absl::StatusOr<uint64_t> Drop(const std::string& stream, uint64_t first, uint64_t end);

 private:
  // Whatever the answer says.
  absl::StatusOr<nlohmann::json> Exchange(std::string_view doing, const std::string& call,
                                          const nlohmann::json& request);
  absl::StatusOr<uint64_t> Store(const std::string& subject, const NatsHeader& header,
                                 std::string_view bytes, bool may_repeat);
  // Sends all the requests before it waits for their answers, and returns `end`.
  absl::StatusOr<uint64_t> Delete(const std::string& stream, uint64_t first, uint64_t end,
                                  bool overwrite);
  Found Find(const std::string& stream, const nlohmann::json& request);

  const std::unique_ptr<NatsDialer> dialer_;
  std::atomic<bool> may_be_old_cluster_ = true;  // as the last description of a stream showed
};

}  // namespace linkrec

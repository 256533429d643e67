// The server ends a stream that stands still, and the output of a command can, as under a pager. So
// a thread of its own receives the stream, and what the output has not taken yet waits in a spool.

#pragma once

#include <string>

#include "client/client.h"

namespace linkrec {

// Runs `receive` on another thread, and gives `consume` each item that it passes on, in order. If
// `receive` fails, what it has passed on is consumed first.
absl::Status ReadBytesAhead(absl::FunctionRef<absl::Status(Client::Consumer<std::string>)> receive,
                            Client::Consumer<std::string> consume);

// Does the same for a streaming call of the client.
template <typename Request, typename Message>
absl::Status ReadAhead(const Client& client,
                       absl::Status (Client::*call)(const Request&, Client::Consumer<Message>)
                           const,
                       const Request& request, const auto& consume) {
  const auto receive = [&](Client::Consumer<std::string> pass_on) {
    return (client.*call)(
        request, [&](const Message& message) { return pass_on(message.SerializeAsString()); });
  };
  Message message;
  return ReadBytesAhead(receive, [&](const std::string& bytes) {
    return message.ParseFromString(bytes) ? consume(message)
                                          : absl::DataLossError("a temporary file was damaged");
  });
}

// Adds to the failure of a stream how much of it has been printed, if any has. `things` is a
// plural.
absl::Status WithShortfall(const absl::Status& failure, uint64_t printed, uint64_t total,
                           std::string_view things);

}  // namespace linkrec

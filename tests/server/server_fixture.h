#pragma once

#include <string>

#include "client/client.h"
#include "google/protobuf/text_format.h"
#include "server/grpc/server.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {

// Converts to any message, from Protobuf's text format.
struct Proto {
  template <std::derived_from<google::protobuf::Message> Message>
  operator Message() const {  // NOLINT(google-explicit-constructor)
    Message message;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
    return message;
  }

  std::string text;
};

// Lists' tokens are left out, because each is new.
template <typename Message>
std::string TextOf(absl::StatusOr<Message> result) {
  if (!result.ok()) return result.status().ToString();
  if constexpr (requires { result->list_token(); }) result->clear_list_token();
  if constexpr (requires { result->lists(0).list_token(); }) {
    for (auto& list : *result->mutable_lists()) list.clear_list_token();
  }
  return result->ShortDebugString();
}

// A real server on loopback, on a real store, and a client of it.
class ServerFixture : public testing::Test {
 protected:
  ServerFixture() { Restart({}); }

  // Adds the links, written as "ab bc", to the default graph.
  void Add(const std::string& links) {
    v1::WriteLinksRequest request;
    for (size_t i = 0; i < links.size(); i += 3) {
      v1::Link& link = *request.add_mutations()->mutable_add();
      link.set_source(links.substr(i, 1));
      link.set_target(links.substr(i + 1, 1));
    }
    ASSERT_OK(client_->WriteLinks(request));
  }

  absl::StatusOr<v1::ImportLinksResponse> Import(std::vector<v1::ImportLinksRequest> messages) {
    size_t next = 0;
    return client_->ImportLinks([&](v1::ImportLinksRequest& message) {
      message = messages.at(next++);
      return absl::OkStatus();
    });
  }

  // Starts another server on the same engine, with a new port.
  void Restart(ServerOptions options) {
    client_.reset();
    server_.reset();
    options.listen = "127.0.0.1:0";
    server_ = Must(Server::Start(*engine_, options));
    client_.emplace(ClientOptions{.address = server_->address()});
  }

  // Opens the store again, and starts another server on it.
  void RestartEverything(bool auto_train = false) {
    client_.reset();
    server_.reset();
    engine_.reset();
    engine_ =
        Must(Engine::Open({.data = folder_.path(), .env = disk_.env(), .models = {auto_train}}));
    Restart({});
  }

  TempFolder folder_;
  FaultyDisk disk_;
  std::unique_ptr<Engine> engine_ =
      Must(Engine::Open({.data = folder_.path(), .env = disk_.env()}));
  std::unique_ptr<Server> server_;
  std::optional<Client> client_;
};

}  // namespace linkrec

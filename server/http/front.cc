#include "server/http/front.h"

#include <unistd.h>

#include "core/base/address.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "server/http/connect.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

constexpr size_t kMostConnections = 2000;

}  // namespace

absl::StatusOr<std::unique_ptr<HttpFront>> HttpFront::Start(const Api& api) {
  const ServerOptions& options = api.options();
  LINKREC_RETURN_IF_ERROR(options.access.CheckListen(options.http_listen));
  std::unique_ptr<HttpFront> front(new HttpFront(api));
  LINKREC_ASSIGN_OR_RETURN(front->tls_, TlsContextOf(options.access));
  LINKREC_ASSIGN_OR_RETURN(front->listener_, Listener::Open(options.http_listen));
  front->address_ = fmt::format("{}:{}", *HostOf(options.http_listen), front->listener_->port());
  front->listener_->Start(
      [&own = *front](int /*listening_socket*/, int descriptor) { own.Accept(descriptor); });
  return front;
}

HttpFront::~HttpFront() {
  listener_.reset();
  const auto end = CondVar::Clock::now() + kDrainTime;
  const MutexLock lock(mutex_);
  stopping_ = true;
  for (const Connection& connection : connections_) {
    if (!connection.is_busy) connection.socket->Interrupt();
  }
  while (!connections_.empty() && closed_.WaitUntil(mutex_, end)) {
  }
  for (const Connection& connection : connections_) connection.socket->Interrupt();
  while (!connections_.empty()) closed_.Wait(mutex_);
  ended_.clear();
}

void HttpFront::Accept(int descriptor) {
  const MutexLock lock(mutex_);
  ended_.clear();
  if (connections_.size() >= kMostConnections) {
    close(descriptor);
    if (CondVar::Clock::now() < next_warning_) return;
    next_warning_ = CondVar::Clock::now() + std::chrono::minutes(1);
    spdlog::warn("new HTTP connections are refused until one of {} closes", kMostConnections);
    return;
  }
  const auto connection = connections_.emplace(connections_.end(), descriptor, tls_);
  const absl::Status started = Attempt("a connection", [&] {
    connection->thread = std::jthread([this, connection] { Serve(connection); });
    return absl::OkStatus();
  });
  if (!started.ok()) connections_.erase(connection);
}

bool HttpFront::SetBusy(Connection& connection, bool is_busy) {
  const MutexLock lock(mutex_);
  if (!stopping_) connection.is_busy = is_busy;
  return !stopping_;
}

void HttpFront::Serve(Connections::iterator connection) {
  const auto answer = [&](HttpRequest& request) {
    // Once the front is stopping, this connection has been cut, and no answer would arrive.
    if (!SetBusy(*connection, true)) return HttpResponse{.status = 503, .ends_connection = true};
    HttpResponse response = AnswerByConnect(api_, *connection->socket, request);
    const MutexLock lock(mutex_);
    response.ends_connection = stopping_;
    return response;
  };
  const auto serve = [&] {
    ServeConnection(*connection->socket, answer, [&] { return SetBusy(*connection, false); });
    return absl::OkStatus();
  };
  Attempt("a connection", serve, OnNoMemory::kWait).IgnoreError();
  const MutexLock lock(mutex_);
  connection->socket.reset();
  ended_.splice(ended_.end(), connections_, connection);
  closed_.Signal();
}

}  // namespace linkrec

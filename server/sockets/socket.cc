#include "server/sockets/socket.h"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "fmt/format.h"

namespace linkrec {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

Bio ReaderOf(const std::string& pem) { return {BIO_new_mem_buf(pem.data(), pem.size()), BIO_free}; }

// Returns whether there is a certificate in the text, and `use` has accepted each.
bool ForEachCertificate(const std::string& pem, absl::FunctionRef<bool(X509*, bool is_first)> use) {
  const Bio input = ReaderOf(pem);
  for (bool is_first = true;; is_first = false) {
    const std::unique_ptr<X509, decltype(&X509_free)> certificate(
        PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free);
    if (certificate == nullptr) return !is_first;
    if (!use(certificate.get(), is_first)) return false;
  }
}

bool Configure(SSL_CTX* context, const Access& access) {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A resumed session would skip the check of the client's certificate.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(context, 0);
  const auto present = [&](X509* certificate, bool is_first) {
    return (is_first ? SSL_CTX_use_certificate(context, certificate)
                     : SSL_CTX_add1_chain_cert(context, certificate)) == 1;
  };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(ReaderOf(access.key).get(), nullptr, nullptr, nullptr),
      EVP_PKEY_free);
  if (!ForEachCertificate(access.certificate, present) ||
      SSL_CTX_use_PrivateKey(context, key.get()) != 1)
    return false;
  if (access.client_ca.empty()) return true;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return ForEachCertificate(access.client_ca, [&](X509* certificate, bool /*is_first*/) {
    return X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate) == 1 &&
           SSL_CTX_add_client_CA(context, certificate) == 1;
  });
}

}  // namespace

absl::StatusOr<TlsContext> TlsContextOf(const Access& access) {
  if (access.certificate.empty()) return nullptr;
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (context != nullptr && Configure(context.get(), access)) return context;
  const char* cause = ERR_reason_error_string(ERR_peek_last_error());
  return absl::InvalidArgumentError(
      fmt::format("the TLS files cannot serve HTTP: {}", cause == nullptr ? "no memory" : cause));
}

Socket::Socket(int descriptor, const TlsContext& tls)
    : descriptor_(descriptor),
      uses_tls_(tls != nullptr),
      tls_(uses_tls_ ? SSL_new(tls.get()) : nullptr, SSL_free) {
  if (tls_ == nullptr) return;
  SSL_set_fd(tls_.get(), descriptor);
  SSL_set_accept_state(tls_.get());
}

Socket::~Socket() { close(descriptor_); }

bool Socket::Await(int16_t events) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
  pollfd polled{.fd = descriptor_, .events = events};
  const int ready = left.count() > 0 ? poll(&polled, 1, left.count()) : 0;
  return ready > 0 || (ready < 0 && errno == EINTR);
}

size_t Socket::Transfer(int16_t events, absl::FunctionRef<ssize_t()> attempt) {
  if (uses_tls_ && tls_ == nullptr) return 0;
  while (Clock::now() < deadline_) {
    if (uses_tls_) ERR_clear_error();
    const ssize_t moved = attempt();
    if (moved > 0) return moved;
    if (uses_tls_) {
      const int error = SSL_get_error(tls_.get(), moved);
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return 0;
      events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
      return 0;
    }
    if (!Await(events)) return 0;
  }
  return 0;
}

size_t Socket::Read(std::span<char> bytes) {
  return Transfer(POLLIN, [&] {
    return uses_tls_ ? SSL_read(tls_.get(), bytes.data(), bytes.size())
                     : recv(descriptor_, bytes.data(), bytes.size(), 0);
  });
}

size_t Socket::Write(std::span<const char> bytes) {
  return Transfer(POLLOUT, [&] {
    return uses_tls_ ? SSL_write(tls_.get(), bytes.data(), bytes.size())
                     : send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  });
}

void Socket::Linger() {
  if (tls_ != nullptr) SSL_shutdown(tls_.get());
  shutdown(descriptor_, SHUT_WR);
  std::array<char, 16'384> dropped;
  while (Await(POLLIN) && recv(descriptor_, dropped.data(), dropped.size(), 0) > 0) {
  }
}

void Socket::Interrupt() const { shutdown(descriptor_, SHUT_RDWR); }

bool Socket::IsPeerGone() const {
  pollfd polled{.fd = descriptor_, .events = POLLRDHUP};
  return poll(&polled, 1, 0) > 0;
}

std::string Socket::Peer() const {
  sockaddr_storage address{};
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  std::array<char, NI_MAXHOST> host{};
  if (getpeername(descriptor_, generic, &size) == 0)
    getnameinfo(generic, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

}  // namespace linkrec

#include "server/http/connection.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <limits>

#include "core/base/error.h"

namespace linkrec {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;

// These are for a connection's first request to come, for each later one, and for a body in
// either direction.
constexpr std::chrono::seconds kFirstRequestTime(20);
constexpr std::chrono::seconds kIdleTime(120);
constexpr std::chrono::seconds kBodyTime(60);
constexpr std::chrono::seconds kLingerTime(2);
constexpr size_t kMostHeadBytes = 16 << 10;
// The parser reads only as much at once as its buffer has room for.
constexpr size_t kBufferBytes = 16 << 10;

// Lets the parser read from a socket. The parser's concept decides the names.
// NOLINTBEGIN(readability-identifier-naming)
struct SocketReader {
  size_t read_some(const auto& buffers, error_code& error) {
    const boost::asio::mutable_buffer first = *boost::asio::buffer_sequence_begin(buffers);
    const size_t count = socket.Read({static_cast<char*>(first.data()), first.size()});
    error = count > 0 ? error_code() : error_code(boost::asio::error::eof);
    return count;
  }
  // The concept asks for this form too, but nothing calls it.
  size_t read_some(const auto& buffers);

  Socket& socket;
};
// NOLINTEND(readability-identifier-naming)

std::string_view ViewOf(boost::beast::string_view text) { return {text.data(), text.size()}; }

bool WriteAll(Socket& socket, std::string_view bytes) {
  socket.Allow(kBodyTime);
  while (!bytes.empty()) {
    const size_t count = socket.Write(bytes);
    if (count == 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

// The response goes out in one piece, so that a short one takes one packet.
bool Send(Socket& socket, const HttpResponse& response, bool keeps_alive, bool with_body = true) {
  std::string bytes =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                  ViewOf(http::obsolete_reason(static_cast<http::status>(response.status))),
                  response.body.size(), keeps_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers)
    bytes += fmt::format("{}: {}\r\n", name, value);
  bytes += "\r\n";
  if (with_body) bytes += response.body;
  return WriteAll(socket, bytes);
}

class ParsedRequest final : public HttpRequest {
 public:
  // The buffer holds what has come of this request already.
  ParsedRequest(Socket& socket, boost::beast::flat_buffer& buffer)
      : reader_{socket}, buffer_(buffer) {
    parser_.header_limit(kMostHeadBytes);
    // ReadBody keeps to the limit, so that a long body gets the same answer as over gRPC.
    parser_.body_limit(std::numeric_limits<uint64_t>::max());
  }

  error_code ReadHead() {
    error_code error;
    // The parser's own limit starts anew with each piece that it takes.
    if (http::read_header(reader_, buffer_, parser_, error) > kMostHeadBytes && !error)
      error = http::error::header_limit;
    return error;
  }

  bool is_read() const { return parser_.is_done(); }
  bool keeps_alive() const { return parser_.keep_alive(); }

  std::string_view Verb() const override { return ViewOf(parser_.get().method_string()); }
  std::string_view Target() const override { return ViewOf(parser_.get().target()); }
  std::string_view Header(std::string_view name) const override {
    return ViewOf(parser_.get()[boost::beast::string_view(name.data(), name.size())]);
  }

  absl::StatusOr<std::string> ReadBody(size_t most_bytes,
                                       Socket::Clock::duration patience) override {
    const auto too_long = [&] {
      return Error(Reason::kLimitExceeded, "the request has more than the limit of {} bytes",
                   most_bytes);
    };
    if (parser_.content_length().value_or(0) > most_bytes) return too_long();
    if (boost::beast::iequals(parser_.get()[http::field::expect], "100-continue"))
      WriteAll(reader_.socket, "HTTP/1.1 100 Continue\r\n\r\n");
    reader_.socket.Allow(std::min<Socket::Clock::duration>(patience, kBodyTime));
    std::string& body = parser_.get().body();
    // This bounds a body that comes in chunks.
    parser_.body_limit(most_bytes);
    error_code error;
    if (!parser_.is_done()) http::read(reader_, buffer_, parser_, error);
    if (error == http::error::body_limit) return too_long();
    if (error) return absl::InvalidArgumentError("the request's body is cut short or malformed");
    return std::move(body);
  }

 private:
  SocketReader reader_;
  boost::beast::flat_buffer& buffer_;
  http::request_parser<http::string_body> parser_;
};

}  // namespace

void ServeConnection(Socket& socket, absl::FunctionRef<HttpResponse(HttpRequest&)> answer,
                     absl::FunctionRef<bool()> goes_on) {
  boost::beast::flat_buffer buffer(kMostHeadBytes + 4 * kBufferBytes);
  buffer.reserve(kBufferBytes);
  for (socket.Allow(kFirstRequestTime);; socket.Allow(kIdleTime)) {
    ParsedRequest request(socket, buffer);
    const error_code error = request.ReadHead();
    if (error == http::error::end_of_stream || error == http::error::partial_message) return;
    if (error) {
      Send(socket, {.status = 400, .body = "this port speaks HTTP/1.1: " + error.message() + "\n"},
           /*keeps_alive=*/false);
      break;
    }
    const HttpResponse response = answer(request);
    const bool keeps_alive =
        request.is_read() && request.keeps_alive() && !response.ends_connection;
    if (!Send(socket, response, keeps_alive, request.Verb() != "HEAD")) return;
    if (!keeps_alive || !goes_on()) break;
  }
  socket.Allow(kLingerTime);
  socket.Linger();
}

}  // namespace linkrec

#include "server/http/connect.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

using google::protobuf::Message;
using WallClock = std::chrono::system_clock;

constexpr char kJson[] = "application/json";
constexpr char kBinary[] = "application/proto";
// The parser's message may quote the request.
constexpr size_t kMostCauseBytes = 300;
// A request without fields, such as that of Ping, which needs no token, may have only this many.
constexpr size_t kMostBytesWithoutFields = 1024;
// No request is nested half as deeply.
constexpr int kMostDepth = 20;

unsigned HttpStatusOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kInvalidArgument:
    case kFailedPrecondition:
    case kOutOfRange:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kAlreadyExists:
    case kAborted:
      return 409;
    case kResourceExhausted:
      return 429;
    case kCancelled:
      return 499;
    case kUnimplemented:
      return 501;
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

// An `http_status` of 0 stands for that of the error's code.
HttpResponse Failure(const absl::Status& status, unsigned http_status = 0) {
  google::protobuf::Struct error;
  auto& fields = *error.mutable_fields();
  // The protocol spells this one code otherwise than gRPC.
  fields["code"].set_string_value(
      absl::IsCancelled(status) ? "canceled"
                                : absl::AsciiStrToLower(absl::StatusCodeToString(status.code())));
  fields["message"].set_string_value(absl::IsCancelled(status) && status.message().empty()
                                         ? "the caller has closed its side of the connection"
                                         : Printable(MessageOf(status)));
  HttpResponse response{http_status == 0 ? HttpStatusOf(status.code()) : http_status,
                        {{"Content-Type", kJson}}};
  if (!google::protobuf::util::MessageToJsonString(error, &response.body).ok())
    response.body = "{}";
  return response;
}

// Answers a request that does not reach the gate, which logs all others.
HttpResponse Refusal(const Socket& socket, const absl::Status& status, unsigned http_status = 0) {
  spdlog::debug("a request from http:{} is refused: {}", socket.Peer(), MessageOf(status));
  return Failure(status, http_status);
}

// Returns the value in lower case, without its parameters.
std::string MediaTypeOf(std::string_view header) {
  const std::string type(header.substr(0, header.find(';')));
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(type));
}

// A page can have its own domain resolve to this server, and so call it as its own origin. It
// cannot do that with an address, or with a name that has no dot.
bool IsOwnHost(std::string_view header, const std::string& listen) {
  const std::string text = absl::AsciiStrToLower(std::string(header));
  const std::string host = HostOf(text).value_or(text);
  if (IsLoopback(host + ":0") || host == absl::AsciiStrToLower(*HostOf(listen))) return true;
  in_addr number{};
  return !IsLoopback(listen) && !host.empty() &&
         (host.starts_with('[') || host.find('.') == std::string::npos ||
          inet_pton(AF_INET, host.c_str(), &number) == 1);
}

absl::Status CheckIsNoWebPage(const HttpRequest& request, const ServerOptions& options) {
  if (!request.Header("Origin").empty()) {
    return absl::PermissionDeniedError(
        "the request has an Origin header, and web pages may not call this server; call it from "
        "your backend");
  }
  const Access& access = options.access;
  if (access.needs_token || !access.client_ca.empty() ||
      IsOwnHost(request.Header("Host"), options.http_listen))
    return absl::OkStatus();
  return absl::PermissionDeniedError(
      fmt::format("a server without tokens does not answer to the Host {}; use its address",
                  Quoted(request.Header("Host"))));
}

// Returns null unless the target is /SERVICE/METHOD, with or without a query.
const Method* MethodAt(const Api& api, std::string_view target) {
  target = target.substr(0, target.find('?'));
  const size_t slash = target.rfind('/');
  if (!target.starts_with('/') || slash == 0) return nullptr;
  const Method* method =
      api.Find(fmt::format("{}.{}", target.substr(1, slash - 1), target.substr(slash + 1)));
  return method != nullptr && method->descriptor->name() == target.substr(slash + 1) ? method
                                                                                     : nullptr;
}

absl::StatusOr<WallClock::time_point> DeadlineOf(const HttpRequest& request) {
  const std::string text(request.Header("Connect-Timeout-Ms"));
  if (text.empty()) return WallClock::time_point::max();
  uint64_t milliseconds = 0;
  if (text.size() > 10 || !absl::SimpleAtoi(text, &milliseconds))
    return absl::InvalidArgumentError("Connect-Timeout-Ms: is not a number of up to 10 digits");
  return WallClock::now() + std::chrono::milliseconds(milliseconds);
}

// Protobuf's parser does not bound the depth of arrays, and its time grows with depth times size.
// It takes strings in either kind of quotes.
bool IsNestedTooDeeply(std::string_view json) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < json.size(); ++i) {
    const char next = json[i];
    if (quote != 0) {
      if (next == '\\') ++i;
      if (next == quote) quote = 0;
    } else if (next == '"' || next == '\'') {
      quote = next;
    } else if (next == '[' || next == '{') {
      if (++depth > kMostDepth) return true;
    } else if (next == ']' || next == '}') {
      --depth;
    }
  }
  return false;
}

// Returns what is wrong with the body, or an empty string.
std::string ParseJson(const std::string& body, Message& request) {
  // To take a forgotten body for an empty request could clear a policy.
  if (body.empty()) return "the body is empty; send {} for a request without fields";
  const absl::string_view json = absl::StripPrefix(body, "\xef\xbb\xbf");
  if (IsNestedTooDeeply(body)) return fmt::format("it is nested more than {} deep", kMostDepth);
  const auto parsed =
      google::protobuf::util::JsonStringToMessage({json.data(), json.size()}, &request);
  if (parsed.ok()) return "";
  std::string cause = parsed.message().ToString().substr(0, kMostCauseBytes);
  std::ranges::replace(cause, '\n', ' ');
  return cause.empty() ? "it is malformed" : Printable(cause);
}

std::string ParseBinary(const std::string& body, Message& request) {
  return request.ParseFromString(body) ? "" : "it is malformed, or has a string that is not UTF-8";
}

class ConnectCall final : public Call {
 public:
  ConnectCall(const Socket& socket, HttpRequest& request, bool is_json,
              WallClock::time_point deadline)
      : socket_(socket), request_(request), is_json_(is_json), deadline_(deadline) {}

  std::string_view Token() const override { return BearerToken(request_.Header("Authorization")); }
  std::string Peer() const override { return "http:" + socket_.Peer(); }
  WallClock::time_point Deadline() const override { return deadline_; }
  bool IsCancelled() const override { return WallClock::now() > deadline_ || socket_.IsPeerGone(); }
  void Cancel() override { socket_.Interrupt(); }
  void AddTrailer(const std::string& name, const std::string& value) override {
    trailers_.emplace_back("Trailer-" + name, value);
  }

  // No method that takes a stream gets here.
  bool ReadRequest() override { return false; }

  absl::Status ParseRequest(Message& request) override {
    const bool has_fields = request.GetDescriptor()->field_count() > 0;
    const absl::StatusOr<std::string> body = request_.ReadBody(
        has_fields ? kMaxRequestBytes : kMostBytesWithoutFields, deadline_ - WallClock::now());
    if (WallClock::now() > deadline_) return absl::CancelledError();
    LINKREC_RETURN_IF_ERROR(body.status());
    const std::string cause = is_json_ ? ParseJson(*body, request) : ParseBinary(*body, request);
    if (cause.empty()) return absl::OkStatus();
    return Error(Reason::kInvalidField, "the request is no {}: {}", request.GetTypeName(), cause);
  }

  bool WriteResponse(const Message& response) override {
    if (!is_json_) return response.SerializeToString(&body_);
    // A caller without generated code would otherwise miss each 0, false and empty list.
    google::protobuf::util::JsonPrintOptions options;
    options.always_print_primitive_fields = true;
    return google::protobuf::util::MessageToJsonString(response, &body_, options).ok();
  }

  HttpResponse Finish(const absl::Status& status) && {
    HttpResponse response =
        status.ok()
            ? HttpResponse{200, {{"Content-Type", is_json_ ? kJson : kBinary}}, std::move(body_)}
            : Failure(status);
    response.headers.insert(response.headers.end(), trailers_.begin(), trailers_.end());
    return response;
  }

 private:
  const Socket& socket_;
  HttpRequest& request_;
  const bool is_json_;
  const WallClock::time_point deadline_;
  std::vector<std::pair<std::string, std::string>> trailers_;
  std::string body_;
};

}  // namespace

HttpResponse AnswerByConnect(const Api& api, const Socket& socket, HttpRequest& request) {
  if (const absl::Status allowed = CheckIsNoWebPage(request, api.options()); !allowed.ok())
    return Refusal(socket, allowed);
  const Method* method = MethodAt(api, request.Target());
  if (method == nullptr) {
    return Refusal(socket,
                   absl::UnimplementedError(fmt::format(
                       "there is no call {}; a path is like /linkrec.v1.LinkService/Recommend",
                       Quoted(request.Target()))),
                   404);
  }
  if (request.Verb() != "POST") {
    HttpResponse response = Refusal(socket, absl::UnimplementedError("every call is a POST"), 405);
    response.headers.emplace_back("Allow", "POST");
    return response;
  }
  if (method->descriptor->client_streaming() || method->descriptor->server_streaming())
    return Refusal(socket, absl::UnimplementedError("that call is a stream, and needs gRPC"));
  // A page can send neither type to another origin without asking first, which is never granted.
  const std::string type = MediaTypeOf(request.Header("Content-Type"));
  if (type != kJson && type != kBinary) {
    return Refusal(socket,
                   absl::InvalidArgumentError(fmt::format(
                       "Content-Type: is {}, and must be {} or {}", Quoted(type), kJson, kBinary)),
                   415);
  }
  if (const std::string coding = MediaTypeOf(request.Header("Content-Encoding"));
      !coding.empty() && coding != "identity")
    return Refusal(socket,
                   absl::UnimplementedError("Content-Encoding: only identity is supported"));
  const absl::StatusOr<WallClock::time_point> deadline = DeadlineOf(request);
  if (!deadline.ok()) return Refusal(socket, deadline.status());

  ConnectCall call(socket, request, type == kJson, *deadline);
  const absl::Status status = method->run(call);
  return std::move(call).Finish(status);
}

}  // namespace linkrec

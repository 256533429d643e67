// Turns a handler into a Method whose every call passes the gate. There is one overload of Bind for
// each shape that a handler can have. The gate must outlive the method.

#pragma once

#include <concepts>
#include <type_traits>

#include "core/base/error.h"
#include "google/protobuf/arena.h"
#include "server/access/gate.h"
#include "server/handlers/call.h"
#include "server/handlers/method.h"

namespace linkrec {

template <typename... Arguments>
using Handler = std::function<absl::Status(Arguments...)>;

// Chooses the queue of a call by its request, in place of the queue in the method's policy.
template <typename Request>
using QueueChooser = std::type_identity_t<Queue (*)(const Request&)>;

namespace binding {

// Returns the method of that name with these types. Throws if the protos have none.
const google::protobuf::MethodDescriptor& Describe(std::string_view name,
                                                   const google::protobuf::Descriptor& request,
                                                   const google::protobuf::Descriptor& response);

inline google::protobuf::ArenaOptions ArenaOptions() {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 8 << 10;
  options.max_block_size = 64 << 10;
  return options;
}

// Writes the only response of a call that has ended with `status`, and returns the call's result.
absl::Status Respond(Call& call, absl::Status status, const google::protobuf::Message& response);

// Passes the gate with a call that takes a stream, and gives `handle` the function that receives
// from it. To the handler, a request that cannot be parsed looks like the end of the stream.
absl::Status PassStream(Gate& gate, const Gate::Entry& entry, Call& call,
                        absl::FunctionRef<absl::Status(Receive<google::protobuf::Message>)> handle);

// Passes the gate with a call that takes one request, which is parsed before `handle` is called.
template <typename Request>
absl::Status PassRequest(Gate& gate, const Gate::Entry& entry, Call& call, Request& request,
                         QueueChooser<Request> choose_queue,
                         absl::FunctionRef<absl::Status()> handle) {
  const auto parse = [&]() -> absl::StatusOr<Gate::Needs> {
    LINKREC_RETURN_IF_ERROR(call.ParseRequest(request));
    Gate::Needs needs{choose_queue != nullptr ? choose_queue(request) : entry.policy.queue};
    if constexpr (requires { request.min_revision(); }) needs.min_revision = request.min_revision();
    if constexpr (requires { request.list().min_revision(); })
      needs.min_revision = request.list().min_revision();
    if constexpr (requires { request.record(); }) {
      // A list that waits for the disk must not keep others from their turn.
      if (request.record() && needs.queue == Queue::kList) needs.queue = Queue::kWrite;
      if (request.record()) needs.role = Role::kWrite;
    }
    return needs;
  };
  return gate.Pass(call, entry, parse, handle);
}

inline auto SenderOf(Gate& gate, Call& call) {
  return [&gate, &call](const google::protobuf::Message& response) {
    return gate.AwaitSend(call, [&] { return call.WriteResponse(response); });
  };
}

template <typename Request, typename Response>
Method MakeMethod(const MethodPolicy& policy, Handler<Call&> run) {
  return {&Describe(policy.name, *Request::descriptor(), *Response::descriptor()),
          &Request::default_instance(), &Response::default_instance(), std::move(run)};
}

}  // namespace binding

// Binds a handler that takes one request and gives one response. It may have a third parameter of
// the type Abandoned.
template <typename Request, typename Response, std::same_as<Abandoned>... MaybeAbandoned>
Method Bind(Gate& gate, const MethodPolicy& policy,
            Handler<const Request&, Response&, MaybeAbandoned...> handler,
            QueueChooser<Request> choose_queue = nullptr) {
  return binding::MakeMethod<Request, Response>(
      policy, [&gate, entry = gate.Register(policy), handler, choose_queue](Call& call) {
        Request request;
        // A list has dozens of small parts, and a batch thousands, which this frees all at once.
        google::protobuf::Arena arena(binding::ArenaOptions());
        Response& response = *google::protobuf::Arena::CreateMessage<Response>(&arena);
        const auto handle = [&] {
          [[maybe_unused]] const auto abandoned = [&] { return call.IsCancelled(); };
          return handler(request, response, MaybeAbandoned(abandoned)...);
        };
        return binding::Respond(
            call, binding::PassRequest(gate, entry, call, request, choose_queue, handle), response);
      });
}

// Binds a handler that takes one request and sends a stream. It too may have a third parameter.
template <typename Request, typename Response, std::same_as<Abandoned>... MaybeAbandoned>
Method Bind(Gate& gate, const MethodPolicy& policy,
            Handler<const Request&, Send<Response>, MaybeAbandoned...> handler) {
  return binding::MakeMethod<Request, Response>(
      policy, [&gate, entry = gate.Register(policy), handler](Call& call) {
        Request request;
        return binding::PassRequest(gate, entry, call, request, nullptr, [&] {
          [[maybe_unused]] const auto abandoned = [&] { return call.IsCancelled(); };
          return handler(request, binding::SenderOf(gate, call), MaybeAbandoned(abandoned)...);
        });
      });
}

// Binds a handler that receives a stream and gives one response.
template <typename Request, typename Response>
Method Bind(Gate& gate, const MethodPolicy& policy, Handler<Receive<Request>, Response&> handler) {
  return binding::MakeMethod<Request, Response>(
      policy, [&gate, entry = gate.Register(policy), handler](Call& call) {
        Response response;
        const auto handle = [&](auto receive) { return handler(receive, response); };
        return binding::Respond(call, binding::PassStream(gate, entry, call, handle), response);
      });
}

// Binds a handler that receives one stream and sends another.
template <typename Request, typename Response>
Method Bind(Gate& gate, const MethodPolicy& policy,
            Handler<Receive<Request>, Send<Response>> handler) {
  return binding::MakeMethod<Request, Response>(
      policy, [&gate, entry = gate.Register(policy), handler](Call& call) {
        return binding::PassStream(gate, entry, call, [&](auto receive) {
          return handler(receive, binding::SenderOf(gate, call));
        });
      });
}

}  // namespace linkrec

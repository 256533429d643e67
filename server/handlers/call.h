// What a handler sees of a call, whichever transport has brought it.

#pragma once

#include "absl/functional/function_ref.h"
#include "absl/time/clock.h"
#include "core/base/progress.h"
#include "core/graph/graph.h"
#include "linkrec/v1/types.pb.h"

namespace linkrec {

// Returns true once the caller has gone, its deadline has passed, or the server is cancelling it.
using Abandoned = absl::FunctionRef<bool()>;

// Returns a Progress that cancels its work once the call is abandoned. `abandoned` must outlive it.
inline Progress Until(const Abandoned& abandoned) {
  return Progress([&abandoned](const std::string&, double) { return !abandoned(); });
}

// These receive or send one message of a stream. Both return false once the stream is over.
template <typename Message>
using Receive = absl::FunctionRef<bool(Message&)>;
template <typename Message>
using Send = absl::FunctionRef<bool(const Message&)>;

inline Time Now() { return absl::ToUnixSeconds(absl::Now()); }

inline void SetLink(const Graph& graph, NodeId source, NodeId target, Time time, v1::Link& link) {
  link.mutable_source()->assign(graph.Name(source));
  link.mutable_target()->assign(graph.Name(target));
  if (time != kNoTime) link.set_time(time);
}

}  // namespace linkrec

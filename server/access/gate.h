#pragma once

#include "core/engine/engine.h"
#include "server/access/admission.h"
#include "server/access/call_context.h"
#include "server/access/method_policy.h"
#include "server/access/watchdog.h"
#include "server/config/server_options.h"
#include "server/metrics/metrics.h"

namespace linkrec {

// Every call passes through the gate, whichever transport has brought it. The gate checks the
// token, has the request parsed, makes the call wait for its turn, runs the handler, and counts the
// outcome. It is thread-safe once all methods are registered.
class Gate {
 public:
  // A method that has been registered with the gate.
  struct Entry {
    MethodPolicy policy;
    size_t metrics_index;
  };

  // What a call needs before it can run. It is known only once the request is parsed.
  struct Needs {
    Queue queue;
    Revision min_revision = 0;
    // This is set if the request needs a higher role than its method.
    std::optional<Role> role;
  };
  using Parser = absl::FunctionRef<absl::StatusOr<Needs>()>;

  // The arguments must outlive the gate.
  Gate(Engine& engine, const ServerOptions& options, Metrics& metrics)
      : engine_(engine), options_(options), metrics_(metrics), admission_(options.most_waiting) {}

  // Returns the greatest number of calls that can be inside the gate at once.
  size_t capacity() const { return admission_.capacity(); }

  Entry Register(const MethodPolicy& policy) { return {policy, metrics_.AddMethod(policy.name)}; }

  // Calls `parse` only if the token is accepted, and `handle` only if the call is admitted. Both
  // run on the calling thread. If the call fails for a known reason, that is added as a trailer.
  absl::Status Pass(CallContext& call, const Entry& method, Parser parse,
                    absl::FunctionRef<absl::Status()> handle);

  // These run the transfer of one message of a stream, and cancel the call if its peer takes too
  // long. A peer that sends may have a slow source, so receiving may take ten times as long.
  bool AwaitSend(CallContext& call, absl::FunctionRef<bool()> send);
  bool AwaitReceive(CallContext& call, absl::FunctionRef<bool()> receive);

 private:
  absl::Status Run(CallContext& call, const MethodPolicy& policy, Parser parse,
                   absl::FunctionRef<absl::Status()> handle);
  // Fails unless this server can answer as of `min_revision`. A replica may first wait for it.
  absl::Status AwaitReplica(CallContext& call, Revision min_revision);
  bool AwaitTransfer(CallContext& call, double seconds, absl::FunctionRef<bool()> transfer);

  Engine& engine_;
  const ServerOptions& options_;
  Metrics& metrics_;
  Admission admission_;
  Watchdog watchdog_;
};

}  // namespace linkrec

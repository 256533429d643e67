#pragma once

namespace linkrec {

// Sends gRPC's own messages to the server's log, as warnings. Call it before any thread starts.
void LogGrpcMessages();

}  // namespace linkrec

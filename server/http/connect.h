#pragma once

#include "server/handlers/api.h"
#include "server/http/connection.h"

namespace linkrec {

// Answers a request as a unary call of the Connect protocol, in JSON or in Protobuf's own encoding.
// `socket` is the request's. It is thread-safe.
HttpResponse AnswerByConnect(const Api& api, const Socket& socket, HttpRequest& request);

}  // namespace linkrec

#include <iostream>

#include "client/client.h"
#include "core/base/error.h"

// Prints the first suggestion for "a" from the server at the address given.
int main(int /*argc*/, char** argv) {
  const linkrec::Client client({.address = argv[1]});
  linkrec::v1::RecommendRequest request;
  request.set_node("a");
  const auto reply = client.Recommend(request);
  std::cout << (reply.ok() ? reply->suggestions(0).candidate() : linkrec::ReasonOf(reply.status()))
            << '\n';
}

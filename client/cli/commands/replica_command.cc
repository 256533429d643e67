#include <deque>
#include <future>
#include <set>

#include "client/cli/commands/commands.h"

namespace linkrec {
namespace {

struct ReplicasArguments {
  bool compare = false;
};

// The first replica that is able to makes a checkpoint, and then all give their digests as of it.
std::vector<absl::StatusOr<v1::GetDigestResponse>> Digests(const std::deque<Client>& clients) {
  std::vector<absl::StatusOr<v1::GetDigestResponse>> digests;
  v1::GetDigestRequest request;
  request.set_only_checkpoint(true);
  for (size_t i = 0; i < clients.size() && request.checkpoint() == 0; ++i) {
    request.set_checkpoint(
        clients[i].GetDigest(request).value_or(v1::GetDigestResponse()).checkpoint());
  }
  request.set_only_checkpoint(false);
  std::vector<std::future<absl::StatusOr<v1::GetDigestResponse>>> calls;
  calls.reserve(clients.size());
  for (const Client& client : clients)
    calls.push_back(std::async(std::launch::async, [&] { return client.GetDigest(request); }));
  digests.reserve(calls.size());
  for (auto& call : calls) digests.push_back(call.get());
  return digests;
}

std::string StateOf(const absl::StatusOr<v1::GetReplicaResponse>& replica) {
  if (!replica.ok()) return "unknown";
  if (!replica->is_replica()) return "single";
  if (!replica->ready()) return "catching-up";
  return replica->fault().empty() ? "serving" : "read-only";
}

absl::Status Replicas(const Session& session, const ReplicasArguments& arguments) {
  std::deque<Client> clients;
  for (const std::string& address : session.client.addresses()) {
    ClientOptions options = session.client.options();
    options.address = address;
    options.notices_silence = true;
    clients.emplace_back(options);
  }
  auto digests = arguments.compare ? Digests(clients)
                                   : std::vector<absl::StatusOr<v1::GetDigestResponse>>(
                                         clients.size(), v1::GetDigestResponse());

  RowWriter rows(session.FormatOr(),
                 {"server", "state", "revision", "position", "lag_seconds", "digest", "fault"});
  std::set<std::string> distinct;
  std::set<std::string> logs;
  bool all_answered = true;
  for (size_t i = 0; i < clients.size(); ++i) {
    const auto asked = clients[i].GetReplica({});
    const v1::GetReplicaResponse replica = asked.value_or(v1::GetReplicaResponse());
    const v1::GetDigestResponse digest = digests[i].value_or(v1::GetDigestResponse());
    absl::Status failure = asked.status();
    failure.Update(digests[i].status());
    all_answered &= failure.ok();
    if (!replica.log().empty()) logs.insert(replica.log());
    if (digests[i].ok()) distinct.insert(digest.digest());
    const std::string fault =
        Printable(replica.fault().empty() ? MessageOf(failure) : replica.fault());
    rows.Add({clients[i].options().address, StateOf(asked),
              CellIf(asked.ok(), digest.digest().empty() ? replica.revision() : digest.revision()),
              CellIf(replica.is_replica(), replica.position()),
              CellIf(replica.is_replica(), replica.lag_seconds()),
              CellIf(!digest.digest().empty(), digest.digest().substr(0, 16)),
              CellIf(!fault.empty(), fault)});
  }
  LINKREC_RETURN_IF_ERROR(rows.Finish());
  if (logs.size() > 1) return absl::DataLossError("the replicas follow different logs");
  if (distinct.size() > 1) return absl::DataLossError("the servers' contents differ");
  return all_answered ? absl::OkStatus() : absl::UnavailableError("not every server answered");
}

}  // namespace

void DeclareReplicaCommand(CommandSpec& root) {
  CommandSpec replicas = root.Subcommand("replicas", "Show how each server of --server stands");
  replicas
      .Flag("--compare", replicas.Runs(Replicas).compare,
            "Fail unless all hold the same at one revision")
      .Examples({"linkrec --server a:7447,b:7447,c:7447 replicas --compare"});
}

}  // namespace linkrec

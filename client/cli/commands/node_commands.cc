// The commands that end a node's life, or let its id start a new one.

#include "client/cli/commands/commands.h"
#include "client/cli/commands/id_arguments.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

struct MergeArguments {
  std::string old_node;
  std::string new_node;
};

absl::Status MergeNodes(const Session& session, const MergeArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckIds({arguments.old_node, arguments.new_node}));
  auto request = session.NewRequest<v1::MergeNodesRequest>();
  request.set_old_node(arguments.old_node);
  request.set_new_node(arguments.new_node);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.MergeNodes(request));
  if (!response.merged()) {
    Note(fmt::format(
        "the graph has no node {}, perhaps as it is merged already, so nothing was moved; the id "
        "is kept out for {} days, which `linkrec free-id` undoes if it was misspelt",
        Quoted(arguments.old_node), kErasedIdDays));
  }
  return PrintRecord(session.FormatOr(), {{"merged", response.merged()},
                                          {"moved_links", response.moved_links()},
                                          {"revision", response.revision()}});
}

struct DeleteArguments : IdArguments {
  bool wait = false;
};

absl::Status DeleteNodes(const Session& session, const DeleteArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(HeldRows ids, arguments.Ids());
  const uint64_t count = ids.size();
  uint64_t deleted = 0;
  Cell revision;
  while (!ids.empty()) {
    auto request = session.NewRequest<v1::DeleteNodesRequest>();
    for (size_t i = 0; i < kMaxBatchSize && !ids.empty(); ++i) request.add_nodes(ids.Take().source);
    // A wait covers all earlier deletions too, so the files are rewritten only for the last batch.
    request.set_wait(arguments.wait && ids.empty());
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DeleteNodes(request));
    deleted += response.deleted();
    revision = response.revision();
  }
  if (deleted < count) {
    Note(fmt::format(
        "ids that the graph did not have are also kept out for {} days; if one was misspelt, undo "
        "that with `linkrec free-id`",
        kErasedIdDays));
  }
  return PrintRecord(session.FormatOr(),
                     {{"deleted", deleted}, {"unknown", count - deleted}, {"revision", revision}});
}

absl::Status FreeIds(const Session& session, const IdArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(HeldRows ids, arguments.Ids());
  const uint64_t count = ids.size();
  uint64_t freed = 0;
  Cell revision;
  while (!ids.empty()) {
    auto request = session.NewRequest<v1::FreeIdsRequest>();
    for (size_t i = 0; i < kMaxBatchSize && !ids.empty(); ++i) request.add_ids(ids.Take().source);
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.FreeIds(request));
    freed += response.freed();
    revision = response.revision();
  }
  return PrintRecord(session.FormatOr(),
                     {{"freed", freed}, {"unknown", count - freed}, {"revision", revision}});
}

}  // namespace

void DeclareNodeCommands(CommandSpec& root) {
  CommandSpec merge =
      root.Subcommand("merge", "Move a node's links and rules to another, and delete it");
  auto& merged = merge.Runs(MergeNodes);
  merge.Required("OLD", merged.old_node, "The id that goes")
      .Required("NEW", merged.new_node, "The id that stays, which may be new")
      .Examples({"linkrec merge alice@old.example alice@new.example"});

  CommandSpec erase = root.Subcommand(
      "delete-node",
      fmt::format("Erase a node, its links, rules and attributes, and keep its id out for {} days",
                  kErasedIdDays));
  auto& deletion = erase.Runs(DeleteNodes);
  erase.Flag(
      "--wait", deletion.wait,
      "Return only once the ids have left the server's files. Without this, the node is gone at "
      "once, and the files are cleaned in the background, within an hour by default");
  deletion.Declare(erase);
  erase.Examples(
      {"linkrec delete-node alice", "linkrec delete-node --from-file closed-accounts.txt --wait"});

  CommandSpec free_id = root.Subcommand(
      "free-id", fmt::format("Let a deleted node's id be used again before {} days have passed",
                             kErasedIdDays));
  free_id.Runs(FreeIds).Declare(free_id, "ID");
  free_id.Examples({"linkrec free-id alice", "linkrec free-id --from-file reopened-accounts.txt"});
}

}  // namespace linkrec

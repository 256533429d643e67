#include "client/cli/commands/commands.h"
#include "client/cli/commands/id_arguments.h"

namespace linkrec {
namespace {

struct LinkArguments {
  std::string source;
  std::string target;
  std::string time;
};

struct RemovalArguments : IdArguments {
  bool may_suggest_again = false;
};

absl::Status Write(const Session& session, const v1::Mutation& mutation) {
  auto request = session.NewRequest<v1::WriteLinksRequest>();
  *request.add_mutations() = mutation;
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.WriteLinks(request));
  NoteIfCreated(session, response);
  const bool changed = response.unchanged() == 0 && response.with_erased_ids() == 0;
  return PrintWriteResult(
      session,
      {{mutation.has_add() ? "added" : "removed", changed}, {"revision", response.revision()}},
      response.with_erased_ids(), "link");
}

absl::Status Add(const Session& session, const LinkArguments& link) {
  LINKREC_RETURN_IF_ERROR(CheckIds({link.source, link.target}));
  v1::Mutation mutation;
  mutation.mutable_add()->set_source(link.source);
  mutation.mutable_add()->set_target(link.target);
  if (!link.time.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t time, TimeOfFlag("--time", link.time));
    mutation.mutable_add()->set_time(time);
  }
  return Write(session, mutation);
}

v1::Mutation RemovalOf(const std::string& source, const std::string& target,
                       bool may_suggest_again) {
  v1::Mutation mutation;
  mutation.mutable_remove()->set_source(source);
  mutation.mutable_remove()->set_target(target);
  mutation.mutable_remove()->set_may_suggest_again(may_suggest_again);
  return mutation;
}

// The whole file is read before anything is sent, so a bad row removes nothing.
absl::Status RemoveAll(const Session& session, const RemovalArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(HeldRows rows, arguments.Pairs());
  uint64_t removed = 0;
  uint64_t unchanged = 0;
  uint64_t with_erased_ids = 0;
  Cell revision;
  while (!rows.empty()) {
    auto request = session.NewRequest<v1::WriteLinksRequest>();
    for (size_t i = 0; i < kMaxBatchSize && !rows.empty(); ++i) {
      const HeldRows::Row row = rows.Take();
      *request.add_mutations() = RemovalOf(row.source, row.target, arguments.may_suggest_again);
    }
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.WriteLinks(request));
    removed += response.removed();
    unchanged += response.unchanged();
    with_erased_ids += response.with_erased_ids();
    revision = response.revision();
  }
  return PrintWriteResult(session,
                          {{"removed", removed}, {"unchanged", unchanged}, {"revision", revision}},
                          with_erased_ids, "link");
}

absl::Status Remove(const Session& session, const RemovalArguments& arguments) {
  if (!arguments.file.empty()) return RemoveAll(session, arguments);
  LINKREC_ASSIGN_OR_RETURN(HeldRows rows, arguments.Pairs());
  const HeldRows::Row row = rows.Take();
  return Write(session, RemovalOf(row.source, row.target, arguments.may_suggest_again));
}

}  // namespace

void DeclareWriteCommands(CommandSpec& root) {
  CommandSpec add = root.Subcommand("add", "Record that A follows B");
  auto& added = add.Runs(Add);
  add.Required("A", added.source, "The follower")
      .Required("B", added.target, "The node that it follows")
      .Text("--time T", added.time, "When, as Unix seconds or a date; by default now")
      .Examples({"linkrec add alice bob", "linkrec add alice bob --time 2024-05-17"});

  CommandSpec remove = root.Subcommand("remove", "Record that A no longer follows B");
  auto& removed = remove.Runs(Remove);
  remove.Words("NODES", removed.words, "A and B")
      .Text("--from-file FILE", removed.file, "Read the pairs from an edge file; - is stdin")
      .Flag("--may-suggest-again", removed.may_suggest_again,
            "Without this, B is not offered to A again")
      .Examples({"linkrec remove alice bob", "linkrec remove --from-file unfollows.csv"});
  removed.options.time_column = "none";
  DeclareFileFlags(remove, removed.options);
}

}  // namespace linkrec

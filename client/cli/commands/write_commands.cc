#include "client/cli/commands/commands.h"

namespace linkrec {
namespace {

struct LinkArguments {
  std::string source;
  std::string target;
  std::string time;
  bool may_suggest_again = false;
};

absl::Status Write(const Session& session, const LinkArguments& link,
                   const v1::Mutation& mutation) {
  LINKREC_RETURN_IF_ERROR(CheckIds({link.source, link.target}));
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
  v1::Mutation mutation;
  mutation.mutable_add()->set_source(link.source);
  mutation.mutable_add()->set_target(link.target);
  if (!link.time.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t time, TimeOfFlag("--time", link.time));
    mutation.mutable_add()->set_time(time);
  }
  return Write(session, link, mutation);
}

absl::Status Remove(const Session& session, const LinkArguments& link) {
  v1::Mutation mutation;
  mutation.mutable_remove()->set_source(link.source);
  mutation.mutable_remove()->set_target(link.target);
  mutation.mutable_remove()->set_may_suggest_again(link.may_suggest_again);
  return Write(session, link, mutation);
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
  remove.Required("A", removed.source, "The follower")
      .Required("B", removed.target, "The node that it followed")
      .Flag("--may-suggest-again", removed.may_suggest_again,
            "Without this, B is not offered to A again")
      .Examples({"linkrec remove alice bob"});
}

}  // namespace linkrec

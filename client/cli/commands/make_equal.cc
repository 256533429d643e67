#include "client/cli/commands/make_equal.h"

#include "absl/strings/numbers.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/change_rows.h"

namespace linkrec {
namespace {

using Summary = v1::MakeEqualResponse::Summary;

// A snapshot that seems later than it was would undo writes. So a date must name its zone, and a
// fraction is cut off before it could be rounded up.
std::optional<int64_t> SnapshotTimeIn(const std::string& text) {
  absl::StatusOr<int64_t> time;
  if (NumberIn(text)) {
    if (text.find_first_not_of("0123456789.") != text.npos) return std::nullopt;
    // A date such as 20240517 would pass for a second of 1970.
    if (text.substr(0, text.find('.')).size() < 9) return std::nullopt;
    time = ParseTime(text.substr(0, text.find('.')), "seconds");
  } else if (text.ends_with('Z') || text.ends_with(" UTC") || text.ends_with(" GMT") ||
             text.find_first_of("+-", text.find(':')) != text.npos) {
    time = ParseTime(text);
  }
  return time.ok() ? std::optional(*time) : std::nullopt;
}

v1::PartDifference TotalOf(const Summary& summary) {
  v1::PartDifference total;
  for (const v1::PartDifference& part : summary.parts()) {
    total.set_added(total.added() + part.added());
    total.set_removed(total.removed() + part.removed());
    total.set_changed(total.changed() + part.changed());
    total.set_kept(total.kept() + part.kept());
    total.set_with_erased_ids(total.with_erased_ids() + part.with_erased_ids());
  }
  return total;
}

bool HasChanges(const v1::PartDifference& part) {
  return part.added() + part.removed() + part.changed() > 0;
}

void NoteDifference(const Summary& summary) {
  for (const v1::PartDifference& part : summary.parts()) {
    if (!HasChanges(part) && part.kept() + part.with_erased_ids() == 0) continue;
    std::string counts = fmt::format("{}: {} to add, {} of {} to remove, {} to change", part.part(),
                                     part.added(), part.removed(), part.had(), part.changed());
    if (part.kept() > 0) counts += fmt::format(", {} kept as written since", part.kept());
    if (part.with_erased_ids() > 0)
      counts += fmt::format(", {} skipped for a deleted node's id", part.with_erased_ids());
    Note(counts);
    if (part.needs_force())
      Note(fmt::format("{}: to remove more than a tenth, the real run needs --force", part.part()));
  }
  if (!HasChanges(TotalOf(summary))) Note("no difference");
}

absl::Status PrintResult(const Session& session, const Summary& summary) {
  const v1::PartDifference total = TotalOf(summary);
  NoteIfCreated(session, summary);
  if (summary.skipped() > 0)
    Note(fmt::format("skipped {} changes that the graph could not take", summary.skipped()));
  return PrintWriteResult(session,
                          {{"added", total.added()},
                           {"removed", total.removed()},
                           {"changed", total.changed()},
                           {"kept", total.kept()},
                           {"revision", summary.revision()}},
                          total.with_erased_ids(), "item");
}

// Puts the refusal of too many removals in terms of flags, where the server names a field.
absl::Status WithAdvice(const absl::Status& status) {
  if (!HasReason(status, Reason::kTooManyRemovals)) return status;
  constexpr std::string_view kField = "force: ";
  std::string_view cause = MessageOf(status);
  if (cause.starts_with(kField)) cause.remove_prefix(kField.size());
  return Error(Reason::kTooManyRemovals,
               "nothing was changed: {}; give --dry-run to see the difference, or --force to go on",
               cause);
}

}  // namespace

absl::Status MakeEqualAndPrint(const Session& session, bool dry_run,
                               Client::Filler<v1::MakeEqualRequest> fill) {
  ChangeRows rows(session.FormatOr());
  const auto summary = session.client.MakeEqual(fill, [&](const v1::Change& change) {
    rows.Add(change);
    return absl::OkStatus();
  });
  LINKREC_RETURN_IF_ERROR(WithAdvice(summary.status()));
  if (summary->self_links() > 0) Note(fmt::format("self-links skipped: {}", summary->self_links()));
  if (!dry_run) return PrintResult(session, *summary);
  LINKREC_RETURN_IF_ERROR(rows.Finish());
  NoteDifference(*summary);
  return absl::OkStatus();
}

void SyncFlags::Declare(CommandSpec& command, const std::string& what) {
  command.Flag("--sync", sync, fmt::format("Make {} equal to the file, in one write", what))
      .Flag("--dry-run", dry_run, "With --sync: print the difference, and change nothing")
      .Flag("--force", force, "With --sync: go on even if more than a tenth is removed")
      .Parsed(
          "--as-of TIME",
          [this](const std::string& text) { return (as_of = SnapshotTimeIn(text)).has_value(); },
          "Unix seconds or a time with its zone, such as 2024-05-17T09:30:00Z",
          "With --sync: keep what was written since this time, when the file's data was read")
      .Parsed(
          "--as-of-revision N",
          [this](const std::string& text) {
            return absl::SimpleAtoi(text, &as_of_revision.emplace());
          },
          "a revision, as `linkrec stats` shows it",
          "With --sync: keep what was written after this revision");
}

absl::Status SyncFlags::Prepare(FileOptions& options) const {
  for (const auto& [flag, given] : {std::pair("--dry-run", dry_run),
                                    {"--force", force},
                                    {"--as-of", as_of.has_value()},
                                    {"--as-of-revision", as_of_revision.has_value()}}) {
    if (given && !sync) return Error(Reason::kInvalidField, "{} needs --sync", flag);
  }
  if (as_of && as_of_revision)
    return absl::InvalidArgumentError("--as-of and --as-of-revision exclude each other");
  if (sync && options.skip_bad_rows) {
    return absl::InvalidArgumentError(
        "--sync and --skip-bad-rows exclude each other, since what a skipped row holds would be "
        "removed; correct the rows, or leave them out with --where");
  }
  options.refuse_empty = sync;
  return absl::OkStatus();
}

v1::MakeEqualRequest::Settings SyncFlags::Settings(const Session& session) const {
  auto settings = session.NewRequest<v1::MakeEqualRequest::Settings>();
  settings.set_dry_run(dry_run);
  settings.set_force(force);
  if (as_of) settings.set_snapshot_time(*as_of);
  if (as_of_revision) settings.set_snapshot_revision(*as_of_revision);
  return settings;
}

}  // namespace linkrec

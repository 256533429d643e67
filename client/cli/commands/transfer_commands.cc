#include <algorithm>
#include <array>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/commands/make_equal.h"
#include "client/cli/output/progress_bar.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

struct ImportArguments {
  std::vector<std::string> files;
  bool undirected = false;
  bool may_suggest_again = false;
  FileOptions options;
  SyncFlags sync;
};

// Turns the files, one after another, into the messages of one import or sync.
class Upload {
 public:
  explicit Upload(const ImportArguments& arguments) : arguments_(arguments) {}

  // Opens the first file, which settles undirected(). Otherwise Fill does that.
  absl::Status Start() { return OpenNext(); }

  // Sets the message's links, and `commit` if they are the last.
  absl::Status Fill(auto& message) {
    while (message.links_size() < static_cast<int>(kMaxBatchSize) && !message.commit()) {
      if (!reader_) LINKREC_RETURN_IF_ERROR(OpenNext());
      LINKREC_ASSIGN_OR_RETURN(const auto row, reader_->Next());
      if (!row) {
        Close();
        message.set_commit(opened_ == arguments_.files.size());
        continue;
      }
      v1::Link& link = *message.add_links();
      link.mutable_source()->assign(row->source);
      link.mutable_target()->assign(row->target);
      if (row->time) link.set_time(*row->time);
    }
    // A failed export leaves an empty file. Importing it would create a graph and fix its kind.
    if (message.commit() && all_empty_)
      return absl::InvalidArgumentError("there is nothing to import: the input is empty");
    rows_ += message.links_size();
    if (message.commit() && rows_ == 0 && unselected_rows_ > 0) {
      return absl::InvalidArgumentError(fmt::format(
          "there is nothing to import: --where leaves out all {} rows", unselected_rows_));
    }
    std::optional<double> done = reader_ ? reader_->file().ShareRead() : 1;
    if (done) done = (opened_ - 1 + *done) / arguments_.files.size();
    bar_.Show(message.commit() ? "storing" : "reading", done, rows_);
    return absl::OkStatus();
  }

  // Returns the status of the call, with advice if the graph has the other direction.
  absl::Status Explained(const absl::Status& status, const std::string& graph) const {
    if (files_differ_ || !HasReason(status, Reason::kDirectionMismatch)) return status;
    const char* hint = arguments_.undirected ? "directed: leave out --undirected, or"
                                             : "directed, and the file says that it is not:";
    return Error(Reason::kDirectionMismatch, "graph {} is {} choose another --graph", Quoted(graph),
                 undirected_ ? hint : "undirected: add --undirected, or");
  }

  bool started() const { return opened_ > 0; }
  bool undirected() const { return undirected_; }
  uint64_t bad_rows() const { return bad_rows_; }

  void PrintNotes() {
    bar_.Clear();
    for (const std::string& note : notes_) Note(note);
  }

 private:
  absl::Status OpenNext() {
    LINKREC_ASSIGN_OR_RETURN(reader_,
                             EdgeReader::Open(arguments_.files[opened_++], arguments_.options));
    const std::string& name = reader_->file().name();
    const bool undirected = arguments_.undirected || reader_->undirected() == true;
    files_differ_ = opened_ > 1 && undirected != undirected_;
    if (files_differ_) {
      return Error(Reason::kDirectionMismatch,
                   "{} is {}directed, unlike the files before it; give --undirected to take all as "
                   "undirected",
                   name, undirected ? "un" : "");
    }
    undirected_ = undirected;
    all_empty_ &= reader_->file().head().empty();
    if (reader_->undirected() == !arguments_.undirected) {
      notes_.push_back(fmt::format("{} says that it is {}", name,
                                   arguments_.undirected ? "directed, but --undirected was given"
                                                         : "undirected, and is imported so"));
    }
    return absl::OkStatus();
  }

  void Close() {
    std::ranges::copy(reader_->Remarks(), std::back_inserter(notes_));
    bad_rows_ += reader_->bad_rows();
    unselected_rows_ += reader_->unselected_rows();
    reader_.reset();
  }

  const ImportArguments& arguments_;
  ProgressBar bar_;
  std::optional<EdgeReader> reader_;
  size_t opened_ = 0;
  bool undirected_ = false;
  bool files_differ_ = false;
  bool all_empty_ = true;
  uint64_t rows_ = 0;
  uint64_t bad_rows_ = 0;
  uint64_t unselected_rows_ = 0;
  std::vector<std::string> notes_;
};

absl::Status AddLinks(const Session& session, const ImportArguments& arguments) {
  Upload upload(arguments);
  const auto result = session.client.ImportLinks([&](v1::ImportLinksRequest& message) {
    LINKREC_RETURN_IF_ERROR(upload.Fill(message));
    message.set_graph(session.graph);
    message.set_undirected(upload.undirected());
    return absl::OkStatus();
  });
  LINKREC_RETURN_IF_ERROR(upload.Explained(result.status(), session.graph));
  upload.PrintNotes();
  NoteIfCreated(session, *result);
  return PrintWriteResult(session,
                          {{"added", result->added()},
                           {"repeated", result->repeated()},
                           {"self_links", result->self_links()},
                           {"bad_rows", upload.bad_rows()},
                           {"revision", result->revision()}},
                          result->with_erased_ids(), "link");
}

absl::Status SyncLinks(const Session& session, const ImportArguments& arguments) {
  Upload upload(arguments);
  const auto fill = [&](v1::MakeEqualRequest& message) {
    if (upload.started()) {
      LINKREC_RETURN_IF_ERROR(upload.Fill(message));
      // How the files were read may explain why the sync is refused.
      if (message.commit()) upload.PrintNotes();
      return absl::OkStatus();
    }
    LINKREC_RETURN_IF_ERROR(upload.Start());
    auto& settings = *message.mutable_settings() = arguments.sync.Settings(session);
    settings.mutable_scope()->set_links(true);
    settings.set_undirected(upload.undirected());
    settings.set_may_suggest_again(arguments.may_suggest_again);
    return absl::OkStatus();
  };
  return upload.Explained(MakeEqualAndPrint(session, arguments.sync.dry_run, fill), session.graph);
}

absl::Status Import(const Session& session, const ImportArguments& given) {
  ImportArguments arguments = given;
  if (arguments.files.empty())
    return absl::InvalidArgumentError("import takes a file, or - for stdin");
  LINKREC_RETURN_IF_ERROR(CheckFileFlags(arguments.options));
  LINKREC_RETURN_IF_ERROR(arguments.sync.Prepare(arguments.options));
  if (arguments.sync.sync) return SyncLinks(session, arguments);
  if (arguments.may_suggest_again)
    return absl::InvalidArgumentError("--may-suggest-again needs --sync");
  return AddLinks(session, arguments);
}

// The links of an undirected graph are marked in a column of their own, as in Gephi, so that an
// import can tell.
absl::Status Export(const Session& session) {
  std::optional<RowWriter> rows;
  ProgressBar bar(ProgressBar::Output::kStreams);
  uint64_t count = 0;
  const auto print = [&](const v1::ExportLinksResponse& message) {
    std::vector<std::string> columns = {"source", "target", "time", "type"};
    columns.resize(message.undirected() ? 4 : 3);
    if (!rows) rows.emplace(session.FormatOr(Format::kTsv), columns);
    for (const v1::Link& link : message.links()) {
      const std::array<Cell, 4> cells = {link.source(), link.target(),
                                         CellIf(link.has_time(), link.time()), "undirected"};
      rows->Add(std::span(cells).first(columns.size()));
    }
    count += message.links_size();
    bar.Show("exporting", 1.0 * count / std::max<uint64_t>(message.total_links(), 1), count);
    return absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(
      session.client.ExportLinks(session.NewRequest<v1::ExportLinksRequest>(), print));
  return rows ? rows->Finish() : absl::InternalError("the server sent nothing");
}

}  // namespace

void DeclareTransferCommands(CommandSpec& root) {
  CommandSpec import =
      root.Subcommand("import", "Add all links of the files, or none if one has a fault");
  auto& arguments = import.Runs(Import);
  import
      .Words("FILE", arguments.files, "CSV, tsv, JSON or Matrix Market, maybe gzipped; - is stdin")
      .Flag("--undirected", arguments.undirected, "Each link counts in both directions")
      .Examples({"linkrec import follows.tsv",
                 "linkrec --graph friends import part-*.csv.gz --undirected",
                 "linkrec import dump.csv --source-column fan --target-column star",
                 "linkrec import requests.csv --where state=accepted",
                 "linkrec import --sync --dry-run follows.tsv"});
  arguments.sync.Declare(import, "the links");
  import.Flag("--may-suggest-again", arguments.may_suggest_again,
              "With --sync: a removed link does not count as unfollowed");
  DeclareTimeFlags(import, arguments.options);
  DeclareFileFlags(import, arguments.options);

  root.Subcommand("export", "Print all links of one revision, as tsv by default")
      .Runs(Export)
      .Examples({"linkrec export > follows.tsv"});
}

}  // namespace linkrec

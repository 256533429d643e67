// `attributes import` and `attributes export`.

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "client/cli/commands/attribute_batches.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/commands/known_attributes.h"
#include "client/cli/commands/make_equal.h"
#include "client/cli/output/attribute_values.h"
#include "client/cli/output/progress_bar.h"
#include "client/files/aligned_rows.h"
#include "client/files/attribute_reader.h"

namespace linkrec {
namespace {

struct ImportArguments {
  std::string file;
  FileOptions options;
  AttributeOptions attributes;
  SyncFlags sync;
};

// Sends a file's values in several writes, and adds up the answers.
class Upload {
 public:
  Upload(const Session& session, const AttributeFile& file) : session_(session), file_(file) {}

  absl::Status Run() {
    AttributeBatches batches(file_, AttributeBatches::EmptyCells::kSent);
    absl::Status status;
    while (status.ok() && !batches.done()) status = SendNext(batches);
    bar_.Clear();
    if (!status.ok() && sent_nodes_ > 0) {
      Note(fmt::format("the first {} of {} nodes were stored; the import can be run again",
                       sent_nodes_, file_.values.nodes()));
    }
    LINKREC_RETURN_IF_ERROR(status);
    for (const FileAttribute& attribute : file_.attributes) {
      if (!attribute.is_new || !attribute.has_values || changed_ == 0) continue;
      Note(fmt::format("created the {} attribute {}", WordOf(attribute.kind),
                       Quoted(attribute.name)));
    }
    return PrintWriteResult(session_,
                            {{"nodes", sent_nodes_},
                             {"changed", changed_},
                             {"unchanged", unchanged_},
                             {"bad_rows", file_.bad_rows},
                             {"revision", revision_}},
                            with_erased_ids_, "attribute");
  }

 private:
  absl::Status SendNext(AttributeBatches& batches) {
    auto request = session_.NewRequest<v1::WriteAttributesRequest>();
    batches.Fill(*request.mutable_nodes());
    LINKREC_ASSIGN_OR_RETURN(const auto response, session_.client.WriteAttributes(request));
    NoteIfCreated(session_, response);
    sent_nodes_ += request.nodes_size();
    changed_ += response.changed();
    unchanged_ += response.unchanged();
    with_erased_ids_ += response.with_erased_ids();
    revision_ = response.revision();
    bar_.Show("storing", 1.0 * sent_nodes_ / file_.values.nodes());
    return absl::OkStatus();
  }

  const Session& session_;
  const AttributeFile& file_;
  ProgressBar bar_;
  uint64_t sent_nodes_ = 0;
  uint64_t changed_ = 0;
  uint64_t unchanged_ = 0;
  uint64_t with_erased_ids_ = 0;
  Cell revision_;
};

absl::Status Sync(const Session& session, const SyncFlags& flags, const AttributeFile& file) {
  v1::MakeEqualRequest::Settings settings = flags.Settings(session);
  for (const FileAttribute& attribute : file.attributes) {
    if (!attribute.is_in_file || (attribute.is_new && !attribute.has_values)) continue;
    v1::AttributeScope& scope = *settings.mutable_scope()->add_attributes();
    scope.set_name(attribute.name);
    scope.set_kind(AttributeKindOf(attribute.kind));
  }
  if (!settings.has_scope()) {
    return absl::InvalidArgumentError(
        "there is nothing to make equal: the file has no values, and names none of the graph's "
        "attributes; name one with --attribute");
  }
  AttributeBatches batches(file, AttributeBatches::EmptyCells::kLeftOut);
  bool first = true;
  return MakeEqualAndPrint(session, flags.dry_run, [&](v1::MakeEqualRequest& message) {
    if (std::exchange(first, false)) {
      *message.mutable_settings() = settings;
    } else {
      batches.Fill(*message.mutable_attributes());
      message.set_commit(batches.done());
    }
    return absl::OkStatus();
  });
}

// The whole file is read before anything is sent, so a bad row stores nothing.
absl::Status Import(const Session& session, const ImportArguments& given) {
  ImportArguments arguments = given;
  LINKREC_RETURN_IF_ERROR(CheckFileFlags(arguments.options));
  LINKREC_RETURN_IF_ERROR(arguments.sync.Prepare(arguments.options));
  arguments.attributes.chosen_may_lack_rows = arguments.sync.sync;
  LINKREC_ASSIGN_OR_RETURN(const auto known, KnownAttributes::OfAnyGraph(session));
  std::vector<FileAttribute> attributes;
  for (const auto& [name, kind] : known.kinds()) {
    attributes.push_back({name});
    if (kind == v1::ATTRIBUTE_KIND_NUMBER) attributes.back().kind = ValueKind::kNumber;
    if (kind == v1::ATTRIBUTE_KIND_TIME) attributes.back().kind = ValueKind::kTime;
  }
  ProgressBar bar;
  LINKREC_ASSIGN_OR_RETURN(
      const AttributeFile file,
      ReadAttributeFile(arguments.file, arguments.options, arguments.attributes, attributes,
                        [&](std::optional<double> done) { bar.Show("reading", done); }));
  bar.Clear();
  for (const std::string& remark : file.remarks) Note(remark);
  return arguments.sync.sync ? Sync(session, arguments.sync, file) : Upload(session, file).Run();
}

void AddRows(const v1::NodeAttributes& node, RowWriter& rows) {
  const auto exact = [&](const std::string& text) {
    return rows.format() == Format::kTable ? AlignedText(text) : text;
  };
  for (const v1::Attribute& attribute : node.attributes()) {
    const auto add = [&](const Cell& value, ValueKind kind) {
      rows.Add({exact(node.node()), exact(attribute.name()), value, std::string(WordOf(kind))});
    };
    const v1::Values& values = attribute.values();
    for (const std::string& text : values.texts()) add(exact(text), ValueKind::kText);
    for (const double number : values.numbers()) add(ShownNumber(number), ValueKind::kNumber);
    for (const int64_t time : values.times()) add(ShownTime(time), ValueKind::kTime);
  }
}

absl::Status Export(const Session& session, const std::vector<std::string>& files) {
  if (files.size() > 1) return absl::InvalidArgumentError("attributes export takes one file");
  // This comes first, so that a file is not emptied if the server or the graph is not there.
  LINKREC_ASSIGN_OR_RETURN(const auto listed, session.client.ListAttributes(
                                                  session.NewRequest<v1::ListAttributesRequest>()));
  if (!files.empty() && files[0] != "-" && std::freopen(files[0].c_str(), "w", stdout) == nullptr) {
    return absl::InvalidArgumentError(
        fmt::format("cannot write {}: {}", files[0], std::generic_category().message(errno)));
  }
  uint64_t total = 0;
  bool has_more = !listed.policy().empty();
  for (const v1::AttributeInfo& info : listed.attributes()) {
    total += info.nodes();
    has_more |= info.is_public() || info.nodes() == 0 ||
                (info.filter_only() && info.kind() == v1::ATTRIBUTE_KIND_TEXT);
  }
  RowWriter rows(session.FormatOr(Format::kTsv), kAttributeExportColumns);
  ProgressBar bar(ProgressBar::Output::kStreams);
  uint64_t count = 0;
  LINKREC_RETURN_IF_ERROR(session.client.ExportAttributes(
      session.NewRequest<v1::ExportAttributesRequest>(),
      [&](const v1::ExportAttributesResponse& message) {
        for (const v1::NodeAttributes& node : message.nodes()) {
          AddRows(node, rows);
          count += node.attributes_size();
        }
        bar.Show("exporting", 1.0 * count / std::max({total, count, uint64_t{1}}));
        return absl::OkStatus();
      }));
  bar.Clear();
  LINKREC_RETURN_IF_ERROR(rows.Finish());
  if (has_more) {
    Note(
        "an export has only values and kinds; `linkrec attributes` and `linkrec policy` show what "
        "else a copy would need");
  }
  return absl::OkStatus();
}

}  // namespace

void DeclareAttributeTransfers(CommandSpec& attributes) {
  CommandSpec import = attributes.Subcommand(
      "import", "Load `node attribute value` rows, or a users table with a column for each");
  auto& arguments = import.Runs(Import);
  AttributeOptions& named = arguments.attributes;
  import.Required("FILE", arguments.file, "CSV, tsv or JSON, maybe gzipped; - is stdin")
      .Text("--column C", arguments.options.source_column, "The ids' column, by name or number")
      .Texts("--attribute NAME", named.chosen, "Take only this attribute; can be repeated")
      .Texts("--number NAME", named.numbers, "This one holds numbers; can be repeated")
      .Texts("--time NAME", named.times, "This one holds times; can be repeated")
      .Texts("--text NAME", named.texts, "Take this one's cells as they are; can be repeated")
      .Texts("--list NAME", named.lists,
             "Split this one's cells, such as a;b or {a,b}, into many values; can be repeated")
      .Texts("--missing WORD", named.missing, "This word stands for no value; can be repeated")
      .Texts("--not-missing WORD", named.not_missing,
             "This word, such as NA, is a value; can be repeated")
      .Text("--time-format F", arguments.options.time_format, "The times' format, as for import")
      .Texts("--where COLUMN=VALUE", arguments.options.where,
             "Read only these rows; COLUMN>NUMBER works too; can be repeated")
      .Texts("--ignore-column C", arguments.options.ignored_columns,
             "Leave out this column; can be repeated")
      .Examples({"linkrec attributes import attributes.tsv",
                 "linkrec attributes import users.csv --attribute language --attribute tenant",
                 "linkrec attributes import users.csv --ignore-column email --time last_active "
                 "--list interests"});
  arguments.sync.Declare(import, "the attributes that the file names");
  DeclareTableFlags(import, arguments.options);

  CommandSpec exported =
      attributes.Subcommand("export", "Print all values of one revision, as tsv by default");
  exported.Words("FILE", exported.Runs(Export), "Write to this file instead")
      .Examples({"linkrec attributes export > attributes.tsv"});
}

}  // namespace linkrec

// `attributes import` and `attributes export`.

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/commands/known_attributes.h"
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
};

// Sends a file's values in as few writes as the limits allow. A node is never split between two.
class Upload {
 public:
  Upload(const Session& session, const AttributeFile& file)
      : session_(session),
        file_(file),
        request_(session.NewRequest<v1::WriteAttributesRequest>()) {}

  absl::Status Run() {
    absl::Status status = file_.values.ForEach([&](const auto& group) { return Add(group); });
    if (status.ok()) status = EndNode();
    if (status.ok()) status = Send();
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
  // This leaves room for the graph's name and a request id.
  static constexpr size_t kMaxBytes = kMaxRequestBytes - 4096;
  // A node's tag and length take no more than this.
  static constexpr size_t kFramingBytes = 5;
  static_assert(kMaxAttributes * (kMaxValues + 1) <= kMaxAttributeItems &&
                    kMaxAttributes * 2 * kMaxValuesBytes <= kMaxBytes,
                "any node must fit in one write");

  absl::Status Add(const HeldAttributes::Group& group) {
    if (group.node != node_.node()) {
      LINKREC_RETURN_IF_ERROR(EndNode());
      node_.mutable_node()->assign(group.node);
    }
    const FileAttribute& known = file_.attributes[group.attribute];
    v1::Attribute& attribute = *node_.add_attributes();
    attribute.set_name(known.name);
    v1::Values& values = *attribute.mutable_values();
    for (const std::string& text : group.values.texts) values.add_texts(text);
    if (const auto number = group.values.number)
      known.kind == ValueKind::kTime ? values.add_times(*number) : values.add_numbers(*number);
    node_items_ += 1 + group.count;
    return absl::OkStatus();
  }

  absl::Status EndNode() {
    if (node_.attributes().empty()) return absl::OkStatus();
    const size_t node_bytes = node_.ByteSizeLong() + kFramingBytes;
    if (request_.nodes_size() == static_cast<int>(kMaxBatchSize) ||
        items_ + node_items_ > kMaxAttributeItems || bytes_ + node_bytes > kMaxBytes)
      LINKREC_RETURN_IF_ERROR(Send());
    request_.add_nodes()->Swap(&node_);
    items_ += std::exchange(node_items_, 0);
    bytes_ += node_bytes;
    return absl::OkStatus();
  }

  absl::Status Send() {
    if (request_.nodes().empty()) return absl::OkStatus();
    LINKREC_ASSIGN_OR_RETURN(const auto response, session_.client.WriteAttributes(request_));
    NoteIfCreated(session_, response);
    sent_nodes_ += request_.nodes_size();
    changed_ += response.changed();
    unchanged_ += response.unchanged();
    with_erased_ids_ += response.with_erased_ids();
    revision_ = response.revision();
    request_.clear_nodes();
    items_ = bytes_ = 0;
    bar_.Show("storing", 1.0 * sent_nodes_ / file_.values.nodes());
    return absl::OkStatus();
  }

  const Session& session_;
  const AttributeFile& file_;
  ProgressBar bar_;
  v1::NodeAttributes node_;  // This is not in the request yet.
  size_t node_items_ = 0;
  v1::WriteAttributesRequest request_;
  size_t items_ = 0;
  size_t bytes_ = 0;
  uint64_t sent_nodes_ = 0;
  uint64_t changed_ = 0;
  uint64_t unchanged_ = 0;
  uint64_t with_erased_ids_ = 0;
  Cell revision_;
};

// The whole file is read before anything is sent, so a bad row stores nothing.
absl::Status Import(const Session& session, const ImportArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckFileFlags(arguments.options));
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
  return Upload(session, file).Run();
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
  DeclareTableFlags(import, arguments.options);

  CommandSpec exported =
      attributes.Subcommand("export", "Print all values of one revision, as tsv by default");
  exported.Words("FILE", exported.Runs(Export), "Write to this file instead")
      .Examples({"linkrec attributes export > attributes.tsv"});
}

}  // namespace linkrec

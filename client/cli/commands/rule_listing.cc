// `rules` lists the rules, and `rules import` loads such a listing.

#include <array>

#include "absl/strings/ascii.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/commands/known_attributes.h"
#include "client/cli/commands/rule_sender.h"
#include "client/cli/commands/rule_sync.h"
#include "client/files/aligned_rows.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

enum Field { kKind, kNode, kOther, kUntil, kReason, kAttribute, kValue, kFieldCount };

Cells ColumnNames() { return {"kind", "node", "other", "until", "reason", "attribute", "value"}; }

struct ListArguments {
  std::string node;
  std::string kind;
};

absl::Status ListRules(const Session& session, const ListArguments& arguments) {
  if (!arguments.node.empty()) LINKREC_RETURN_IF_ERROR(CheckIds({arguments.node}));
  RowWriter rows(session.FormatOr(), ColumnNames());
  const auto cell = [&](const std::string& text) {
    return CellIf(!text.empty(), rows.format() == Format::kTable ? AlignedText(text) : text);
  };
  for (const std::string& kind : WordsFor<v1::RuleKind>()) {
    if (!arguments.kind.empty() && kind != arguments.kind) continue;
    auto request = session.NewRequest<v1::ListRulesRequest>();
    request.set_kind(EnumFor<v1::RuleKind>(kind));
    request.set_node(arguments.node);
    request.set_page_size(kMaxPageSize);
    do {
      LINKREC_ASSIGN_OR_RETURN(const auto page, session.client.ListRules(request));
      for (const v1::Rule& rule : page.rules()) {
        rows.Add({kind, cell(rule.node()), cell(rule.other()),
                  CellIf(rule.has_until(), rule.until()), cell(rule.reason()),
                  cell(rule.attribute()), cell(rule.value())});
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
  }
  return rows.Finish();
}

// Returns the field that RuleSource takes as a row's target, or kFieldCount if there is none.
Field TargetOf(v1::RuleKind kind) {
  if (kind == v1::RULE_KIND_HIDDEN) return kReason;
  if (kind == v1::RULE_KIND_BLOCKED_VALUE) return kValue;
  return IsAboutTwo(kind) ? kOther : kFieldCount;
}

// Holds all rules of a listing, so that a bad row stores nothing.
class Listing {
 public:
  // Rules of other kinds than the `chosen` are left out.
  Listing(KnownAttributes known, std::vector<v1::RuleKind> chosen)
      : known_(std::move(known)), chosen_(std::move(chosen)) {}

  absl::Status Read(const std::string& path, FileOptions options) {
    // Earlier versions listed only the columns before the reason.
    options.own_headers = {names_, Cells(names_.begin(), names_.begin() + kReason)};
    options.is_header = [](const Cells& cells) {
      return FindColumn(cells, "kind") && FindColumn(cells, "node");
    };
    LINKREC_RETURN_IF_ERROR(rows_.Open(path, options));
    LINKREC_RETURN_IF_ERROR(rows_.RefuseEmpty());
    LINKREC_RETURN_IF_ERROR(rows_.AskAboutColumns(FindColumns()));
    uint64_t left_out = 0;
    while (true) {
      LINKREC_ASSIGN_OR_RETURN(const bool more, rows_.Next(columns_, [&] { return Convert(); }));
      if (!more) break;
      if (!IsChosen(usual_.first)) {
        ++left_out;
        continue;
      }
      const absl::Status held = held_.Add(row_);
      if (!held.ok()) return rows_.file().Fault(rows_.row().line, MessageOf(held));
      const auto usual = std::ranges::find(usuals_, usual_);
      usual_of_row_.push_back(usual - usuals_.begin());
      if (usual == usuals_.end()) usuals_.push_back(usual_);
    }
    const auto is_used = [&](size_t column) { return std::ranges::count(places_, column) > 0; };
    for (const std::string& remark : rows_.Remarks("a listing of rules", 0, is_used)) Note(remark);
    if (left_out > 0)
      Note(fmt::format("{}: rows left out by --kind: {}", rows_.file().name(), left_out));
    return absl::OkStatus();
  }

  // Hands over the rules that were read. The listing must outlive the source.
  RuleSource TakeRules() {
    return {std::move(held_), /*from_file=*/true, [this, row = size_t{0}]() mutable {
              const Usual& usual = usuals_[usual_of_row_[row++]];
              v1::Rule rule;
              rule.set_kind(usual.first);
              rule.set_attribute(usual.second);
              return rule;
            }};
  }

 private:
  bool IsChosen(v1::RuleKind kind) const { return std::ranges::count(chosen_, kind) > 0; }

  std::string FindColumns() {
    RowSource& source = rows_.source();
    if (source.names.empty() && rows_.sample().empty()) return "";
    if (!rows_.options().is_header(source.names))
      return "is not the header of a listing that `linkrec rules` prints";
    for (size_t field = 0; field < kFieldCount; ++field) {
      // A key that few objects have may be missing from the sample.
      if (source.keyed && !FindColumn(source.names, names_[field]))
        source.names.push_back(names_[field]);
      places_[field] = FindColumn(source.names, names_[field]).value_or(kMaxColumns + 1);
    }
    columns_.source = columns_.target = places_[kNode];
    return columns_.ByFlags(source, rows_.options());
  }

  // A listing that another program has saved may have a dash or NULL in an empty cell.
  std::string_view At(size_t field, bool is_needed = false) const {
    const Row& row = rows_.row();
    const std::string_view text = row[places_[field]];
    if (text == "null" && std::ranges::count(row.not_ids, places_[field]) > 0) return "";
    const bool exact = rows_.source().literal || rows_.options().exact_ids;
    return !is_needed && !exact && (text == "-" || IsMissing(text)) ? "" : text;
  }

  std::string FaultOf(Field field, v1::RuleKind kind) const {
    const bool is_read = field == kNode || field == TargetOf(kind) ||
                         (field == kUntil && kind == v1::RULE_KIND_DISMISSED) ||
                         (field == kAttribute && kind == v1::RULE_KIND_BLOCKED_VALUE);
    const bool is_needed = is_read && field != kUntil && field != kReason;
    if (At(field, is_needed).empty() ? is_needed : !is_read) {
      return fmt::format("a rule of the kind {} {} {}", WordFor(kind),
                         is_needed ? "needs its" : "has no", Quoted(names_[field]));
    }
    return field == kUntil || At(field, is_needed).empty() ? "" : rows_.FaultOfIdIn(places_[field]);
  }

  // Sets `usual_` and `row_` from the current row, or returns its fault.
  std::string Convert() {
    const auto word = std::ranges::find(kinds_, absl::AsciiStrToLower(std::string(At(kKind))));
    if (word == kinds_.end()) {
      return fmt::format("the kind {} is not one of {}", Quoted(At(kKind)),
                         fmt::join(kinds_, ", "));
    }
    const v1::RuleKind kind = kind_values_[word - kinds_.begin()];
    for (const Field field : {kNode, kOther, kUntil, kReason, kAttribute, kValue}) {
      if (std::string fault = FaultOf(field, kind); !fault.empty()) return fault;
    }
    usual_ = {kind, std::string(At(kAttribute, kind == v1::RULE_KIND_BLOCKED_VALUE))};
    if (kind == v1::RULE_KIND_BLOCKED_VALUE && IsChosen(kind)) {
      const absl::Status known = known_.CheckHoldsText(usual_.second);
      if (!known.ok()) return fmt::format("{}; load the attributes first", MessageOf(known));
    }
    const Field target = TargetOf(kind);
    row_ = {At(kNode, true), target == kFieldCount ? "" : At(target, target != kReason)};
    if (At(kUntil).empty()) return "";
    const absl::StatusOr<int64_t> until = ParseTime(At(kUntil), rows_.TimeFormat());
    if (!until.ok())
      return fmt::format("the time {} {}", Quoted(At(kUntil)), MessageOf(until.status()));
    row_.time = *until;
    return "";
  }

  // Many rules have the same kind and attribute. There are fewer than 256 such pairs.
  using Usual = std::pair<v1::RuleKind, std::string>;

  const KnownAttributes known_;
  const std::vector<v1::RuleKind> chosen_;
  const Cells names_ = ColumnNames();
  const Cells kinds_ = WordsFor<v1::RuleKind>();
  const std::vector<v1::RuleKind> kind_values_ = ValuesOf<v1::RuleKind>();
  RowReader rows_;
  Columns columns_;
  std::array<size_t, kFieldCount> places_{};  // A field that the file lacks is beyond any row.
  Usual usual_;
  EdgeRow row_;
  HeldRows held_;
  std::vector<Usual> usuals_;
  std::vector<uint8_t> usual_of_row_;
};

struct ImportArguments {
  const ListArguments* of_parent = nullptr;
  std::string file;
  FileOptions options;
  std::vector<std::string> kinds;
  SyncFlags sync;
};

// Returns each kind that the words name once, or all kinds if there are no words.
absl::StatusOr<std::vector<v1::RuleKind>> KindsFor(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (EnumFor<v1::RuleKind>(word) != v1::RULE_KIND_UNSPECIFIED) continue;
    return Error(Reason::kInvalidField, "--kind: {} is not one of {}", Quoted(word),
                 fmt::join(WordsFor<v1::RuleKind>(), ", "));
  }
  std::vector<v1::RuleKind> kinds = ValuesOf<v1::RuleKind>();
  std::erase_if(kinds, [&](v1::RuleKind kind) {
    return !words.empty() && std::ranges::count(words, WordFor(kind)) == 0;
  });
  return kinds;
}

absl::Status ImportRules(const Session& session, const ImportArguments& arguments) {
  const SyncFlags& flags = arguments.sync;
  if (!arguments.of_parent->node.empty() || !arguments.of_parent->kind.empty() ||
      (!arguments.kinds.empty() && !flags.sync)) {
    return absl::InvalidArgumentError(
        flags.sync ? "rules import --sync takes no --node, and takes --kind after the word import"
                   : "rules import chooses rows with --where, such as --where kind=muted");
  }
  FileOptions options = arguments.options;
  LINKREC_RETURN_IF_ERROR(CheckFileFlags(options));
  LINKREC_RETURN_IF_ERROR(flags.Prepare(options));
  LINKREC_ASSIGN_OR_RETURN(const auto kinds, KindsFor(arguments.kinds));
  LINKREC_ASSIGN_OR_RETURN(auto known, KnownAttributes::Of(session));
  Listing listing(std::move(known), kinds);
  LINKREC_RETURN_IF_ERROR(listing.Read(arguments.file, options));
  if (!flags.sync) return SendRules(session, listing.TakeRules(), /*undo=*/false);
  v1::Scope scope;
  for (const v1::RuleKind kind : kinds) scope.add_rules()->set_kind(kind);
  return SyncRules(session, flags, scope, listing.TakeRules());
}

}  // namespace

void DeclareRuleListing(CommandSpec& root) {
  CommandSpec rules = root.Subcommand("rules", "List the rules of who may be suggested");
  auto& listed = rules.Runs(ListRules);
  rules.Text("--node A", listed.node, "Only this node's")
      .Choice("--kind K", listed.kind, WordsFor<v1::RuleKind>(), "Only this kind")
      .Examples({"linkrec rules", "linkrec rules --node alice --kind blocked"});

  CommandSpec import = rules.Subcommand("import", "Add the rules of a listing, in any format");
  auto& arguments = import.Runs(ImportRules);
  arguments.of_parent = &listed;
  import.Required("FILE", arguments.file, "What `linkrec rules` printed; - is stdin")
      .Text("--time-format F", arguments.options.time_format, "That of until, as for import")
      .Texts("--kind K", arguments.kinds, "With --sync: only this kind; can be repeated")
      .Examples({"linkrec rules | linkrec --graph copy rules import -",
                 "linkrec rules import rules.tsv --sync --kind blocked --kind muted"});
  arguments.sync.Declare(import, "the rules");
  DeclareSelectionFlags(import, arguments.options);
  DeclareTableFlags(import, arguments.options);
}

}  // namespace linkrec

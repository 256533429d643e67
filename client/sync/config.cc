#include "client/sync/config.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "fmt/format.h"
#include "toml++/toml.h"

namespace linkrec::sync {
namespace {

using Part = Mapping::Part;

// PostgreSQL's names are no longer than this.
constexpr size_t kMaxNameBytes = 63;

struct SectionKind {
  std::string_view name;
  Part part;
  v1::RuleKind rule = v1::RULE_KIND_UNSPECIFIED;
  std::array<std::string_view, 2> key;
};

constexpr auto kSections = std::to_array<SectionKind>({
    {"attributes", Part::kAttribute, {}, {"id"}},
    {"links", Part::kLinks, {}, {"source", "target"}},
    {"blocks", Part::kRules, v1::RULE_KIND_BLOCKED, {"source", "target"}},
    {"mutes", Part::kRules, v1::RULE_KIND_MUTED, {"source", "target"}},
    {"requests", Part::kRules, v1::RULE_KIND_REQUESTED, {"source", "target"}},
    {"hidden", Part::kRules, v1::RULE_KIND_HIDDEN, {"id"}},
    {"private_follows", Part::kRules, v1::RULE_KIND_PRIVATE_FOLLOWS, {"id"}},
    {"blocked_values", Part::kRules, v1::RULE_KIND_BLOCKED_VALUE, {"id", "value"}},
    {"accounts", Part::kAccounts, {}, {"id"}},
});

absl::Status Fault(const toml::source_region& place, std::string_view cause) {
  return absl::InvalidArgumentError(
      fmt::format("{}, line {}: {}", *place.path, place.begin.line, Printable(cause)));
}

// Reads the settings of one table of the file, and notices those that nobody asks for. It keeps the
// first fault, and gives defaults from then on.
class Settings {
 public:
  Settings(const toml::table& table, std::string title) : table_(table), title_(std::move(title)) {}

  const toml::node* Find(std::string_view key) {
    known_.push_back(key);
    return table_.get(key);
  }

  template <typename T>
  T Get(std::string_view key, std::string_view form, T otherwise) {
    const toml::node* node = Find(key);
    if (node == nullptr) return otherwise;
    const std::optional<T> value = node->value_exact<T>();
    Require(value.has_value(), key, fmt::format("must be {}", form));
    return value.value_or(otherwise);
  }

  std::string Text(std::string_view key, const std::string& otherwise = "") {
    return Get<std::string>(key, "a text in quotes", otherwise);
  }

  std::string NeededText(std::string_view key) {
    std::string text = Text(key);
    Require(!text.empty(), key, "is missing");
    return text;
  }

  void Require(bool holds, std::string_view key, std::string_view complaint) {
    const toml::node* node = table_.get(key);
    if (holds) return;
    fault_.Update(Fault((node == nullptr ? table_ : *node).source(),
                        fmt::format("`{}` of {} {}", key, title_, complaint)));
  }

  // A misspelt key explains a missing one, so it is reported first.
  absl::Status Finish() const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(known_, key.str()) > 0) continue;
      return Fault(key.source(), fmt::format("{} has no setting {}; it takes {}", title_,
                                             Quoted(key.str()), fmt::join(known_, ", ")));
    }
    return fault_;
  }

 private:
  const toml::table& table_;
  std::string title_;
  std::vector<std::string_view> known_;
  absl::Status fault_;
};

void CheckAttributeName(Settings& settings, std::string_view key, const std::string& name) {
  if (const char* fault = AttributeNameFault(name))
    settings.Require(false, key, fmt::format("has the name {}, which {}", Quoted(name), fault));
}

// Returns a mapping for each attribute that the section has.
std::vector<Mapping> AttributesOf(Settings& settings, const Mapping& usual) {
  const toml::node* node = settings.Find("values");
  const toml::table* values = node == nullptr ? nullptr : node->as_table();
  const char* const form = "must give names and their SQL, as in { language = \"locale\" }";
  settings.Require(values != nullptr && !values->empty(), "values", form);
  std::vector<Mapping> mappings;
  if (values == nullptr) return mappings;
  for (const auto& [name, sql] : *values) {
    Mapping& mapping = mappings.emplace_back(usual);
    mapping.label = name.str();
    mapping.value = sql.value_exact<std::string>().value_or("");
    settings.Require(!mapping.value.empty(), "values", form);
    CheckAttributeName(settings, "values", mapping.label);
  }
  return mappings;
}

absl::Status ReadSection(const SectionKind& kind, const toml::table& table, Config& config) {
  Mapping mapping{fmt::format("[{}]", kind.name), kind.part, kind.rule};
  Settings settings(table, mapping.section);
  mapping.table = settings.NeededText("table");
  for (const std::string_view key : kind.key) {
    if (!key.empty()) mapping.key.push_back(settings.NeededText(key));
  }
  if (kind.part != Part::kAccounts) {
    mapping.condition = settings.Text("where");
  } else if (const std::string deleted = settings.Text("deleted"); !deleted.empty()) {
    mapping.condition = fmt::format("({}\n) IS NOT TRUE", deleted);
  }
  if (kind.part == Part::kLinks) {
    mapping.value = settings.Text("time");
    config.undirected = mapping.undirected = settings.Get("undirected", "true or false", false);
  } else if (kind.rule == v1::RULE_KIND_HIDDEN) {
    mapping.label = settings.Text("reason");
    if (const char* fault = IdFault(mapping.label))
      settings.Require(mapping.label.empty(), "reason", fault);
  } else if (kind.rule == v1::RULE_KIND_BLOCKED_VALUE) {
    mapping.label = settings.NeededText("attribute");
    CheckAttributeName(settings, "attribute", mapping.label);
  }
  const std::vector<Mapping> mappings =
      kind.part == Part::kAttribute ? AttributesOf(settings, mapping) : std::vector{mapping};
  LINKREC_RETURN_IF_ERROR(settings.Finish());
  for (const Mapping& one : mappings) {
    const auto is_rival = [&](const Mapping& other) {
      return other.section == one.section && other.label == one.label;
    };
    if (std::ranges::any_of(config.mappings, is_rival)) {
      return Fault(table.source(),
                   fmt::format("{} is given twice{}, and one would undo the other", one.section,
                               one.label.empty() ? "" : " for " + Quoted(one.label)));
    }
    config.mappings.push_back(one);
  }
  return absl::OkStatus();
}

// A section may be written as [name] or, to repeat it, as [[name]].
absl::Status ReadSections(const SectionKind& kind, const toml::node& node, Config& config) {
  if (const toml::table* table = node.as_table()) return ReadSection(kind, *table, config);
  if (!node.is_array_of_tables())
    return Fault(node.source(), fmt::format("`{0}` must be a section, [{0}]", kind.name));
  for (const toml::node& one : *node.as_array())
    LINKREC_RETURN_IF_ERROR(ReadSections(kind, one, config));
  return absl::OkStatus();
}

bool FitsSlotName(char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_'; }

std::string NameFor(std::string_view graph) {
  std::string name = absl::AsciiStrToLower(fmt::format("linkrec_{}", graph));
  std::ranges::replace_if(name, std::not_fn(FitsSlotName), '_');
  return name.substr(0, kMaxNameBytes);
}

absl::StatusOr<Config> ConfigOf(const toml::table& file, std::string_view graph) {
  Config config;
  Settings settings(file, "the file");
  config.database = settings.Text("database");
  config.name = settings.Text("name", NameFor(graph));
  config.publication = settings.Text("publication", config.publication);
  for (const auto& [key, name] :
       {std::pair("name", config.name), {"publication", config.publication}}) {
    settings.Require(
        !name.empty() && name.size() <= kMaxNameBytes && std::ranges::all_of(name, FitsSlotName),
        key, "must be 1 to 63 of the characters a-z 0-9 _");
  }
  const auto seconds = settings.Get<int64_t>("compare_every", "a number of seconds", 0);
  settings.Require(seconds >= 0 && seconds <= 30 * kSecondsADay, "compare_every",
                   "must be a number of seconds, up to 30 days");
  config.compare_every = seconds;
  absl::Status sections;
  for (const SectionKind& kind : kSections) {
    if (const toml::node* node = settings.Find(kind.name))
      sections.Update(ReadSections(kind, *node, config));
  }
  LINKREC_RETURN_IF_ERROR(settings.Finish());
  LINKREC_RETURN_IF_ERROR(sections);
  if (config.mappings.empty()) return Fault(file.source(), "it maps no table; begin with [links]");
  return config;
}

}  // namespace

absl::StatusOr<Config> ParseConfig(std::string_view text, std::string_view path,
                                   std::string_view graph) {
  try {
    return ConfigOf(toml::parse(text, path), graph);
  } catch (const toml::parse_error& error) {
    return Fault(error.source(), fmt::format("this is not TOML in UTF-8: {}", error.description()));
  }
}

}  // namespace linkrec::sync

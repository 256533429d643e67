#include "client/cli/commands/commands.h"
#include "client/cli/commands/known_attributes.h"

namespace linkrec {
namespace {

absl::Status ListAttributes(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(
      const auto response,
      session.client.ListAttributes(session.NewRequest<v1::ListAttributesRequest>()));
  RowWriter rows(session.FormatOr(),
                 {"name", "kind", "nodes", "distinct_texts", "filter_only", "public", "learned"});
  for (const v1::AttributeInfo& info : response.attributes()) {
    rows.Add({info.name(), WordFor(info.kind()), info.nodes(),
              CellIf(info.kind() == v1::ATTRIBUTE_KIND_TEXT, info.distinct_texts()),
              info.filter_only(), info.is_public(), info.learned()});
  }
  return rows.Finish();
}

struct NodeArguments {
  std::string node;
  std::vector<std::string> words;
};

// `if_unknown` is the note for a name that the graph did not have, with a place for that name.
absl::Status Write(const Session& session, const std::string& node,
                   const KnownAttributes::Attributes& attributes,
                   fmt::format_string<std::string> if_unknown) {
  LINKREC_RETURN_IF_ERROR(CheckIds({node}));
  auto request = session.NewRequest<v1::WriteAttributesRequest>();
  request.add_nodes()->set_node(node);
  *request.mutable_nodes(0)->mutable_attributes() = attributes;
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.WriteAttributes(request));
  NoteIfCreated(session, response);
  for (const std::string& name : response.unknown_attributes()) {
    if (response.with_erased_ids() == 0) Note(fmt::format(if_unknown, Quoted(name)));
  }
  return PrintWriteResult(session,
                          {{"changed", uint64_t{response.changed()}},
                           {"unchanged", uint64_t{response.unchanged()}},
                           {"revision", response.revision()}},
                          response.with_erased_ids(), "attribute");
}

absl::Status Set(const Session& session, const NodeArguments& arguments) {
  if (arguments.words.empty())
    return absl::InvalidArgumentError("attributes set takes a node, and then NAME=VALUE");
  for (const std::string& word : arguments.words) {
    if (word.empty() || word.find('=') != word.size() - 1) continue;
    return Error(Reason::kInvalidField,
                 "{} has no value; to take one away, run `linkrec attributes unset`", Quoted(word));
  }
  LINKREC_ASSIGN_OR_RETURN(const auto known, KnownAttributes::OfAnyGraph(session));
  KnownAttributes::Attributes attributes;
  LINKREC_RETURN_IF_ERROR(known.AddAssignments(arguments.words, attributes));
  return Write(session, arguments.node, attributes,
               "created the text attribute {}; if it is misspelt, or is meant for numbers or "
               "times, see `linkrec attributes drop` and `define`");
}

absl::Status Unset(const Session& session, const NodeArguments& arguments) {
  if (arguments.words.empty())
    return absl::InvalidArgumentError("attributes unset takes a node, and then attribute names");
  KnownAttributes::Attributes attributes;
  for (const std::string& name : arguments.words) {
    LINKREC_RETURN_IF_ERROR(CheckAttributeName(name));
    attributes.Add()->set_name(name);
  }
  return Write(session, arguments.node, attributes,
               "the graph has no attribute {}; names are compared exactly");
}

struct DefineArguments {
  std::string name;
  std::string kind;
  bool filter_only = false;
  bool learn = false;
  bool is_public = false;
  bool is_private = false;
};

absl::Status Define(const Session& session, const DefineArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckAttributeName(arguments.name));
  if (arguments.filter_only && arguments.learn)
    return absl::InvalidArgumentError("--filter-only and --learn exclude each other");
  if (arguments.is_public && arguments.is_private)
    return absl::InvalidArgumentError("--public and --private exclude each other");
  auto request = session.NewRequest<v1::DefineAttributeRequest>();
  request.set_name(arguments.name);
  request.set_kind(EnumFor<v1::AttributeKind>(arguments.kind));
  if (arguments.filter_only || arguments.learn) request.set_filter_only(arguments.filter_only);
  if (arguments.is_public || arguments.is_private) request.set_is_public(arguments.is_public);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DefineAttribute(request));
  NoteIfCreated(session, response);
  if (response.created()) Note("created the attribute " + Quoted(arguments.name));
  return PrintRecord(session.FormatOr(),
                     {{"created", response.created()}, {"revision", response.revision()}});
}

struct DropArguments {
  std::string name;
  bool with_rules = false;
};

absl::Status Drop(const Session& session, const DropArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckAttributeName(arguments.name));
  auto request = session.NewRequest<v1::DropAttributeRequest>();
  request.set_name(arguments.name);
  request.set_with_rules(arguments.with_rules);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DropAttribute(request));
  return PrintRecord(session.FormatOr(),
                     {{"nodes", response.nodes()}, {"revision", response.revision()}});
}

}  // namespace

void DeclareAttributeCommands(CommandSpec& root) {
  CommandSpec attributes =
      root.Subcommand("attributes", "List, set or load facts about accounts, such as a language");
  attributes.Runs(ListAttributes)
      .Examples({"linkrec attributes", "linkrec attributes set alice language=de",
                 "linkrec attributes import users.csv --attribute language"});
  attributes.Subcommand("list", "List the graph's attributes").Runs(ListAttributes);

  CommandSpec set = attributes.Subcommand("set", "Replace a node's values of some attributes");
  auto& assigned = set.Runs(Set);
  set.Required("NODE", assigned.node, "The node, which may be new")
      .Words("VALUES", assigned.words, "Each is NAME=VALUE; repeat a name to give it many values")
      .Examples({"linkrec attributes set alice language=de interest=chess interest=jazz",
                 "linkrec attributes set alice last_active=now"});

  CommandSpec unset = attributes.Subcommand("unset", "Take some attributes from a node");
  auto& removed = unset.Runs(Unset);
  unset.Required("NODE", removed.node, "The node")
      .Words("NAME", removed.words, "The attributes")
      .Examples({"linkrec attributes unset alice interest"});

  CommandSpec define = attributes.Subcommand("define", "Make an attribute, or change its marks");
  auto& defined = define.Runs(Define);
  define.Required("NAME", defined.name, "The attribute")
      .Choice("--kind K", defined.kind, WordsFor<v1::AttributeKind>(), "What a new one holds")
      .Flag("--filter-only", defined.filter_only, "The ranker must not learn from it")
      .Flag("--learn", defined.learn, "The ranker may learn from it, as at first")
      .Flag("--public", defined.is_public, "A reason may name a shared value")
      .Flag("--private", defined.is_private, "No reason names a value, as at first")
      .Examples({"linkrec attributes define last_active --kind time",
                 "linkrec attributes define interest --public"});

  CommandSpec drop = attributes.Subcommand("drop", "Remove an attribute with all its values");
  auto& dropped = drop.Runs(Drop);
  drop.Required("NAME", dropped.name, "The attribute")
      .Flag("--with-rules", dropped.with_rules, "Also remove the rules that block its values");

  DeclareAttributeTransfers(attributes);
}

}  // namespace linkrec

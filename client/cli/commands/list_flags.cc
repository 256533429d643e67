#include "client/cli/commands/list_flags.h"

#include <array>
#include <cmath>
#include <limits>

#include "absl/strings/numbers.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/known_attributes.h"

namespace linkrec {
namespace {

// One field of ListSettings.
struct Setting {
  std::string Expected() const {
    return fmt::format("a {}number from {} to {}", whole ? "whole " : "", min, max);
  }

  bool Take(const std::string& text, v1::ListSettings& settings) const {
    double value = 0;
    if (!absl::SimpleAtod(text, &value) || std::isnan(value) || value < min || value > max)
      return false;
    if (whole && value != std::floor(value)) return false;
    set(settings, value);
    return true;
  }

  const char* name;
  bool whole;
  double min;
  double max;
  void (*set)(v1::ListSettings&, double);
  const char* help;
};

constexpr auto kDiscountSettings = std::to_array<Setting>({
    {"discount", false, 0, kMaxDiscount,
     [](v1::ListSettings& to, double value) { to.set_discount(value); },
     "The share of its chance that an account loses each time it is passed over; 0 for none"},
    {"recovery-days", false, 0.01, 365,
     [](v1::ListSettings& to, double value) { to.set_recovery_days(value); },
     "After so many days a showing counts half"},
});

constexpr auto kRoomSettings = std::to_array<Setting>({
    {"small-share", false, 0, 1,
     [](v1::ListSettings& to, double value) { to.set_small_share(value); },
     "The share of the slots that go to small accounts, such as 0.2"},
    {"small-followers", true, 0, 1e6,
     [](v1::ListSettings& to, double value) { to.set_small_followers(value); },
     "An account with at most so many followers is small"},
    {"new-days", true, 0, 365, [](v1::ListSettings& to, double value) { to.set_new_days(value); },
     "An account whose links are all from so many last days is small too"},
});

void DeclareSettings(CommandSpec& command, std::span<const Setting> table,
                     v1::ListSettings& settings) {
  for (const Setting& setting : table) {
    command.Parsed(
        fmt::format("--{} {}", setting.name, setting.whole ? 'N' : 'X'),
        [&](const std::string& text) { return setting.Take(text, settings); }, setting.Expected(),
        setting.help);
  }
}

template <typename Request>
absl::StatusOr<Request> ListRequest(const Session& session, const ListFlags& flags) {
  auto request = session.NewRequest<Request>();
  request.set_limit(flags.length);
  request.set_scorer(EnumFor<v1::Scorer>(flags.scorer));
  request.set_model_version(flags.model);
  request.set_no_follow_backs(flags.no_follow_backs);
  *request.mutable_settings() = flags.settings;
  LINKREC_RETURN_IF_ERROR(flags.conditions.AddTo(*request.mutable_where(), session));
  LINKREC_RETURN_IF_ERROR(flags.exclude.AddTo(*request.mutable_exclude(), flags.file_options));
  if (flags.only.given()) {
    LINKREC_RETURN_IF_ERROR(
        flags.only.AddTo(*request.mutable_only()->mutable_ids(), flags.file_options));
  }
  return request;
}

}  // namespace

absl::StatusOr<HeldRows> IdList::Read(const FileOptions& options, size_t max_in_file) const {
  LINKREC_RETURN_IF_ERROR(CheckIds(ids));
  HeldRows rows(ids.size() + max_in_file);
  for (const std::string& id : ids) LINKREC_RETURN_IF_ERROR(rows.Add({id}));
  if (!file.empty()) LINKREC_RETURN_IF_ERROR(HoldRows(file, options, rows));
  return rows;
}

absl::Status IdList::AddTo(google::protobuf::RepeatedPtrField<std::string>& field,
                           const FileOptions& options) const {
  LINKREC_ASSIGN_OR_RETURN(HeldRows rows, Read(options, kMaxBatchSize));
  while (!rows.empty()) field.Add(rows.Take().source);
  return absl::OkStatus();
}

void DeclareDiscountFlags(CommandSpec& command, v1::ListSettings& settings) {
  DeclareSettings(command, kDiscountSettings, settings);
}

void DeclareRoomFlags(CommandSpec& command, v1::ListSettings& settings) {
  DeclareSettings(command, kRoomSettings, settings);
}

absl::StatusOr<bool> SetListSetting(const std::string& name, const std::string& text,
                                    v1::ListSettings& settings) {
  using Table = std::span<const Setting>;
  for (const Table table : {Table(kDiscountSettings), Table(kRoomSettings)}) {
    for (const Setting& setting : table) {
      if (name != setting.name) continue;
      if (setting.Take(text, settings)) return true;
      return Error(Reason::kInvalidField, "{}: {} is not {}", name, Quoted(text),
                   setting.Expected());
    }
  }
  return false;
}

void ListFlags::Declare(CommandSpec& command) {
  command.Number("-L,--limit N", length, 1, kMaxListLength, "Suggestions for each node")
      .Choice("--scorer S", scorer, WordsFor<v1::Scorer>(), "How to rank, by default auto")
      .Number("--model N", model, 1, std::numeric_limits<uint64_t>::max(),
              "Use this stored model, and not the served one")
      .Flag("--no-follow-backs", no_follow_backs, "Leave out the node's followers")
      .Texts("--exclude ID", exclude.ids, "Leave out this node; can be repeated")
      .Text("--exclude-file FILE", exclude.file, "Leave out the nodes of this file")
      .Texts("--only ID", only.ids, "Choose only from these; can be repeated")
      .Text("--only-file FILE", only.file, "Choose only from the nodes of this file")
      .Texts("--seed ID", seeds.ids, "Answer as if the node followed this; can be repeated")
      .Texts("--attribute NAME=VALUE", attributes,
             "Answer as if the node had this value; can be repeated")
      .Text("--page TOKEN", page, "first, or the token that the previous page gave");
  conditions.Declare(command);
  DeclareDiscountFlags(command, settings);
  DeclareRoomFlags(command, settings);
  DeclareIdFileFlags(command, file_options);
}

absl::StatusOr<v1::RecommendRequest> ListFlags::RequestFor(const Session& session,
                                                           const std::string& node) const {
  LINKREC_RETURN_IF_ERROR(CheckIds({node}));
  LINKREC_ASSIGN_OR_RETURN(auto request, ListRequest<v1::RecommendRequest>(session, *this));
  request.set_node(node);
  LINKREC_RETURN_IF_ERROR(seeds.AddTo(*request.mutable_seeds(), file_options));
  if (!attributes.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const auto known, KnownAttributes::Of(session));
    LINKREC_RETURN_IF_ERROR(known.AddAssignments(attributes, *request.mutable_attributes()));
    for (const v1::Attribute& attribute : request.attributes())
      LINKREC_RETURN_IF_ERROR(known.KindOf(attribute.name()).status());
  }
  if (page != "first") request.set_page_token(Printable(page));
  return request;
}

absl::StatusOr<v1::BatchRecommendRequest> ListFlags::BatchRequest(const Session& session) const {
  return ListRequest<v1::BatchRecommendRequest>(session, *this);
}

absl::StatusOr<v1::RecommendAllRequest> ListFlags::RequestForAll(const Session& session) const {
  return ListRequest<v1::RecommendAllRequest>(session, *this);
}

}  // namespace linkrec

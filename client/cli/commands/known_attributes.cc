#include "client/cli/commands/known_attributes.h"

#include <ctime>

#include "client/cli/commands/commands.h"

namespace linkrec {

absl::StatusOr<KnownAttributes> KnownAttributes::Of(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(
      const auto response,
      session.client.ListAttributes(session.NewRequest<v1::ListAttributesRequest>()));
  KnownAttributes known;
  known.graph_ = session.graph;
  for (const v1::AttributeInfo& info : response.attributes())
    known.kinds_[info.name()] = info.kind();
  return known;
}

absl::StatusOr<KnownAttributes> KnownAttributes::OfAnyGraph(const Session& session) {
  absl::StatusOr<KnownAttributes> known = Of(session);
  return HasReason(known.status(), Reason::kGraphNotFound) ? KnownAttributes() : known;
}

absl::StatusOr<v1::AttributeKind> KnownAttributes::KindOf(const std::string& name) const {
  if (const auto found = kinds_.find(name); found != kinds_.end()) return found->second;
  std::string names;
  for (const auto& [known, kind] : kinds_) names += (names.empty() ? "" : ", ") + Quoted(known);
  return Error(Reason::kAttributeNotFound, "graph {} has no attribute {}; it has {}",
               Quoted(graph_), Quoted(name), names.empty() ? "none" : names);
}

absl::Status KnownAttributes::CheckHoldsText(const std::string& name) const {
  LINKREC_ASSIGN_OR_RETURN(const v1::AttributeKind kind, KindOf(name));
  if (kind == v1::ATTRIBUTE_KIND_TEXT) return absl::OkStatus();
  return Error(Reason::kAttributeMismatch, "the attribute {} holds a {}, not text", Quoted(name),
               WordFor(kind));
}

absl::Status KnownAttributes::AddValue(const std::string& name, const std::string& text,
                                       v1::Values& values) const {
  const v1::AttributeKind kind = KindOf(name).value_or(v1::ATTRIBUTE_KIND_TEXT);
  if (kind == v1::ATTRIBUTE_KIND_TIME) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t time,
                             text == "now" ? std::time(nullptr) : TimeOfFlag(name, text));
    values.add_times(time);
  } else if (kind == v1::ATTRIBUTE_KIND_NUMBER) {
    const std::optional<double> number = NumberIn(text);
    if (!number) return Error(Reason::kInvalidField, "{}: {} is not a number", name, Quoted(text));
    values.add_numbers(*number);
  } else {
    if (const char* fault = IdFault(text))
      return Error(Reason::kInvalidField, "{}: the value {} {}", name, Quoted(text), fault);
    values.add_texts(text);
  }
  return absl::OkStatus();
}

absl::Status KnownAttributes::AddAssignments(const std::vector<std::string>& words,
                                             Attributes& attributes) const {
  std::map<std::string, v1::Values> by_name;
  for (const std::string& word : words) {
    LINKREC_ASSIGN_OR_RETURN(const auto sides, SplitAssignment(word));
    const auto& [name, text] = sides;
    v1::Values& values = by_name[name];
    LINKREC_RETURN_IF_ERROR(AddValue(name, text, values));
    if (values.numbers_size() + values.times_size() > 1) {
      return Error(Reason::kAttributeMismatch, "{}: a node can have only one {}", name,
                   WordFor(kinds_.at(name)));
    }
  }
  for (const auto& [name, values] : by_name) {
    v1::Attribute& attribute = *attributes.Add();
    attribute.set_name(name);
    *attribute.mutable_values() = values;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::pair<std::string, std::string>> SplitAssignment(const std::string& word) {
  const size_t sign = word.find('=');
  if (sign == std::string::npos)
    return Error(Reason::kInvalidField, "{} is not of the form NAME=VALUE", Quoted(word));
  LINKREC_RETURN_IF_ERROR(CheckAttributeName(word.substr(0, sign)));
  return std::pair(word.substr(0, sign), word.substr(sign + 1));
}

}  // namespace linkrec

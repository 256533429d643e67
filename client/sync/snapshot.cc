#include "client/sync/snapshot.h"

#include "client/sync/queries.h"
#include "core/base/error.h"
#include "core/base/limits.h"

namespace linkrec::sync {
namespace {

using Part = Mapping::Part;

v1::Scope ScopeOf(const Schema& schema) {
  v1::Scope scope;
  for (const BoundMapping& mapping : schema.mappings) {
    if (mapping.part == Part::kLinks) scope.set_links(true);
    if (mapping.part == Part::kAccounts) scope.set_accounts(true);
    if (mapping.part == Part::kAttribute) {
      v1::AttributeScope& attribute = *scope.add_attributes();
      attribute.set_name(mapping.label);
      attribute.set_kind(KindOfAttribute(mapping));
    }
    if (mapping.part != Part::kRules) continue;
    v1::RuleScope& rules = *scope.add_rules();
    rules.set_kind(mapping.rule);
    if (mapping.rule == v1::RULE_KIND_HIDDEN) rules.set_reason(mapping.label);
    if (mapping.rule == v1::RULE_KIND_BLOCKED_VALUE) rules.set_attribute(mapping.label);
  }
  return scope;
}

void Add(v1::Change change, v1::MakeEqualRequest& message) {
  if (change.has_link()) message.add_links()->Swap(change.mutable_link()->mutable_add());
  if (change.has_rule()) message.add_rules()->Swap(change.mutable_rule()->mutable_rule());
  if (change.has_new_account()) message.add_accounts(change.new_account());
  if (change.has_attributes() && change.attributes().attributes(0).values().ByteSizeLong() > 0)
    message.add_attributes()->Swap(change.mutable_attributes());
}

}  // namespace

absl::Status Snapshot::Begin(v1::MakeEqualRequest::Settings settings, const std::string& exported) {
  *settings.mutable_scope() = ScopeOf(inspection_.schema);
  settings.set_undirected(config_.undirected);
  settings_ = std::move(settings);
  LINKREC_RETURN_IF_ERROR(database_.Run("BEGIN ISOLATION LEVEL REPEATABLE READ"));
  if (!exported.empty())
    LINKREC_RETURN_IF_ERROR(database_.Run(fmt::format("SET TRANSACTION SNAPSHOT '{}'", exported)));
  // A table that is truncated or rewritten after a snapshot was taken seems empty in it. The
  // first look locks the tables, so that the second sees their files as they will stay.
  LINKREC_RETURN_IF_ERROR(Inspect(database_, config_, /*for_stream=*/false).status());
  LINKREC_ASSIGN_OR_RETURN(const Schema now, BindSchema(database_, config_));
  if (std::ranges::equal(now.tables, inspection_.schema.tables, {}, &Table::storage,
                         &Table::storage))
    return database_.Run("SET LOCAL cursor_tuple_fraction = 1");
  return absl::UnavailableError("a table was rewritten while the snapshot was taken");
}

absl::Status Snapshot::Fetch() {
  const Schema& schema = inspection_.schema;
  if (!rows_) {
    const BoundMapping& mapping = schema.mappings[mapping_];
    LINKREC_RETURN_IF_ERROR(database_.Run("DECLARE facts NO SCROLL CURSOR FOR " +
                                          QueryOfAll(schema.TableOf(mapping), mapping)));
  }
  LINKREC_ASSIGN_OR_RETURN(rows_,
                           database_.Query(fmt::format("FETCH {} FROM facts", kMaxBatchSize)));
  next_row_ = 0;
  if (rows_->size() > 0) return absl::OkStatus();
  rows_.reset();
  return database_.Run("CLOSE facts");
}

absl::Status Snapshot::Fill(v1::MakeEqualRequest& message) {
  const std::vector<BoundMapping>& mappings = inspection_.schema.mappings;
  if (settings_) {
    *message.mutable_settings() = *std::exchange(settings_, std::nullopt);
    return absl::OkStatus();
  }
  if (!rows_ || next_row_ == rows_->size())
    LINKREC_RETURN_IF_ERROR(InSection(mappings[mapping_], Fetch()));
  if (!rows_) {
    message.set_commit(++mapping_ == mappings.size());
    return message.commit() ? database_.Run("COMMIT") : absl::OkStatus();
  }
  for (size_t bytes = 0; next_row_ < rows_->size() && bytes < kMaxRequestBytes / 4; ++next_row_) {
    const Fact fact{rows_->At(next_row_, 0), rows_->At(next_row_, 1), rows_->At(next_row_, 2)};
    std::optional<v1::Change> change = converter_.ChangeFor(mappings[mapping_], fact);
    if (!change) continue;
    bytes += change->ByteSizeLong();
    Add(*std::move(change), message);
  }
  return absl::OkStatus();
}

}  // namespace linkrec::sync

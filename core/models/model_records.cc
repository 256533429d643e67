#include "core/models/model_records.h"

#include <string>

#include "google/protobuf/generated_enum_reflection.h"

namespace linkrec {
namespace {

// Returns the name of an enum's value. The second argument only says which way to convert.
template <typename Enum>
const std::string& Converted(Enum value, const std::string& /*to*/) {
  const auto& type = *google::protobuf::GetEnumDescriptor<Enum>();
  const auto* known = type.FindValueByNumber(value);
  return (known == nullptr ? type.value(0) : known)->name();
}

// Returns the value that has the name, or the enum's UNSPECIFIED if none has.
template <typename Enum>
Enum Converted(const std::string& name, Enum /*to*/) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByName(name);
  return known == nullptr ? Enum() : static_cast<Enum>(known->number());
}

// The fields have the same names in both forms, so each of these serves both directions.

void CopySettings(const auto& from, auto& to) {
  to.set_inference(Converted(from.inference(), to.inference()));
  to.set_game(Converted(from.game(), to.game()));
  to.set_sampling(Converted(from.sampling(), to.sampling()));
  to.set_dimension(from.dimension());
  to.set_gamma(from.gamma());
  to.set_doubted_weight(from.doubted_weight());
  to.set_sweeps(from.sweeps());
  to.set_seed(from.seed());
  to.set_block_size(from.block_size());
  to.set_centres(from.centres());
  to.set_amplitude(from.amplitude());
  to.set_noise(from.noise());
  to.set_prior(from.prior());
  to.set_zero_links(from.zero_links());
  if (from.has_near_share()) to.set_near_share(from.near_share());
}

void CopyOrfpReport(const auto& from, auto& to) {
  if (from.has_settings()) CopySettings(from.settings(), *to.mutable_settings());
  if (from.has_chosen_settings())
    CopySettings(from.chosen_settings(), *to.mutable_chosen_settings());
  to.set_tuned_for(Converted(from.tuned_for(), to.tuned_for()));
  if (from.has_validation_auc()) to.set_validation_auc(from.validation_auc());
  if (from.has_validation_recall()) to.set_validation_recall(from.validation_recall());
  to.set_zero_links_drawn(from.zero_links_drawn());
  to.set_kept_by_connections(from.kept_by_connections());
  to.set_kept_by_co_author(from.kept_by_co_author());
}

void CopyRankerReport(const auto& from, auto& to) {
  to.set_scorer(Converted(from.scorer(), to.scorer()));
  to.set_forecast(Converted(from.forecast(), to.forecast()));
  to.set_best_closed_form(Converted(from.best_closed_form(), to.best_closed_form()));
  if (from.has_validation_recall()) to.set_validation_recall(from.validation_recall());
  if (from.has_best_closed_form_recall())
    to.set_best_closed_form_recall(from.best_closed_form_recall());
  to.set_validation_lists(from.validation_lists());
  to.set_examples(from.examples());
  to.set_validation_recall_margin(from.validation_recall_margin());
  to.set_best_closed_form_recall_margin(from.best_closed_form_recall_margin());
  to.set_replayed(from.replayed());
  if (from.has_previous_recall()) to.set_previous_recall(from.previous_recall());
  to.set_kept_from_version(from.kept_from_version());
  *to.mutable_attributes() = from.attributes();
}

void CopyModel(const auto& from, auto& to) {
  to.set_version(from.version());
  to.set_trained_at(from.trained_at());
  to.set_training_seconds(from.training_seconds());
  to.set_graph_revision(from.graph_revision());
  to.set_graph_links(from.graph_links());
  to.set_graph_edits(from.graph_edits());
  to.set_graph_attributes(from.graph_attributes());
  if (from.has_orfp()) CopyOrfpReport(from.orfp(), *to.mutable_orfp());
  if (from.has_ranker()) CopyRankerReport(from.ranker(), *to.mutable_ranker());
}

}  // namespace

internal::ModelRecord RecordOf(const v1::ModelInfo& info) {
  internal::ModelRecord record;
  CopyModel(info, record);
  return record;
}

v1::ModelInfo InfoOf(const internal::ModelRecord& record) {
  v1::ModelInfo info;
  CopyModel(record, info);
  return info;
}

}  // namespace linkrec

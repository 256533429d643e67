#include "core/models/model_records.h"

#include <string>

#include "google/protobuf/generated_enum_reflection.h"

namespace linkrec {
namespace {

// Turns the value of an enum into its name, or a name into its value.
class EnumConverter {
 public:
  template <typename Enum>
  const std::string& operator()(Enum value, const std::string& /*type*/) {
    const auto& type = *google::protobuf::GetEnumDescriptor<Enum>();
    const auto* known = type.FindValueByNumber(value);
    return (known == nullptr ? type.value(0) : known)->name();
  }

  template <typename Enum>
  Enum operator()(const std::string& name, Enum /*type*/) {
    Enum value{};
    all_known_ &= Parse(name, value);
    return value;
  }

  bool all_known() const { return all_known_; }

 private:
  static bool Parse(const std::string& name, v1::Forecast& to) { return Forecast_Parse(name, &to); }
  static bool Parse(const std::string& name, v1::Game& to) { return Game_Parse(name, &to); }
  static bool Parse(const std::string& name, v1::Goal& to) { return Goal_Parse(name, &to); }
  static bool Parse(const std::string& name, v1::Inference& to) {
    return Inference_Parse(name, &to);
  }
  static bool Parse(const std::string& name, v1::Sampling& to) { return Sampling_Parse(name, &to); }
  static bool Parse(const std::string& name, v1::Scorer& to) { return Scorer_Parse(name, &to); }

  bool all_known_ = true;
};

// The fields have the same names in both forms, so each of these serves both directions.

void CopySettings(const auto& from, auto& to, EnumConverter& convert) {
  to.set_inference(convert(from.inference(), to.inference()));
  to.set_game(convert(from.game(), to.game()));
  to.set_sampling(convert(from.sampling(), to.sampling()));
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
}

void CopyOrfpReport(const auto& from, auto& to, EnumConverter& convert) {
  if (from.has_settings()) CopySettings(from.settings(), *to.mutable_settings(), convert);
  to.set_tuned_for(convert(from.tuned_for(), to.tuned_for()));
  if (from.has_validation_auc()) to.set_validation_auc(from.validation_auc());
  if (from.has_validation_recall()) to.set_validation_recall(from.validation_recall());
  to.set_zero_links_drawn(from.zero_links_drawn());
  to.set_kept_by_connections(from.kept_by_connections());
  to.set_kept_by_co_author(from.kept_by_co_author());
}

void CopyRankerReport(const auto& from, auto& to, EnumConverter& convert) {
  to.set_scorer(convert(from.scorer(), to.scorer()));
  to.set_forecast(convert(from.forecast(), to.forecast()));
  to.set_best_closed_form(convert(from.best_closed_form(), to.best_closed_form()));
  if (from.has_validation_recall()) to.set_validation_recall(from.validation_recall());
  if (from.has_best_closed_form_recall())
    to.set_best_closed_form_recall(from.best_closed_form_recall());
  to.set_validation_lists(from.validation_lists());
  to.set_examples(from.examples());
}

// Returns whether all names were known.
bool CopyModel(const auto& from, auto& to) {
  EnumConverter convert;
  to.set_version(from.version());
  to.set_trained_at(from.trained_at());
  to.set_training_seconds(from.training_seconds());
  to.set_graph_revision(from.graph_revision());
  to.set_graph_links(from.graph_links());
  to.set_graph_edits(from.graph_edits());
  if (from.has_orfp()) CopyOrfpReport(from.orfp(), *to.mutable_orfp(), convert);
  if (from.has_ranker()) CopyRankerReport(from.ranker(), *to.mutable_ranker(), convert);
  return convert.all_known();
}

}  // namespace

internal::ModelRecord RecordOf(const v1::ModelInfo& info) {
  internal::ModelRecord record;
  CopyModel(info, record);
  return record;
}

std::optional<v1::ModelInfo> InfoOf(const internal::ModelRecord& record) {
  v1::ModelInfo info;
  return CopyModel(record, info) ? std::optional(std::move(info)) : std::nullopt;
}

}  // namespace linkrec

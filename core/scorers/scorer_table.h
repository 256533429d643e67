// The table of all scorers. Code elsewhere asks a scorer's row what to do with it.
//
// To add a closed-form scorer, give it a value in the API's enum Scorer (types.proto), a value in
// the enum below, and a row. Leaving out any of the three fails to compile, as does a switch that
// forgets a new ScorerKind or Formula::Method. Everything here is constant, and so thread-safe.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

#include "core/scorers/formulas/formulas.h"
#include "linkrec/v1/types.pb.h"

namespace linkrec {

// Identifies a row of kScorers. Its numbers are never stored or sent.
enum class Scorer {
  kAuto,
  kPi,
  kPiAll,
  kCommonNeighbors,
  kSalton,
  kSorensen,
  kHubPromoted,
  kHubDepressed,
  kLeichtHolmeNewman,
  kAdamicAdar,
  kResourceAllocation,
  kJaccard,
  kPopularity,
  kOrfp,
  kRanker,
  kCount,  // This is the number of scorers, and not a scorer.
};

// Says which code computes a scorer's answers.
enum class ScorerKind {
  kAutomatic,   // It stands for another scorer, which Answerer::Choose picks.
  kClosedForm,  // It is a formula over the graph, and needs no training.
  kOrfp,
  kRanker,
};

struct ScorerRow {
  constexpr ScorerRow(Scorer id, std::string_view its_name, v1::Scorer its_api_value,
                      ScorerKind its_kind)
      : scorer(id), name(its_name), api_value(its_api_value), kind(its_kind) {}
  constexpr ScorerRow(Scorer id, std::string_view its_name, v1::Scorer its_api_value,
                      Formula its_formula)
      : ScorerRow(id, its_name, its_api_value, ScorerKind::kClosedForm) {
    formula = its_formula;
  }

  // Whether the scorer computes its scores from a trained model.
  constexpr bool needs_model() const {
    switch (kind) {
      case ScorerKind::kAutomatic:
      case ScorerKind::kClosedForm:
        break;
      case ScorerKind::kOrfp:
      case ScorerKind::kRanker:
        return true;
    }
    return false;
  }
  // Whether its estimates have a calibrated `probability`.
  constexpr bool gives_probability() const { return kind == ScorerKind::kRanker; }
  // Whether its estimates have a `model_probability` of their own.
  constexpr bool gives_model_probability() const {
    return kind == ScorerKind::kOrfp || (formula && formula->is_probability_index);
  }

  Scorer scorer;
  std::string_view name;  // Users type this name, so it never changes.
  v1::Scorer api_value;
  ScorerKind kind;
  std::optional<Formula> formula;  // Exactly the closed forms have one.
};

// In a normalisation, m is the sum of the middle nodes' weights, a is the source's out-degree, and
// b is the target's in-degree. Where closed forms validate equally well, the earliest is served.
inline constexpr auto kScorers = std::to_array<ScorerRow>({
    {Scorer::kAuto, "auto", v1::SCORER_AUTO, ScorerKind::kAutomatic},
    {Scorer::kPi, "pi", v1::SCORER_PI,
     Formula{.method = Formula::Method::kPi, .is_probability_index = true}},
    {Scorer::kPiAll, "pi-all", v1::SCORER_PI_ALL,
     Formula{.method = Formula::Method::kPiAll,
             .is_probability_index = true,
             .rewards_following = true}},
    {Scorer::kCommonNeighbors, "common-neighbors", v1::SCORER_COMMON_NEIGHBORS, Formula{}},
    {Scorer::kSalton, "salton", v1::SCORER_SALTON,
     Formula{.normalise = [](double m, double a, double b) { return m / std::sqrt(a * b); }}},
    {Scorer::kSorensen, "sorensen", v1::SCORER_SORENSEN,
     Formula{.normalise = [](double m, double a, double b) { return 2 * m / (a + b); }}},
    {Scorer::kHubPromoted, "hub-promoted", v1::SCORER_HUB_PROMOTED,
     Formula{.normalise = [](double m, double a, double b) { return m / std::min(a, b); }}},
    {Scorer::kHubDepressed, "hub-depressed", v1::SCORER_HUB_DEPRESSED,
     Formula{.normalise = [](double m, double a, double b) { return m / std::max(a, b); }}},
    {Scorer::kLeichtHolmeNewman, "leicht-holme-newman", v1::SCORER_LEICHT_HOLME_NEWMAN,
     Formula{.normalise = [](double m, double a, double b) { return m / (a * b); }}},
    {Scorer::kAdamicAdar, "adamic-adar", v1::SCORER_ADAMIC_ADAR,
     Formula{.middle_weight = AdamicAdarWeight}},
    {Scorer::kResourceAllocation, "resource-allocation", v1::SCORER_RESOURCE_ALLOCATION,
     Formula{.middle_weight = [](uint32_t out_degree) { return 1.0 / std::max(out_degree, 1U); }}},
    {Scorer::kJaccard, "jaccard", v1::SCORER_JACCARD,
     Formula{.normalise = [](double m, double a, double b) { return m / (a + b - m); }}},
    {Scorer::kPopularity, "popularity", v1::SCORER_POPULARITY,
     Formula{.method = Formula::Method::kInDegree}},
    {Scorer::kOrfp, "orfp", v1::SCORER_ORFP, ScorerKind::kOrfp},
    {Scorer::kRanker, "ranker", v1::SCORER_RANKER, ScorerKind::kRanker},
});

constexpr const ScorerRow& RowOf(Scorer scorer) { return kScorers[static_cast<size_t>(scorer)]; }
constexpr std::string_view NameOf(Scorer scorer) { return RowOf(scorer).name; }

// Returns null for SCORER_UNSPECIFIED and for a value that this version of the API lacks.
constexpr const ScorerRow* FindScorer(v1::Scorer api_value) {
  const auto* row = std::ranges::find(kScorers, api_value, &ScorerRow::api_value);
  return row == kScorers.end() ? nullptr : row;
}

// Returns the scorer that a request asks for, which is kAuto if it names none. Returns nothing for
// an unknown value.
constexpr std::optional<Scorer> RequestedScorer(v1::Scorer api_value) {
  if (api_value == v1::SCORER_UNSPECIFIED) return Scorer::kAuto;
  const ScorerRow* row = FindScorer(api_value);
  return row == nullptr ? std::nullopt : std::optional(row->scorer);
}

// The scorers of the kind kClosedForm, in the order of the table.
inline constexpr auto kClosedForms = [] {
  std::array<Scorer, std::ranges::count(kScorers, ScorerKind::kClosedForm, &ScorerRow::kind)> all{};
  size_t count = 0;
  for (const ScorerRow& row : kScorers) {
    if (row.kind == ScorerKind::kClosedForm) all[count++] = row.scorer;
  }
  return all;
}();

static_assert(kScorers.size() == static_cast<size_t>(Scorer::kCount),
              "each value of Scorer needs one row");
static_assert(kScorers.size() == v1::Scorer_ARRAYSIZE - 1,
              "each value of the API's Scorer, except SCORER_UNSPECIFIED, needs one row");
static_assert(std::ranges::all_of(kScorers,
                                  [](const ScorerRow& row) { return &RowOf(row.scorer) == &row; }),
              "the rows must be in the order of Scorer");
static_assert(std::ranges::all_of(kScorers,
                                  [](const ScorerRow& row) {
                                    return std::ranges::count(kScorers, row.name,
                                                              &ScorerRow::name) == 1 &&
                                           std::ranges::count(kScorers, row.api_value,
                                                              &ScorerRow::api_value) == 1 &&
                                           row.api_value != v1::SCORER_UNSPECIFIED;
                                  }),
              "each row needs a name and an API value of its own");
static_assert(std::ranges::all_of(kScorers,
                                  [](const ScorerRow& row) {
                                    return row.formula.has_value() ==
                                           (row.kind == ScorerKind::kClosedForm);
                                  }),
              "a closed form needs a formula");

}  // namespace linkrec

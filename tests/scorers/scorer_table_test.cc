#include "core/scorers/scorer_table.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/recommend/closed_form_lists.h"
#include "core/scorers/formulas/probability_index.h"
#include "gtest/gtest.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

// The client derives the names that users type from the API's, so the two must agree.
TEST(ScorerTable, EveryScorerOfTheApiHasARowOfTheSameName) {
  for (int number = 1; number <= v1::Scorer_MAX; ++number) {
    v1::Scorer value{};
    ASSERT_TRUE(v1::Scorer_Parse(v1::Scorer_Name(number), &value));
    const ScorerRow* row = FindScorer(value);
    ASSERT_NE(row, nullptr) << number;
    const std::string name(row->name);
    EXPECT_EQ("SCORER_" + absl::StrReplaceAll(absl::AsciiStrToUpper(name), {{"-", "_"}}),
              v1::Scorer_Name(value));
    EXPECT_EQ(RequestedScorer(value), row->scorer);
  }
}

TEST(ScorerTable, FindsNothingForAnUnknownScorer) {
  EXPECT_EQ(FindScorer(v1::SCORER_UNSPECIFIED), nullptr);
  EXPECT_EQ(RequestedScorer(v1::SCORER_UNSPECIFIED), Scorer::kAuto);
  EXPECT_EQ(RequestedScorer(static_cast<v1::Scorer>(v1::Scorer_MAX + 1)), std::nullopt);
}

TEST(ScorerTable, SaysWhichClosedFormsGiveAModelProbability) {
  const Graph graph = GraphOf({{"a", "b"}, {"b", "c"}});
  for (const Scorer scorer : kClosedForms) {
    const Estimate estimate = ClosedFormEstimate(graph, scorer, graph.Find("a"), graph.Find("c"));
    EXPECT_EQ(estimate.model_probability.has_value(), RowOf(scorer).gives_model_probability())
        << NameOf(scorer);
  }
}

TEST(PiAll, TheMutualGainIsTheDifferenceOfTwoPathTerms) {
  for (const double first : {1.0, 50.0}) {
    for (const double middle : {2.0, 800.0}) {
      for (const double target : {8.0, 200.0}) {
        const auto term = [&](bool mutual) {
          return PiAllPathTerm(first, Resistance(mutual, true, middle, target), target);
        };
        const auto [factor, offset] = PiAllMutualGain(first, middle);
        EXPECT_NEAR(factor * target / (offset + target), term(true) - term(false), 1e-9);
      }
    }
  }
}

}  // namespace
}  // namespace linkrec

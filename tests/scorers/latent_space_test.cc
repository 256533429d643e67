// pi and pi-all against the model that they come from.

#include <Eigen/LU>
#include <cmath>

#include "core/recommend/closed_form_lists.h"
#include "gtest/gtest.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

// The links, written as "ik jk", plus enough further followers to reach the in-degrees. The
// probabilities depend only on the ratios of the popularities, which are those of the in-degrees.
Graph WithInDegrees(const std::string& links, const std::map<char, int>& in_degrees) {
  std::vector<NamedEdit> edits;
  for (size_t i = 0; i < links.size(); i += 3) edits.push_back({{links[i]}, {links[i + 1]}});
  for (const auto& [node, in_degree] : in_degrees) {
    const std::string name{node};
    for (int i = std::ranges::count(edits, name, &NamedEdit::target); i < in_degree; ++i) {
      edits.push_back({name + "-fan-" + std::to_string(i), name});
    }
  }
  return GraphOf(edits);
}

double Probability(const Graph& graph, Scorer scorer) {
  return ClosedFormEstimate(graph, scorer, graph.Find("j"), graph.Find("i"))
      .model_probability.value();
}

TEST(LatentSpace, ReciprocityAndTheNineTransitivityTypes) {
  const std::map<char, int> in_degrees = {{'i', 3}, {'j', 5}, {'k', 7}};
  const std::map<std::string, double> worked = {{"ij", 0.514496},       {"ik jk", 0.290021},
                                                {"ik kj", 0.329293},    {"jk ki", 0.366508},
                                                {"ki kj", 0.457496},    {"ik ki jk", 0.370389},
                                                {"ik ki kj", 0.465111}, {"jk kj ik", 0.347445},
                                                {"jk kj ki", 0.510354}, {"jk kj ik ki", 0.520991}};
  for (const auto& [links, expected] : worked) {
    EXPECT_NEAR(Probability(WithInDegrees(links, in_degrees), Scorer::kPiAll), expected, 1e-6)
        << links;
  }
  EXPECT_NEAR(Probability(WithInDegrees("jk ki", in_degrees), Scorer::kPi), 0.366508, 1e-6);
}

TEST(LatentSpace, WithoutEvidenceTheProbabilityIsTheMarginal) {
  const Graph graph = WithInDegrees("", {{'i', 3}, {'j', 5}});  // 10 nodes, so γ² = 18/100
  EXPECT_NEAR(Probability(graph, Scorer::kPi), std::sqrt(0.18 / 2.18), 1e-12);
  EXPECT_NEAR(ClosedFormEstimate(graph, Scorer::kPiAll, kNoNode, kNoNode).model_probability.value(),
              std::sqrt(0.02 / 2.02), 1e-12);
  EXPECT_EQ(ClosedFormEstimate(graph, Scorer::kJaccard, 0, 1).model_probability, std::nullopt);
}

// det(I + Σ (n/σ_b)² (eₐ−e_b)(eₐ−e_b)ᵀ) over the links a → b among the nodes 'i' and up.
long double Determinant(const std::string& links, const std::map<char, int>& in_degrees) {
  using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;
  constexpr long double kNodes = 1e5;
  Matrix sigma = Matrix::Identity(in_degrees.size(), in_degrees.size());
  for (size_t at = 0; at < links.size(); at += 3) {
    const int a = links[at] - 'i';
    const int b = links[at + 1] - 'i';
    const long double weight = kNodes * kNodes / (2 * std::pow(in_degrees.at(links[at + 1]), 2));
    sigma(a, a) += weight;
    sigma(b, b) += weight;
    sigma(a, b) -= weight;
    sigma(b, a) -= weight;
  }
  return sigma.partialPivLu().determinant();
}

TEST(LatentSpace, PiAllIsTheRatioOfGaussianDeterminants) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    std::map<char, int> in_degrees = {{'i', 7 + random() % 30}, {'j', 7 + random() % 30}};
    std::string links = random() % 2 == 0 ? "ij " : "";
    for (const char middle : std::string("klmno", 1 + round % 5)) {
      in_degrees[middle] = 2 + random() % 40;
      for (const char end : {'i', 'j'}) {
        const int directions = 1 + random() % 3;
        if (directions != 1) links += {end, middle, ' '};
        if (directions != 2) links += {middle, end, ' '};
      }
    }
    const double exact =
        std::sqrt(Determinant(links, in_degrees) / Determinant(links + "ji", in_degrees));
    EXPECT_NEAR(Probability(WithInDegrees(links, in_degrees), Scorer::kPiAll), exact, 1e-6)
        << links;
  }
}

}  // namespace
}  // namespace linkrec

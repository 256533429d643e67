// This is a logistic regression on the curve's terms and the source's features, fitted by Newton's
// method. A slope that would fall too low is held at the least one.

#include "core/training/ranker/calibration_fit.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <vector>

namespace linkrec {
namespace {

constexpr int kCurveSize = Calibration::Curve::SizeAtCompileTime;
constexpr int kMostRounds = 30;
constexpr double kLeastSlope = 0.2;
// These are the precisions of the priors, whose means are the calibration that changes nothing.
constexpr double kLevelPrecision = 0.01;
constexpr double kPrecision = 10;
// The users who are active change from one tenth to the next, so the shift is held back in
// proportion to the evidence.
constexpr double kShiftPrecisionPerLink = 0.05;
constexpr double kHeldPrecision = 1e9;
// No step changes a parameter by more than this.
constexpr double kLongestStep = 1;

struct User {
  std::span<const Label> labels;
  // This has the curve's terms, with a column for each label.
  Eigen::Matrix<float, kCurveSize, Eigen::Dynamic> terms;
  Eigen::VectorXd source;
};

std::vector<User> Prepared(const Network& network, std::span<const UserExamples> examples,
                           const std::vector<int>& source_rows) {
  std::vector<User> users;
  Network::Pass pass;
  for (const UserExamples& of_user : examples) {
    if (of_user.labels.empty()) continue;
    network.Forward(of_user.features.Unpacked(), pass);
    User& user = users.emplace_back(User{.labels = of_user.labels});
    user.source = pass.input(source_rows, 0).cast<double>();
    user.terms.resize(kCurveSize, pass.log_odds.size());
    for (Eigen::Index i = 0; i < pass.log_odds.size(); ++i)
      user.terms.col(i) = Calibration::Terms(pass.log_odds[i]);
  }
  return users;
}

// Adds the gradient of the user's log-likelihood, and the negative of its second derivatives.
void AddDerivatives(const User& user, const Eigen::VectorXd& parameters, Eigen::VectorXd& gradient,
                    Eigen::MatrixXd& curvature) {
  using Terms = Eigen::Vector<double, kCurveSize>;
  const Eigen::Index sources = user.source.size();
  const double shift = parameters.tail(sources).dot(user.source);
  Terms by_curve = Terms::Zero();
  Eigen::Matrix<double, kCurveSize, kCurveSize> squares = decltype(squares)::Zero();
  for (size_t i = 0; i < user.labels.size(); ++i) {
    const Label& label = user.labels[i];
    const Terms terms = user.terms.col(i).cast<double>();
    const double chance =
        1 / (1 + std::exp(-(parameters.head<kCurveSize>().dot(terms) + shift + label.offset)));
    by_curve += label.weight * ((label.link ? 1 : 0) - chance) * terms;
    squares += label.weight * chance * (1 - chance) * terms * terms.transpose();
  }
  // The first term is always 1, so its entries are also the sums that the shift needs.
  gradient.head<kCurveSize>() += by_curve;
  gradient.tail(sources) += by_curve[0] * user.source;
  curvature.topLeftCorner<kCurveSize, kCurveSize>() += squares;
  curvature.bottomLeftCorner(sources, kCurveSize) += user.source * squares.row(0);
  curvature.bottomRightCorner(sources, sources) +=
      squares(0, 0) * user.source * user.source.transpose();
}

}  // namespace

Calibration FitCalibration(const Network& network, std::span<const UserExamples> users) {
  const std::vector<int> source_rows = SourceFeatureRows(/*timed=*/true);
  const std::vector<User> prepared = Prepared(network, users, source_rows);
  const Eigen::Index size = kCurveSize + source_rows.size();
  double links = 0;
  for (const User& user : prepared) {
    for (const Label& label : user.labels) links += label.link ? label.weight : 0;
  }
  Eigen::VectorXd prior = Eigen::VectorXd::Zero(size);
  prior.head<kCurveSize>() = Calibration::Identity().cast<double>();
  Eigen::VectorXd precision = Eigen::VectorXd::Constant(size, kPrecision);
  precision[0] = kLevelPrecision;
  precision.tail(source_rows.size()).setConstant(kPrecision + kShiftPrecisionPerLink * links);

  Eigen::VectorXd parameters = prior;
  for (int round = 0; round < kMostRounds; ++round) {
    Eigen::VectorXd gradient = precision.cwiseProduct(prior - parameters);
    Eigen::MatrixXd curvature = precision.asDiagonal();
    for (const User& user : prepared) AddDerivatives(user, parameters, gradient, curvature);
    const Eigen::VectorXd step = curvature.ldlt().solve(gradient);
    const double length = step.cwiseAbs().maxCoeff();
    parameters += step * (kLongestStep / std::max(length, kLongestStep));
    if (length > 1e-3) continue;
    Eigen::Index flattest = 0;
    if (parameters.segment<kCurveSize - 1>(1).minCoeff(&flattest) > 0.99 * kLeastSlope) break;
    parameters[flattest + 1] = prior[flattest + 1] = kLeastSlope;
    precision[flattest + 1] = kHeldPrecision;
  }

  Calibration calibration{.curve = parameters.head<kCurveSize>().cast<float>(),
                          .shift = Eigen::VectorXf::Zero(network.input_count())};
  calibration.curve.tail<kCurveSize - 1>() =
      calibration.curve.tail<kCurveSize - 1>().cwiseMax(kLeastSlope);
  calibration.shift(source_rows) = parameters.tail(source_rows.size()).cast<float>();
  return calibration;
}

}  // namespace linkrec

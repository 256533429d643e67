#include "core/evaluation/auc.h"

#include <algorithm>
#include <iterator>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace linkrec {
namespace {

constexpr size_t kMostLinks = 20'000;
constexpr size_t kFewestNonLinks = 2000;

}  // namespace

double Auc(const std::vector<double>& links, std::vector<double> non_links) {
  std::ranges::sort(non_links);
  double wins = 0;
  for (const double score : links) {
    const auto tied = std::ranges::equal_range(non_links, score);
    wins += (tied.begin() - non_links.begin()) + tied.size() / 2.0;
  }
  return wins / links.size() / non_links.size();
}

AucTest::AucTest(const Graph& whole, const std::vector<NodePair>& hidden, uint64_t seed) {
  Random random{seed, hidden.size()};
  std::ranges::sample(hidden, std::back_inserter(links_), kMostLinks, random);
  // An undirected link is listed with its lower number first, and a non-link in any order. The
  // order is made random so that a scorer cannot tell them apart by it.
  for (NodePair& link : links_) {
    if (whole.undirected() && random() % 2 == 0) std::swap(link.source, link.target);
  }
  non_links_ = SampleNonLinks(whole, std::max(links_.size(), kFewestNonLinks), random);
}

absl::StatusOr<double> AucTest::Run(absl::FunctionRef<double(NodeId, NodeId)> score, int threads,
                                    const Progress& progress) const {
  const auto scores_of = [&](const std::vector<NodePair>& pairs, const Progress& half) {
    std::vector<double> scores(pairs.size());
    Chunks(pairs.size()).InParallel(threads, [&](size_t, size_t begin, size_t count) {
      if (!half.Report(1.0 * begin / pairs.size()).ok()) return;
      for (size_t i = begin; i < begin + count; ++i) {
        scores[i] = score(pairs[i].source, pairs[i].target);
      }
    });
    return scores;
  };
  const std::vector<double> links = scores_of(links_, progress.Step(0, 2));
  const double auc = Auc(links, scores_of(non_links_, progress.Step(1, 2)));
  LINKREC_RETURN_IF_ERROR(progress.Report(1));
  return auc;
}

}  // namespace linkrec

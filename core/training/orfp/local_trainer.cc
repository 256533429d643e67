#include "core/training/orfp/local_trainer.h"

#include <algorithm>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/training/orfp/local_block.h"

namespace linkrec::orfp {
namespace {

// These two are small on purpose: a block sees so little that a full M-step makes the positions
// worse.
constexpr double kL1 = 0.001;
constexpr int kIterations = 1;
// Lines are worked on in waves of this many, which bounds the copies that wait to be averaged.
constexpr size_t kWave = 1024;

// One row or column of the adjacency matrix.
struct Line {
  NodeId node;
  bool column;
};

// The 0-links of one sweep, by the line that they lie in.
class ZeroLinksByLine {
 public:
  ZeroLinksByLine(const Graph& graph, const ZeroLinks& zero_links, Random random)
      : nodes_(graph.node_count()), lines_(graph.undirected() ? nodes_ : 2 * nodes_) {
    const Chunks chunks(nodes_);
    std::vector<Example> drawn;
    for (size_t chunk = 0; chunk < chunks.count(); ++chunk) {
      drawn.clear();
      zero_links.Draw(chunks.Begin(chunk), chunks.Size(chunk), 1, random, drawn);
      for (const Example& example : drawn) {
        lines_[example.source].push_back(example);
        lines_[graph.undirected() ? example.target : nodes_ + example.target].push_back(example);
      }
    }
  }

  size_t line_count() const { return lines_.size(); }
  Line LineAt(size_t index) const { return {static_cast<NodeId>(index % nodes_), index >= nodes_}; }
  std::vector<Example> Take(size_t index) { return std::move(lines_[index]); }

 private:
  size_t nodes_;
  std::vector<std::vector<Example>> lines_;
};

// Cuts a line into blocks, and runs EM on each.
std::vector<LocalBlock> TrainLine(const Graph& graph, const Settings& settings, Line line,
                                  const std::vector<Example>& zeros,
                                  const Eigen::MatrixXf& positions, Random random) {
  std::vector<Example> links;
  (line.column ? graph.In(line.node) : graph.Out(line.node)).ForEach([&](NodeId other) {
    links.push_back({line.column ? other : line.node, line.column ? line.node : other, 1, true});
  });
  std::ranges::shuffle(links, random);

  std::vector<LocalBlock> blocks;
  const size_t size = settings.block_size;
  size_t next_zero = 0;
  for (size_t first = 0; first < links.size(); first += size) {
    std::vector<Example> examples(links.begin() + first,
                                  links.begin() + std::min(first + size, links.size()));
    // A hub has fewer 0-links than links, so its blocks take them in turn.
    for (size_t i = std::min(size, zeros.size()); i > 0; --i) {
      examples.push_back(zeros[next_zero++ % zeros.size()]);
    }
    LocalBlock& block =
        blocks.emplace_back(examples, positions, settings.gamma, graph.undirected());
    block.Expect();
    block.Maximise(kL1, kIterations);
  }
  return blocks;
}

}  // namespace

absl::Status TrainLocal(const Graph& graph, const Settings& settings, const ZeroLinks& zero_links,
                        Eigen::MatrixXf& positions, const Progress& progress) {
  for (uint64_t sweep = 0; sweep < static_cast<uint64_t>(settings.sweeps); ++sweep) {
    ZeroLinksByLine zeros(graph, zero_links, {settings.seed, sweep});
    // The old position counts as one copy, which also keeps a node that is in no block.
    Eigen::MatrixXf sums = positions;
    Eigen::VectorXf copies = Eigen::VectorXf::Ones(positions.cols());
    for (size_t first = 0; first < zeros.line_count(); first += kWave) {
      LINKREC_RETURN_IF_ERROR(
          progress.Step(sweep, settings.sweeps).Report(1.0 * first / zeros.line_count()));
      std::vector<std::vector<LocalBlock>> wave(std::min(kWave, zeros.line_count() - first));
      ParallelFor(settings.threads, wave.size(), [&](size_t i) {
        wave[i] = TrainLine(graph, settings, zeros.LineAt(first + i), zeros.Take(first + i),
                            positions, {settings.seed, sweep, first + i});
      });
      for (const auto& blocks : wave) {
        for (const LocalBlock& block : blocks) {
          sums(Eigen::all, block.nodes()) += block.positions().cast<float>();
          copies(block.nodes()).array() += 1;
        }
      }
    }
    positions = sums * copies.cwiseInverse().asDiagonal();
  }
  return absl::OkStatus();
}

}  // namespace linkrec::orfp

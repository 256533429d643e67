#include "tests/bench/peers/graphblas_peer.h"

#include <algorithm>
#include <complex>
#include <numeric>
#include <stdexcept>

extern "C" {
#include <GraphBLAS.h>
}

#include "core/scorers/formulas/probability_index.h"
#include "tests/bench/bench_support.h"

namespace linkrec {
namespace {

void Check(GrB_Info info) {
  if (info != GrB_SUCCESS)
    throw std::runtime_error(fmt::format("GraphBLAS failed with {}", int{info}));
}

class Matrix {
 public:
  Matrix(GrB_Index rows, GrB_Index columns) {
    Check(GrB_Matrix_new(&matrix_, GrB_FP64, rows, columns));
  }
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;
  ~Matrix() { GrB_Matrix_free(&matrix_); }

  GrB_Matrix get() const { return matrix_; }

  void Add(GrB_Index row, GrB_Index column, double value = 1) {
    Check(GrB_Matrix_setElement_FP64(matrix_, value, row, column));
  }
  void Finish() { Check(GrB_Matrix_wait(matrix_, GrB_MATERIALIZE)); }

 private:
  GrB_Matrix matrix_ = nullptr;
};

// Takes the rows as they are, without having them sorted.
void AppendTopTens(const Matrix& sums, size_t rows, std::vector<std::vector<double>>& lists) {
  GrB_Index* starts = nullptr;
  GrB_Index* columns = nullptr;
  void* values = nullptr;
  std::array<GrB_Index, 3> sizes{};
  bool jumbled = false;
  Check(GxB_Matrix_unpack_CSR(sums.get(), &starts, &columns, &values, sizes.data(), &sizes[1],
                              &sizes[2], nullptr, &jumbled, nullptr));
  for (size_t row = 0; row < rows; ++row) {
    const std::span all(static_cast<const double*>(values) + starts[row],
                        starts[row + 1] - starts[row]);
    std::vector<double>& top = lists.emplace_back(std::min<size_t>(all.size(), 10));
    std::partial_sort_copy(all.begin(), all.end(), top.begin(), top.end(), std::greater());
  }
  for (void* memory : std::initializer_list<void*>{starts, columns, values}) std::free(memory);
}

}  // namespace

PeerLists GraphBlasLists(const Graph& graph, Scorer scorer, std::span<const NodeId> users,
                         size_t batch_size, bool sorted) {
  static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
  Check(started);
  Check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, 1));

  const size_t nodes = graph.node_count();
  Matrix weights(nodes, nodes);
  for (NodeId middle = 0; middle < nodes; ++middle) {
    graph.Out(middle).ForEach([&](NodeId target) {
      weights.Add(middle, target,
                  scorer == Scorer::kPi
                      ? PiTerm(Variance(graph.InDegree(middle)), Variance(graph.InDegree(target)))
                      : RowOf(scorer).formula->WeightOf(graph, middle));
    });
  }
  weights.Finish();

  PeerLists result;
  for (size_t first = 0; first < users.size(); first += batch_size) {
    const size_t count = std::min(batch_size, users.size() - first);
    Matrix followed(count, nodes);
    Matrix mask(count, nodes);
    for (size_t row = 0; row < count; ++row) {
      mask.Add(row, users[first + row]);
      graph.Out(users[first + row]).ForEach([&](NodeId node) {
        followed.Add(row, node);
        mask.Add(row, node);
      });
    }
    followed.Finish();
    mask.Finish();
    result.seconds += Seconds([&] {
      Matrix sums(count, nodes);
      Check(GrB_mxm(sums.get(), mask.get(), nullptr, GxB_PLUS_SECOND_FP64, followed.get(),
                    weights.get(), GrB_DESC_SC));
      if (sorted) sums.Finish();
      AppendTopTens(sums, count, result.strengths);
    });
  }
  return result;
}

}  // namespace linkrec

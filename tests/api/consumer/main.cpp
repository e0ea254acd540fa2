#include <vector>
#include <weft/weft.hpp>

int main() {
  const std::vector<double> a{1, 2, 3, 4, 5, 6};
  std::vector<double> c(4);
  const auto wide = weft::row_major(a.data(), 2, 3);
  weft::gemm(1.0, wide, wide.transposed(), 0.0, weft::row_major(c.data(), 2, 2));
  const std::vector<int> starts{0, 1, 3}, columns{2, 0, 1};
  std::vector<double> x(3), y(2);
  weft::gemv(1.0, wide.transposed(), {c.data(), 2}, 0.0, x);
  weft::spmv(1.0, weft::SparseMatrix(weft::csr(2, 3, starts.data(), columns.data(), a.data())), x, 0.0, y);
  return c == std::vector<double>{14, 32, 32, 77} && y == std::vector<double>{234, 848} ? 0 : 1;
}

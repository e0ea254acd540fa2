#include <vector>
#include <weft/weft.hpp>

int main() {
  const std::vector<double> a{1, 2, 3, 4, 5, 6};
  std::vector<double> c(4);
  const auto wide = weft::row_major(a.data(), 2, 3);
  weft::gemm(1.0, wide, wide.transposed(), 0.0, weft::row_major(c.data(), 2, 2));
  return c == std::vector<double>{14, 32, 32, 77} ? 0 : 1;
}

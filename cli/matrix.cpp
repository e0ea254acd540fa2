#include "cli/matrix.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "cli/random.hpp"

namespace weft::cli {
namespace {

/// Calls `visit(number, position)` for each real number held, counting down the whole matrix's columns.
template <class Visit>
void for_each_real(const Matrix& matrix, Visit&& visit_real) {
  visit(matrix.dtype(), [&]<class T>(T) {
    matrix.share<T>().for_each([&, height = matrix.rows()](Index row, Index col, T& entry) {
      for (int part = 0; part < parts_of<T>; ++part)
        visit_real(reinterpret_cast<Real<T>*>(&entry)[part], (row + col * height) * parts_of<T> + part);
    });
  });
}

}  // namespace

void Matrix::fill_random(std::uint64_t seed, std::uint64_t stream) {
  for_each_real(*this, [key = random_bits(seed, stream)]<class R>(R& number, Index position) {
    number = random_unit<R>(key, position);
  });
}

std::string Matrix::checksum(const Job& job) const {
  std::uint64_t sum = 0;
  for_each_real(*this, [&](double value, Index position) {
    sum += random_bits(std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value), position);
  });
  return fmt::format("{:016x}", job.sum(sum) + random_bits(rows(), cols()));
}

}  // namespace weft::cli

#include "cli/matrix.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "cli/numbers.hpp"

namespace weft::cli {
namespace {

/// Calls `visit(number, position)` for each real number held, counting down the columns of one whole matrix
/// after another.
template <class Visit>
void for_each_real(const Matrix& matrix, Visit&& visit_real) {
  visit_any(matrix.dtype(), [&]<class T>(T) {
    for (Index problem = 0; problem < matrix.count().value_or(1); ++problem) {
      const Index first = problem * matrix.stride();
      matrix.share<T>(problem).for_each([&, height = matrix.rows()](Index row, Index col, T& entry) {
        for (int part = 0; part < parts_of<T>; ++part)
          visit_real(reinterpret_cast<Real<T>*>(&entry)[part],
                     (first + row + col * height) * parts_of<T> + part);
      });
    }
  });
}

std::uint64_t bits_of(double value) {
  return std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value);
}

std::uint64_t bits_of(f128 value) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(value);
  return __builtin_isnan(value) ? ~std::uint64_t{0} : random_bits(words[0], words[1]);
}

}  // namespace

void Matrix::fill_random(std::uint64_t seed, std::uint64_t stream) {
  for_each_real(*this, [key = random_bits(seed, stream)]<class R>(R& number, Index position) {
    number = random_real<R>(key, position);
  });
}

std::string Matrix::checksum(const Job& job) const {
  std::uint64_t sum = 0;
  for_each_real(*this, [&]<class R>(R value, Index position) {
    sum += random_bits(bits_of(static_cast<Wide<R>>(value)), position);
  });
  return fmt::format("{:016x}", job.sum(sum) + random_bits(rows(), cols()));
}

}  // namespace weft::cli

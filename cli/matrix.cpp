#include "cli/matrix.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "cli/random.hpp"

namespace weft::cli {

void Matrix::fill_random(std::uint64_t seed, std::uint64_t stream) {
  visit(dtype_, [&]<class T>(T) {
    auto* const reals = pages_.as<Real<T>>();
    const std::uint64_t key = random_bits(seed, stream);
    const Index count = elements() * parts_of<T>;
    for (Index i = 0; i < count; ++i) reals[i] = random_unit<Real<T>>(key, i);
  });
}

std::string Matrix::checksum() const {
  std::uint64_t sum = random_bits(rows_, cols_);
  visit(dtype_, [&]<class T>(T) {
    const auto* const reals = pages_.as<Real<T>>();
    const Index count = elements() * parts_of<T>;
    for (Index i = 0; i < count; ++i) {
      const double value = reals[i];
      sum += random_bits(std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value), i);
    }
  });
  return fmt::format("{:016x}", sum);
}

}  // namespace weft::cli

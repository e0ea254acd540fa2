#include "cli/verify.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <vector>

#include "cli/random.hpp"
#include "model/dtype.hpp"

namespace weft::cli {
namespace {

template <class T>
using Wide = std::conditional_t<is_complex<T>, c64, double>;

double size_of(double value) { return std::abs(value); }
double size_of(c64 value) { return std::abs(value.real()) + std::abs(value.imag()); }
double times(double x, double y) { return x * y; }
c64 times(c64 x, c64 y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}
std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(c64 value) { return fmt::format("{}{:+}i", value.real(), value.imag()); }

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

template <class T>
Wide<T> widened(T value, bool conjugated) {
  if constexpr (is_complex<T>) return conjugated ? std::conj(c64(value)) : c64(value);
  return value;
}

/// Sums, each with the sum of its terms' sizes.
template <class W>
struct Sums {
  explicit Sums(Index count)
      : value(static_cast<std::size_t>(count)), size(static_cast<std::size_t>(count)) {}

  void set(Index i, W entry) {
    value[i] = entry;
    size[i] = size_of(entry);
  }

  std::vector<W> value;
  std::vector<double> size;
};

#pragma omp declare reduction(+ : c64 : omp_out += omp_in) initializer(omp_priv = c64())

/// matrix·x. Columns whose x has size zero are left out, whatever they hold.
template <class T>
Sums<Wide<T>> apply(const View<const T>& matrix, const Sums<Wide<T>>& x) {
  using W = Wide<T>;
  Sums<W> y(matrix.rows);
  const bool conjugated = matrix.conjugated;
  if (matrix.row_stride == 1 && (matrix.rows > 1 || matrix.col_stride != 1)) {
    for (Index j = 0; j < matrix.cols; ++j) {
      if (x.size[j] == 0) continue;
      const T* column = matrix.at(0, j).get();
      const W factor = x.value[j];
      const double factor_size = x.size[j];
#pragma omp simd
      for (Index i = 0; i < matrix.rows; ++i) {
        const W entry = widened(column[i], conjugated);
        y.value[i] += times(entry, factor);
        y.size[i] += size_of(entry) * factor_size;
      }
    }
    return y;
  }
  for (Index i = 0; i < matrix.rows; ++i) {
    const T* row = matrix.at(i, 0).get();
    W value{};
    double size = 0;
#pragma omp simd reduction(+ : value, size)
    for (Index j = 0; j < matrix.cols; ++j) {
      const W stored = widened(row[j], conjugated);
      const W entry = x.size[j] == 0 ? W{} : stored;
      value += times(entry, x.value[j]);
      size += size_of(entry) * x.size[j];
    }
    y.value[i] = value;
    y.size[i] = size;
  }
  return y;
}

template <class T>
class Checker {
 public:
  Checker(const Product<T>& product, View<const T> c_before, Index depth)
      : product_(product), shape_(product.shape()), c_before_(c_before), depth_(depth) {
    product_.a.cols = product_.b.rows = shape_.k;
    column_sizes_ = mean_sizes(product_.b.transposed());
  }

  std::optional<std::string> find_fault() const {
    for (Index j = 0; j < shape_.n; ++j) {
      if (std::isfinite(column_sizes_[j])) continue;
      if (auto fault = find_finite({0, shape_.m}, {j, 1})) return fault;
    }
    std::vector<Suspect> finite;
    std::vector<Suspect> not_finite;
    screen(finite, not_finite);
    if (auto fault = clear_rows_of_non_finite_a(not_finite)) return fault;
    if (auto fault = recompute_worst(finite, 2)) return fault;
    return recompute_worst(not_finite, 16);
  }

 private:
  using W = Wide<T>;

  struct Suspect {
    double score;
    Index row;
  };

  /// The mean size of each row's entries, which is finite exactly when they all are.
  static std::vector<double> mean_sizes(const View<const T>& matrix) {
    Sums<W> weights(matrix.cols);
    for (Index j = 0; j < matrix.cols; ++j) weights.set(j, 0.25 / static_cast<double>(matrix.cols));
    Sums<W> means = apply(matrix, weights);
    for (Index i = 0; i < matrix.rows; ++i) {
      // A finite complex entry's size can overflow, but its weighted value cannot.
      if (is_finite(means.value[i]))
        means.size[i] = std::min(means.size[i], std::numeric_limits<double>::max());
    }
    return means.size;
  }

  /// Weighs B's columns equally, so that large ones hide nothing, and leaves out those with Inf or NaN.
  Sums<W> random_vector() const {
    Sums<W> x(shape_.n);
    for (Index j = 0; j < shape_.n; ++j) {
      if (!std::isfinite(column_sizes_[j])) continue;
      const auto draw = random_unit<double>(0, j);
      const double scale = column_sizes_[j] == 0 ? 1 : std::clamp(column_sizes_[j], 1e-100, 1e100);
      x.set(j, (draw + std::copysign(1.0, draw)) / scale);
    }
    return x;
  }

  void screen(std::vector<Suspect>& finite, std::vector<Suspect>& not_finite) const {
    const Sums<W> x = random_vector();
    const Sums<W> product = apply(product_.a, apply(product_.b, x));
    const Sums<W> before = product_.beta == T{0} ? Sums<W>(shape_.m) : apply(c_before_, x);
    const Sums<W> after = apply<T>(product_.c, x);
    for (Index i = 0; i < shape_.m; ++i) {
      const W expected = times(alpha(), product.value[i]) + times(beta(), before.value[i]);
      const double size = size_of(alpha()) * product.size[i] + size_of(beta()) * before.size[i];
      const double residual = size_of(after.value[i] - expected);
      if (std::isfinite(residual) && std::isfinite(size)) {
        finite.push_back({residual / (size + std::numeric_limits<Real<T>>::min()), i});
      } else {
        // The smaller the operands, the less likely it is that they overflowed.
        not_finite.push_back({std::isfinite(size) ? -size : -std::numeric_limits<double>::infinity(), i});
      }
    }
  }

  /// A row of A with Inf or NaN explains a row of C that has nothing else.
  std::optional<std::string> clear_rows_of_non_finite_a(std::vector<Suspect>& suspects) const {
    if (suspects.empty()) return {};
    const std::vector<double> row_sizes = mean_sizes(product_.a);
    for (const Suspect& suspect : suspects) {
      if (std::isfinite(row_sizes[suspect.row])) continue;
      if (auto fault = find_finite({suspect.row, 1}, {0, shape_.n})) return fault;
    }
    std::erase_if(suspects, [&](const Suspect& suspect) { return !std::isfinite(row_sizes[suspect.row]); });
    return {};
  }

  std::optional<std::string> find_finite(Range rows, Range cols) const {
    for (Index j = cols.begin; j < cols.end(); ++j) {
      for (Index i = rows.begin; i < rows.end(); ++i) {
        if (is_finite(product_.c(i, j))) return describe(i, j, "Inf or NaN");
      }
    }
    return {};
  }

  std::optional<std::string> recompute_worst(std::vector<Suspect>& suspects, std::size_t most) const {
    const auto end = suspects.begin() + static_cast<Index>(std::min(most, suspects.size()));
    std::partial_sort(suspects.begin(), end, suspects.end(),
                      [](const Suspect& left, const Suspect& right) { return left.score > right.score; });
    for (auto suspect = suspects.begin(); suspect != end; ++suspect) {
      if (auto fault = recompute(suspect->row)) return fault;
    }
    return {};
  }

  std::optional<std::string> recompute(Index i) const {
    Sums<W> a_row(shape_.k);
    for (Index p = 0; p < shape_.k; ++p) a_row.set(p, widened(product_.a(i, p), product_.a.conjugated));
    const Sums<W> sums = apply(product_.b.transposed(), a_row);
    for (Index j = 0; j < shape_.n; ++j) {
      if (!std::isfinite(column_sizes_[j])) continue;
      const W before = product_.beta == T{0} ? W{} : W(c_before_(i, j));
      if (!is_finite(before)) {
        if (auto fault = find_finite({i, 1}, {j, 1})) return fault;
        continue;
      }
      const W expected = times(alpha(), sums.value[j]) + times(beta(), before);
      const double size = size_of(alpha()) * sums.size[j] + size_of(beta()) * size_of(before);
      const bool may_overflow = !(std::max(size, sums.size[j]) < std::numeric_limits<Real<T>>::max() / 2);
      const W got = product_.c(i, j);
      if (may_overflow && !(is_finite(got) && is_finite(expected) && std::isfinite(size))) continue;
      if (!(size_of(got - expected) <= bound(size))) {
        return describe(i, j, fmt::format("{} within {:.3g}", text_of(expected), bound(size)));
      }
    }
    return {};
  }

  /// The classical bound on the product's error and on this check's own, with room for underflow.
  double bound(double size) const {
    using Limits = std::numeric_limits<Real<T>>;
    constexpr Index other_roundings = 8;  // alpha, beta, and the parts of a complex product
    const auto terms = static_cast<double>(shape_.k + other_roundings);
    const double relative = std::expm1(static_cast<double>(depth_ + other_roundings) * Limits::epsilon() / 2 +
                                       terms * std::numeric_limits<double>::epsilon() / 2);
    return parts_of<T> * (relative * size + 4 * terms * (1 + size_of(alpha())) * Limits::denorm_min());
  }

  std::string describe(Index i, Index j, std::string_view expected) const {
    return fmt::format("C[{}, {}] is {}, but should be {}", i, j, text_of(W(product_.c(i, j))), expected);
  }

  W alpha() const { return product_.alpha; }
  W beta() const { return product_.beta; }

  Product<T> product_;
  Shape shape_;
  View<const T> c_before_;
  Index depth_;
  std::vector<double> column_sizes_;  // of B
};

}  // namespace

template <class T>
std::optional<std::string> find_fault(const Product<T>& product, View<const T> c_before, Index depth) {
  if (product.c.rows == 0 || product.c.cols == 0) return {};
  return Checker<T>(product, c_before, depth).find_fault();
}

#define WEFT_INSTANTIATE(T) \
  template std::optional<std::string> find_fault(const Product<T>&, View<const T>, Index);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::cli

#include "cli/verify.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <vector>

#include "cli/numbers.hpp"

namespace weft::cli {
namespace {

constexpr Index longest_vector = Index{1} << 17;

double size_of(double value) { return std::abs(value); }
double size_of(c64 value) { return std::abs(value.real()) + std::abs(value.imag()); }
double size_of(f128 value) { return size_of(static_cast<double>(value)); }
template <class R>
R times(R x, R y) {
  return x * y;
}
c64 times(c64 x, c64 y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}
std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(f128 value) {
  const auto leading = static_cast<double>(value);
  return fmt::format("{}{:+}", leading, static_cast<double>(value - leading));
}
std::string text_of(c64 value) { return fmt::format("{}{:+}i", value.real(), value.imag()); }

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
Sums<Wide<T>> times_vector(const View<const T>& matrix, const Sums<Wide<T>>& x) {
  using W = Wide<T>;
  Sums<W> y(matrix.rows);
  if (matrix.rows == 0 || matrix.cols == 0) return y;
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

template <class W>
void sum_over(const Job& job, Sums<W>& sums) {
  job.sum(std::span(reinterpret_cast<double*>(sums.value.data()),
                    sums.value.size() * sizeof(W) / sizeof(double)));
  job.sum(sums.size);
}

/// Adds this process's part of matrix·x to y.
template <class T>
void add_share(const Share<const T>& matrix, const Sums<Wide<T>>& x, Sums<Wide<T>>& y) {
  Sums<Wide<T>> own(matrix.entries.cols);
  for (Index j = 0; j < matrix.entries.cols; ++j) {
    own.value[j] = x.value[matrix.cols[j]];
    own.size[j] = x.size[matrix.cols[j]];
  }
  const Sums<Wide<T>> part = times_vector(matrix.entries, own);
  for (Index i = 0; i < matrix.entries.rows; ++i) {
    y.value[matrix.rows[i]] += part.value[i];
    y.size[matrix.rows[i]] += part.size[i];
  }
}

/// Of one block of C. Every process takes the same path through it, and notes the faults in its own share.
template <class T>
class Checker {
 public:
  Checker(const Claim<T>& whole, Range rows, Range cols, Index depth, const Job& job)
      : shape_{rows.size, cols.size, whole.alpha == Sum{0} ? 0 : whole.a.cols.extent},
        claim_{whole.alpha, whole.a.block(rows, {0, shape_.k}), whole.b.block({0, shape_.k}, cols),
               whole.beta,  whole.c_before.block(rows, cols),   whole.c.block(rows, cols)},
        corner_{rows.begin, cols.begin},
        depth_(depth),
        job_(job),
        column_sizes_(mean_sizes(claim_.b.transposed())) {}

  std::string find_fault() {
    for (Index j = 0; j < shape_.n; ++j) {
      if (!std::isfinite(column_sizes_[j])) expect_nothing_finite({0, shape_.m}, {j, 1});
    }
    std::vector<Suspect> finite;
    std::vector<Suspect> not_finite;
    screen(finite, not_finite);
    clear_rows_of_non_finite_a(not_finite);
    recompute_worst(finite, 2);
    recompute_worst(not_finite, 16);
    return job_.first(fault_);
  }

 private:
  using W = Wide<T>;
  using Sum = Accumulator<T>;
  static constexpr Limits limits = limits_of<T>();

  struct Suspect {
    double score;
    Index row;
  };

  /// matrix·x, where `x_of(range)` gives a part of x.
  template <class Vector>
  Sums<W> multiplied(const Share<const T>& matrix, Vector&& x_of) const {
    Sums<W> y(matrix.rows.extent);
    for (Index begin = 0; begin < matrix.cols.extent; begin += longest_vector) {
      const Range part = trip_at(begin, longest_vector, matrix.cols.extent);
      add_share(matrix.block({0, matrix.rows.extent}, part), x_of(part), y);
    }
    sum_over(job_, y);
    return y;
  }

  /// The mean size of each row's entries, which is finite exactly when they all are.
  std::vector<double> mean_sizes(const Share<const T>& matrix) const {
    Sums<W> means = multiplied(matrix, [&](Range part) {
      Sums<W> weights(part.size);
      for (Index j = 0; j < part.size; ++j) weights.set(j, 0.25 / real(matrix.cols.extent));
      return weights;
    });
    for (Index i = 0; i < matrix.rows.extent; ++i) {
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
    const auto times_x = [&](const Share<const T>& matrix) {
      return multiplied(matrix, [&](Range /*all*/) -> const Sums<W>& { return x; });
    };
    const Sums<W> product = multiplied(claim_.a, [&](Range part) {
      return times_x(claim_.b.block(part, {0, shape_.n}));
    });
    const Sums<W> before = claim_.beta == Sum{0} ? Sums<W>(shape_.m) : times_x(claim_.c_before);
    const Sums<W> after = times_x(claim_.c);
    for (Index i = 0; i < shape_.m; ++i) {
      const W expected = times(alpha(), product.value[i]) + times(beta(), before.value[i]);
      const double size = size_of(alpha()) * product.size[i] + size_of(beta()) * before.size[i];
      const double residual = size_of(after.value[i] - expected);
      if (std::isfinite(residual) && std::isfinite(size)) {
        finite.push_back({residual / (size + limits.least / limits.epsilon), i});
      } else {
        // The smaller the operands, the less likely it is that they overflowed.
        not_finite.push_back({std::isfinite(size) ? -size : -std::numeric_limits<double>::infinity(), i});
      }
    }
  }

  /// A row of A with Inf or NaN explains a row of C that has nothing else.
  void clear_rows_of_non_finite_a(std::vector<Suspect>& suspects) {
    if (suspects.empty()) return;
    const std::vector<double> row_sizes = mean_sizes(claim_.a);
    for (const Suspect& suspect : suspects) {
      if (!std::isfinite(row_sizes[suspect.row])) expect_nothing_finite({suspect.row, 1}, {0, shape_.n});
    }
    std::erase_if(suspects, [&](const Suspect& suspect) { return !std::isfinite(row_sizes[suspect.row]); });
  }

  void expect_nothing_finite(Range rows, Range cols) {
    claim_.c.block(rows, cols).for_each([&](Index i, Index j, T entry) {
      if (is_finite(entry)) note(rows.begin + i, cols.begin + j, entry, "Inf or NaN");
    });
  }

  void recompute_worst(std::vector<Suspect>& suspects, std::size_t most) {
    const auto end = suspects.begin() + static_cast<Index>(std::min(most, suspects.size()));
    std::partial_sort(suspects.begin(), end, suspects.end(),
                      [](const Suspect& left, const Suspect& right) { return left.score > right.score; });
    for (auto suspect = suspects.begin(); suspect != end; ++suspect) recompute(suspect->row);
  }

  void recompute(Index i) {
    const Sums<W> sums = multiplied(claim_.b.transposed(), [&](Range part) {
      Sums<W> a_row(part.size);
      claim_.a.block({i, 1}, part).for_each([&](Index /*row*/, Index p, T entry) {
        a_row.set(p, widened(entry, claim_.a.entries.conjugated));
      });
      sum_over(job_, a_row);
      return a_row;
    });
    const Share<const T> row = claim_.c.block({i, 1}, {0, shape_.n});
    const View<const T> row_before = claim_.c_before.block({i, 1}, {0, shape_.n}).entries;
    for_each_entry(row.entries, [&](Index only, Index local) {
      const Index j = row.cols[local];
      if (!std::isfinite(column_sizes_[j])) return;
      const W before = claim_.beta == Sum{0} ? W{} : W(row_before(only, local));
      if (!is_finite(before)) return expect_nothing_finite({i, 1}, {j, 1});
      const W expected = times(alpha(), sums.value[j]) + times(beta(), before);
      const double size = size_of(alpha()) * sums.size[j] + size_of(beta()) * size_of(before);
      const bool may_overflow = !(std::max(size, sums.size[j]) < limits.most / 2);
      const W got = row.entries(only, local);
      if (may_overflow && !(is_finite(got) && is_finite(expected) && std::isfinite(size))) return;
      if (!(size_of(got - expected) <= bound(size, size_of(expected))))
        note(i, j, got, fmt::format("{} within {:.3g}", text_of(expected), bound(size, size_of(expected))));
    });
  }

  /// The classical bound on the product's error and on this check's own, with room for underflow.
  double bound(double size, double result) const {
    constexpr Limits sums = limits_of<Sum>();
    constexpr Index other_roundings = 8;  // alpha, beta, and the parts of a complex product
    const auto terms = static_cast<double>(shape_.k + other_roundings);
    const double relative =
        std::expm1(real(depth_ + other_roundings) * sums.epsilon / 2 + terms * limits_of<W>().epsilon / 2);
    const double of_sum = parts_of<T> * (relative * size + 4 * terms * (1 + size_of(alpha())) * sums.least);
    return is_half<T> ? of_sum + (result + of_sum) * limits.epsilon / 2 + limits.least / 2 : of_sum;
  }

  void note(Index i, Index j, W got, std::string_view expected) {
    if (fault_.empty())
      fault_ = fmt::format("C[{}, {}] is {}, but should be {}", corner_.first + i, corner_.second + j,
                           text_of(got), expected);
  }

  W alpha() const { return claim_.alpha; }
  W beta() const { return claim_.beta; }

  Shape shape_;
  Claim<T> claim_;
  std::pair<Index, Index> corner_;
  Index depth_;
  const Job& job_;
  std::vector<double> column_sizes_;  // of B
  std::string fault_;
};

}  // namespace

template <class T>
std::optional<std::string> find_fault(const Claim<T>& claim, Index depth, const Job& job) {
  const Index m = claim.c.rows.extent;
  const Index n = claim.c.cols.extent;
  for (Index j = 0; j < n; j += longest_vector) {
    for (Index i = 0; i < m; i += longest_vector) {
      std::string fault =
          Checker<T>(claim, trip_at(i, longest_vector, m), trip_at(j, longest_vector, n), depth, job)
              .find_fault();
      if (!fault.empty()) return fault;
    }
  }
  return {};
}

#define WEFT_INSTANTIATE(T) \
  template std::optional<std::string> find_fault(const Claim<T>&, Index, const Job&);
WEFT_FOR_EACH_STORED(WEFT_INSTANTIATE)

}  // namespace weft::cli

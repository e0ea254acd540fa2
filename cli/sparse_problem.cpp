#include "cli/sparse_problem.hpp"

#include <numeric>

#include "cli/npy.hpp"
#include "cli/numbers.hpp"
#include "cli/operand_options.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

std::unique_ptr<MatrixFile> open_vector(const std::string& path, Index length, std::string_view of_what) {
  if (path.empty()) return {};
  auto file = MatrixFile::open(path, {.vector = true});
  if (file->rows() * file->cols() != length || (file->rows() != 1 && file->cols() != 1))
    throw InputError("{}: it is {}x{}, but the matrix has {} {}; give a vector of that length", path,
                     file->rows(), file->cols(), length, of_what);
  return file;
}

/// The file may hold a row.
template <class T>
void read_vector(MatrixFile& file, const Matrix& column) {
  Matrix stored(dtype_of<T>, file.rows(), file.cols());
  stored.allocate();
  file.read_into(stored);
  std::copy_n(stored.share<T>().entries.origin.get(), column.rows(), column.share<T>().entries.origin.get());
}

}  // namespace

template <class T>
CsrMatrix<T> compress(const Market& market, const std::string& path) {
  const auto for_each = [&](auto visit) {
    market.for_each([&](Index row, Index col, c64 value) {
      if (!market.is_array || value != c64{}) visit(row, static_cast<std::int32_t>(col), value);
    });
  };
  std::vector<Index> ends(static_cast<std::size_t>(market.rows + 1));
  for_each([&](Index row, std::int32_t /*col*/, c64 /*value*/) { ++ends[row + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::pair<std::int32_t, c64>> by_row(static_cast<std::size_t>(ends.back()));
  for_each([&](Index row, std::int32_t col, c64 value) { by_row[ends[row]++] = {col, value}; });

  CsrMatrix<T> matrix;
  matrix.cols = market.cols;
  matrix.starts.reserve(ends.size());
  matrix.columns.reserve(by_row.size());
  matrix.values.reserve(by_row.size());
  auto at = by_row.begin();
  for (Index row = 0; row < market.rows; ++row) {
    const auto end = by_row.begin() + ends[row];
    const auto is_before = [](const auto& left, const auto& right) { return left.first < right.first; };
    if (!std::is_sorted(at, end, is_before)) std::stable_sort(at, end, is_before);
    while (at != end) {
      auto [col, sum] = *at++;
      for (; at != end && at->first == col; ++at) sum += at->second;
      matrix.columns.push_back(col);
      if (!is_finite(matrix.values.emplace_back(narrowed<T>(sum))) && is_finite(sum))
        throw InputError("{}: entry ({}, {}) is too large for {}; leave --dtype out", path, row + 1, col + 1,
                         dtype_of<T>.name);
    }
    matrix.starts.push_back(std::ssize(matrix.values));
  }
  return matrix;
}

SparseFiles::SparseFiles(const ProblemOptions& options)
    : market(read_market(options.a)),
      x(open_vector(options.b, market.cols, "columns")),
      y(open_vector(options.c, market.rows, "rows")) {
  std::vector files{std::pair(options.a, market.dtype())};
  for (const MatrixFile* file : {x.get(), y.get()}) {
    if (file != nullptr) files.emplace_back(file->path(), file->dtype());
  }
  dtype = common_dtype(files, options.dtype);
  if (std::ranges::count(dtypes, dtype) == 0)
    throw InputError("a sparse product has no {}; use --dtype f32, f64, c32 or c64", dtype.name);
  alpha = options.alpha.empty() ? 1 : parse_scalar(options.alpha, "--alpha", dtype);
  beta = options.beta.empty() ? (y ? 1 : 0) : parse_scalar(options.beta, "--beta", dtype);
  if (!y && beta != c64{}) throw InputError("--beta scales a y, but none is given; add --y FILE");
  if (x && !options.seed.empty())
    throw InputError("--seed draws a random x, and --x reads one; give one of them");
  const double bytes =
      real(market.rows) * real(16 + 2 * dtype.bytes()) + real(market.cols) * real(dtype.bytes());
  if (bytes > usable_memory_bytes() / 2) {
    throw InputError(
        "{}, line {}: the vectors of a {}x{} matrix need {}, which is over half of this machine's memory; "
        "mend the sizes",
        options.a, market.size_line, market.rows, market.cols, format_bytes(bytes));
  }
}

template <class T>
SparseProblem<T>::SparseProblem(const ProblemOptions& options, SparseFiles files)
    : options_(options),
      matrix_(compress<T>(files.market, options.a)),
      alpha_(narrowed<T>(files.alpha)),
      beta_(narrowed<T>(files.beta)),
      x_(dtype_of<T>, matrix_.cols, 1),
      y_before_(dtype_of<T>, matrix_.rows(), 1),
      y_(dtype_of<T>, matrix_.rows(), 1) {
  for (Matrix* vector : {&x_, &y_before_, &y_}) vector->allocate();
  std::fill_n(x_.share<T>().entries.origin.get(), x_.rows(), T{1});
  if (!options.seed.empty()) x_.fill_random(parse_seed(options.seed), 0);
  if (files.x) read_vector<T>(*files.x, x_);
  if (files.y) read_vector<T>(*files.y, y_before_);
  reset_y();
}

template <class T>
void SparseProblem<T>::reset_y() const {
  T* const y = y_.share<T>().entries.origin.get();
  // An entry that the product fails to write must not pass for a zero.
  beta_ == T{0} ? std::fill_n(y, y_.rows(), T(std::numeric_limits<Real<T>>::quiet_NaN()))
                : std::copy_n(y_before_.share<T>().entries.origin.get(), y_.rows(), y);
}

/// Each row is summed again in extended precision, and held to the classical bound.
template <class T>
std::optional<std::string> SparseProblem<T>::find_fault() const {
  using Exact = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;
  const auto size_of = [](const Exact& value) {
    return std::abs(std::real(value)) + std::abs(std::imag(value));
  };
  constexpr Limits limits = limits_of<T>();
  const Product<T> product = vectors();
  for (Index row = 0; row < matrix_.rows(); ++row) {
    const Index length = alpha_ == T{0} ? 0 : matrix_.starts[row + 1] - matrix_.starts[row];
    Exact sum{};
    long double terms = 0;
    for (Index at = matrix_.starts[row]; at < matrix_.starts[row] + length; ++at) {
      const Exact term = Exact(matrix_.values[at]) * Exact(product.b(matrix_.columns[at], 0));
      sum += term;
      terms += size_of(term);
    }
    const Exact kept = beta_ == T{0} ? Exact{} : Exact(beta_) * Exact(y_before_.share<T>().entries(row, 0));
    const long double size = size_of(Exact(alpha_)) * terms + size_of(kept);
    const T found = product.c(row, 0);
    const long double slack = 2 * parts_of<T> * real(length + 4) *
                              (limits.epsilon * size + limits.least * (1 + size_of(Exact(alpha_))));
    const bool may_overflow = std::max(size, terms) > limits.most / 2;
    const bool is_right = !std::isfinite(size)
                              ? !is_finite(found)
                              : size_of(Exact(found) - Exact(alpha_) * sum - kept) <= slack ||
                                    (may_overflow && !is_finite(found));
    if (!is_right) return fmt::format("entry {} of y is outside the error bound", row);
  }
  return {};
}

template <class T>
Outcome SparseProblem<T>::finish() const {
  Outcome outcome;
  outcome.checksum = y_.checksum(Job::alone());
  if (!options_.no_verify) {
    outcome.fault = find_fault().value_or("");
    outcome.verified = outcome.fault.empty();
  }
  if (!options_.out.empty() && outcome.verified.value_or(true))
    write_npy(options_.out, y_, Job::alone(), true);
  return outcome;
}

#define WEFT_INSTANTIATE(T)                                          \
  template CsrMatrix<T> compress(const Market&, const std::string&); \
  template class SparseProblem<T>;
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::cli

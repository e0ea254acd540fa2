// The product that the user asked for: its options, its operands and its check.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/matrix_file.hpp"
#include "distribution/distribution.hpp"
#include "gemm/batch/batch.hpp"
#include "gemm/vector/matvec.hpp"

namespace weft::cli {

/// As typed. An empty string was not given.
struct ProblemOptions {
  std::string shape, dtype, seed, a, b, c, out, trans, alpha, beta, batch, op;
  bool no_verify = false;
};

enum class Op { gemm, gemv, symv, hemv };
inline constexpr std::array<std::string_view, 4> op_names{"gemm", "gemv", "symv", "hemv"};

/// What is known of a finished product.
struct Outcome {
  std::optional<bool> verified;
  std::string fault;  ///< why the check failed
  std::string checksum;
};

class Problem {
 public:
  /// Checks the options and the files' headers. Throws InputError.
  explicit Problem(const ProblemOptions& options, const Job& job = Job::alone());

  const Dtype& dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }

  Op op() const { return op_; }

  /// If so, n is 1 and the type is one of BLAS's.
  bool is_matvec() const { return op_ != Op::gemm; }

  /// How many problems of that shape there are, if it is a batch.
  std::optional<Index> batch() const { return batch_; }
  double multiply_adds() const { return real(batch_.value_or(1)) * work().multiply_adds(); }
  double flops() const { return real(batch_.value_or(1)) * dtype_.flops(work()); }

  /// With k as 0 if alpha is.
  Shape work() const {
    return {
        shape_.m, shape_.n,
        visit_any(dtype_, [&]<class T>(T) { return narrowed<Accumulator<T>>(alpha_) == Accumulator<T>{0}; })
            ? 0
            : shape_.k};
  }
  bool reads_c() const { return beta_ != c64{}; }
  Task task() const {
    return {dtype_, shape_, reads_c(), trans_[0] != 'n', trans_[1] != 'n', beta_ == c64{1}};
  }

  /// The same, with the work that is really done.
  Task timed_task() const {
    Task timed = task();
    timed.shape = work();
    return timed;
  }

  /// From now on, holds only this process's shares. Their homes must be elemental.
  void hold_shares(const Distribution& distribution);

  /// Throws InputError unless the operands and `other_bytes` fit in memory.
  void check_loadable(double other_bytes) const;

  /// Reads or draws the operands.
  void load();

  /// Puts back the C that the product starts from.
  void reset_c();

  /// Before `load`, the views have no memory. After it, get the product again.
  template <class T>
  Product<T> product(Index problem = 0) const {
    return {narrowed<Accumulator<T>>(alpha_), operand<T>(a_, 0, problem).entries,
            operand<T>(b_, 1, problem).entries, narrowed<Accumulator<T>>(beta_),
            c_.share<T>(problem).entries};
  }

  template <class T>
  MatVec<T> matvec() const {
    return {product<T>(), op_ == Op::symv   ? Symmetry::symmetric
                          : op_ == Op::hemv ? Symmetry::hermitian
                                            : Symmetry::none};
  }

  template <class T>
  Batch<T> products() const {
    const Product<T> first = product<T>();
    return {{first},
            batch_.value_or(1),
            {first.a.origin.base, a_.stride()},
            {first.b.origin.base, b_.stride()},
            {first.c.origin.base, c_.stride()}};
  }

  double operand_elements() const { return a_.held_elements() + b_.held_elements() + c_.held_elements(); }

  /// Checks C, summed `depth` roundings deep, and writes it to --out unless it is wrong.
  Outcome finish(Index depth) const;

  /// The words of a command line that state this problem.
  std::vector<std::string> arguments() const;

 private:
  template <class T>
  Share<const T> operand(const Matrix& matrix, std::size_t which, Index problem) const {
    Share<const T> share = matrix.share<const T>(problem);
    share.entries.conjugated = trans_[which] == 'c';
    return trans_[which] == 'n' ? share : share.transposed();
  }

  void describe_random();
  void describe_files();
  Dtype dtype_of_files() const;
  void check_op() const;
  void impose_symmetry() const;

  const Job* job_;
  ProblemOptions options_;
  Op op_;
  std::string trans_;
  std::optional<Index> batch_;
  Dtype dtype_;
  Shape shape_;
  c64 alpha_;
  c64 beta_;
  std::uint64_t seed_ = 0;
  std::unique_ptr<MatrixFile> a_file_, b_file_, c_file_;
  Matrix a_, b_, c_before_, c_;
};

}  // namespace weft::cli

#include "cli/problem.hpp"

#include <limits>

#include "cli/npy.hpp"
#include "cli/numbers.hpp"
#include "cli/operand_options.hpp"
#include "cli/verify.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr Index max_batch = 10'000'000;

/// A vector's letter may be left out.
std::string parse_trans(const std::string& text, bool is_matvec) {
  std::string trans = text.empty() ? "nn" : lower_case(text);
  if (is_matvec && trans.size() == 1) trans += 'n';
  if (trans.size() != 2 || trans.find_first_not_of("ntc") != std::string::npos) {
    throw InputError("--trans is '{}'; give two letters, for A and B, each N, T or C (conjugate transpose)",
                     text);
  }
  return trans;
}

/// "N" or "MxN" for the matrix; or a GEMM's three sides, of which one is 1.
Shape parse_matvec_shape(const std::string& text) {
  std::vector<Index> sides;
  for (const std::string& side : split(lower_case(text), 'x'))
    sides.push_back(parse_integer(side, "a side in --shape", 1));
  if (const auto one = std::ranges::find(sides, 1); sides.size() == 3 && one != sides.end())
    sides.erase(sides[1] == 1 ? sides.begin() + 1 : sides[2] == 1 ? sides.begin() + 2 : one);
  if (sides.size() > 2) throw InputError("--shape is '{}'; with --op, write the matrix's sides as MxN", text);
  return {sides.front(), 1, sides.back()};
}

}  // namespace

Problem::Problem(const ProblemOptions& options, const Job& job)
    : job_(&job),
      options_(options),
      op_(options.op.empty() ? Op::gemm : static_cast<Op>(parse_choice(options.op, op_names, "--op"))),
      trans_(parse_trans(options.trans, is_matvec())) {
  if (!options.batch.empty()) batch_ = parse_integer(options.batch, "--batch", 1, max_batch);
  if (options.a.empty() && options.b.empty() && options.c.empty()) {
    describe_random();
  } else {
    describe_files();
  }
  check_op();
  alpha_ = options.alpha.empty() ? 1 : parse_scalar(options.alpha, "--alpha", dtype_);
  beta_ = options.beta.empty() ? (c_file_ ? 1 : 0) : parse_scalar(options.beta, "--beta", dtype_);
  if (a_file_ && !c_file_ && reads_c())
    throw InputError("--beta scales a C, but none is given; add --c FILE");
  c_before_ = Matrix(dtype_, shape_.m, shape_.n, c_file_ ? c_file_->count() : batch_);
  c_ = Matrix(dtype_, shape_.m, shape_.n, batch_);
}

void Problem::describe_random() {
  if (options_.shape.empty())
    throw InputError("no product is named; give --shape MxNxK, or --a FILE and --b FILE, or --workload FILE");
  shape_ = is_matvec() ? parse_matvec_shape(options_.shape) : parse_shape(options_.shape, "--shape");
  dtype_ = parse_dtype(options_.dtype.empty() ? "f32" : options_.dtype);
  seed_ = parse_seed(options_.seed);
  const auto stored = [&](char trans, Index rows, Index cols) {
    return trans == 'n' ? Matrix(dtype_, rows, cols, batch_) : Matrix(dtype_, cols, rows, batch_);
  };
  a_ = stored(trans_[0], shape_.m, shape_.k);
  b_ = stored(trans_[1], shape_.k, shape_.n);
}

void Problem::describe_files() {
  if (!options_.shape.empty() || !options_.seed.empty()) {
    throw InputError(
        "--shape and --seed draw random operands, and --a, --b and --c read them; give one kind");
  }
  if (options_.a.empty() || options_.b.empty())
    throw InputError("a product needs both --a FILE and --b FILE");
  const MatrixFile& a = *(a_file_ = MatrixFile::open(options_.a, {batch_}));
  const MatrixFile& b = *(b_file_ = MatrixFile::open(options_.b, {batch_, is_matvec()}));
  if (!options_.c.empty()) c_file_ = MatrixFile::open(options_.c, {batch_, is_matvec()});
  dtype_ = dtype_of_files();
  a_ = Matrix(dtype_, a.rows(), a.cols(), a.count(), a.row_major());
  b_ = Matrix(dtype_, b.rows(), b.cols(), b.count(), b.row_major());
  const Product<float> sides = product<float>();
  shape_ = {sides.a.rows, sides.b.cols, sides.a.cols};
  if (sides.a.cols != sides.b.rows) {
    throw InputError(
        "A ({}) is {}x{} and B ({}) is {}x{}, so A's columns do not match B's rows; check the files and "
        "--trans",
        a.path(), sides.a.rows, sides.a.cols, b.path(), sides.b.rows, sides.b.cols);
  }
  if (c_file_ && (c_file_->rows() != shape_.m || c_file_->cols() != shape_.n)) {
    throw InputError("C ({}) is {}x{}, but A times B is {}x{}; check the files and --trans", c_file_->path(),
                     c_file_->rows(), c_file_->cols(), shape_.m, shape_.n);
  }
}

Dtype Problem::dtype_of_files() const {
  std::vector<std::pair<std::string, Dtype>> files;
  for (const MatrixFile* file : {a_file_.get(), b_file_.get(), c_file_.get()}) {
    if (file != nullptr) files.emplace_back(file->path(), file->dtype());
  }
  return common_dtype(files, options_.dtype);
}

void Problem::check_op() const {
  if (!is_matvec()) return;
  const std::string_view name = op_names[static_cast<std::size_t>(op_)];
  if (batch_ || job_->size() > 1)
    throw InputError("--op {} is one product in one process; leave out --batch and mpirun", name);
  if (std::ranges::count(dtypes, dtype_) == 0)
    throw InputError("--op {} has no {}; use --dtype f32, f64, c32 or c64", name, dtype_.name);
  if (shape_.n != 1)
    throw InputError("--op {} takes a vector, but B ({}) has {} columns; check the file and --trans", name,
                     options_.b, shape_.n);
  if (op_ != Op::gemv && shape_.m != shape_.k)
    throw InputError("--op {} takes a square matrix, but A is {}x{}; use --op gemv", name, shape_.m,
                     shape_.k);
}

/// A drawn A is given its symmetry. One that was read must have it, since half of it is never used.
void Problem::impose_symmetry() const {
  visit(dtype_, [&]<class T>(T) {
    const View<T> a = a_.share<T>().entries;
    for_each_entry(Band<T>::of(a, Triangle::lower), [&](Index i, Index j) {
      const T mirrored =
          op_ == Op::hemv && i == j ? T(std::real(a(i, j))) : conjugated_if(op_ == Op::hemv, a(i, j));
      if (!a_file_) a(j, i) = mirrored;
      if (a(j, i) == mirrored || (!is_finite(mirrored) && !is_finite(a(j, i)))) return;
      throw InputError(
          "{0}: it is not {1}, as entries ({2}, {3}) and ({3}, {2}) show, counting from 0; use --op gemv",
          options_.a, op_ == Op::hemv ? "Hermitian" : "symmetric", i, j);
    });
  });
}

void Problem::hold_shares(const Distribution& distribution) {
  const auto hold = [&](Matrix& matrix, const Layout& layout) {
    const auto slice = [&](const Axis& axis, Index extent) {
      return Slice{extent, axis.index(job_->rank(), 0), axis.parts()};
    };
    matrix.hold_only(slice(layout.rows, matrix.rows()), slice(layout.cols, matrix.cols()));
  };
  const Layout& a = *distribution.homes[Role::a];
  const Layout& b = *distribution.homes[Role::b];
  hold(a_, trans_[0] == 'n' ? a : a.transposed());
  hold(b_, trans_[1] == 'n' ? b.transposed() : b);
  for (Matrix* matrix : {&c_before_, &c_}) hold(*matrix, *distribution.homes[Role::c]);
}

void Problem::check_loadable(double other_bytes) const {
  const double elements = operand_elements() + (reads_c() ? c_before_.held_elements() : 0);
  const double bytes = real(job_->on_this_host()) * (elements * real(dtype_.bytes()) + other_bytes);
  if (bytes > usable_memory_bytes()) {
    throw InputError(
        "{}{}x{}x{} in {} needs {}, but this machine has {} of memory; "
        "shrink the product or the blocking",
        (a_file_ ? fmt::format("{} times {}: ", options_.a, options_.b) : "") +
            (batch_ ? "this batch of " : ""),
        shape_.m, shape_.n, shape_.k, dtype_.name, format_bytes(bytes), format_bytes(usable_memory_bytes()));
  }
}

void Problem::load() {
  std::uint64_t stream = 0;
  const auto fill = [&](Matrix& matrix, const std::unique_ptr<MatrixFile>& file) {
    matrix.allocate();
    file ? file->read_into(matrix) : matrix.fill_random(seed_, stream++);
  };
  fill(a_, a_file_);
  if (op_ == Op::symv || op_ == Op::hemv) impose_symmetry();
  fill(b_, b_file_);
  if (reads_c()) fill(c_before_, c_file_);
  c_.allocate();
  reset_c();
}

void Problem::reset_c() {
  visit_any(dtype_, [&]<class T>(T) {
    for (Index problem = 0; problem < batch_.value_or(1); ++problem) {
      const View<T> c = c_.share<T>(problem).entries;
      if (reads_c()) {
        std::copy_n(c_before_.share<T>(problem).entries.origin.get(), c.rows * c.cols, c.origin.get());
      } else {
        // An entry that the product fails to write must not pass for a zero.
        std::fill_n(c.origin.get(), c.rows * c.cols, T(std::numeric_limits<float>::quiet_NaN()));
      }
    }
  });
}

Outcome Problem::finish(Index depth) const {
  Outcome outcome;
  outcome.checksum = c_.checksum(*job_);
  for (Index problem = 0; problem < batch_.value_or(1) && !options_.no_verify && outcome.verified != false;
       ++problem) {
    const auto fault = visit_any(dtype_, [&]<class T>(T) {
      const Product<T> scalars = product<T>();
      return find_fault<T>({scalars.alpha, operand<T>(a_, 0, problem), operand<T>(b_, 1, problem),
                            scalars.beta, c_before_.share<const T>(problem), c_.share<const T>(problem)},
                           depth, *job_);
    });
    outcome.verified = !fault;
    if (fault && job_->rank() == 0)
      outcome.fault = (batch_ ? fmt::format("in problem {}, ", problem) : "") + *fault;
  }
  if (!options_.out.empty() && outcome.verified.value_or(true))
    write_npy(options_.out, c_, *job_, is_matvec());
  return outcome;
}

std::vector<std::string> Problem::arguments() const {
  std::vector<std::string> words;
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  add("--op", options_.op);
  add("--shape", options_.shape);
  add("--a", options_.a);
  add("--b", options_.b);
  add("--c", options_.c);
  add("--dtype", std::string(dtype_.name));
  add("--seed", options_.seed);
  add("--trans", options_.trans);
  add("--alpha", options_.alpha);
  add("--beta", options_.beta);
  add("--batch", options_.batch);
  return words;
}

}  // namespace weft::cli

#include "cli/problem.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <limits>

#include "cli/verify.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr Index max_batch = 10'000'000;

Dtype parse_dtype(std::string_view text) {
  std::vector<std::string_view> names(all_dtypes.size());
  std::ranges::transform(all_dtypes, names.begin(), &Dtype::name);
  return all_dtypes[parse_choice(text, names, "--dtype")];
}

std::string parse_trans(const std::string& text) {
  std::string trans = text.empty() ? "nn" : lower_case(text);
  if (trans.size() != 2 || trans.find_first_not_of("ntc") != std::string::npos) {
    throw InputError("--trans is '{}'; give two letters, for A and B, each N, T or C (conjugate transpose)",
                     text);
  }
  return trans;
}

/// "2", "-0.5", "1+2i", "3j".
c64 parse_scalar(const std::string& text, std::string_view what, const Dtype& dtype) {
  const auto is_unit = [](std::string_view rest) { return rest == "i" || rest == "j"; };
  char* rest = nullptr;
  c64 value = std::strtod(text.c_str(), &rest);
  bool valid = rest != text.c_str();
  if (is_unit(rest)) {
    value = {0, value.real()};
  } else if (*rest == '+' || *rest == '-') {
    value.imag(std::strtod(rest, &rest));
    valid = valid && is_unit(rest);
  } else {
    valid = valid && *rest == '\0';
  }
  const double limit =
      dtype.real_bytes <= 4 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (!valid || !(std::abs(value.real()) <= limit && std::abs(value.imag()) <= limit)) {
    throw InputError("{} is '{}'; give a number that {} can hold, such as 0.5 or 1+2i", what, text,
                     dtype.name);
  }
  if (value.imag() != 0 && dtype.parts == 1) {
    throw InputError("{} is complex, but {} is real; add --dtype c32 or c64", what, dtype.name);
  }
  return value;
}

double usable_memory_bytes() {
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  double container = 0;
  std::ifstream("/sys/fs/cgroup/memory.max") >> container;
  return container > 0 ? std::min(physical, container) : physical;
}

}  // namespace

Problem::Problem(const ProblemOptions& options, const Job& job)
    : job_(&job), options_(options), trans_(parse_trans(options.trans)) {
  if (!options.batch.empty()) batch_ = parse_integer(options.batch, "--batch", 1, max_batch);
  if (options.a.empty() && options.b.empty() && options.c.empty()) {
    describe_random();
  } else {
    describe_files();
  }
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
  shape_ = parse_shape(options_.shape, "--shape");
  dtype_ = parse_dtype(options_.dtype.empty() ? "f32" : options_.dtype);
  seed_ = options_.seed.empty()
              ? 1
              : parse_integer(options_.seed, "--seed", 0, std::numeric_limits<Index>::max());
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
  const NpyFile& a = a_file_.emplace(options_.a, batch_);
  const NpyFile& b = b_file_.emplace(options_.b, batch_);
  if (!options_.c.empty()) c_file_.emplace(options_.c, batch_);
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
  Index real_bytes = 0;
  const NpyFile* complex_file = nullptr;
  for (const auto* file : {&a_file_, &b_file_, &c_file_}) {
    if (!*file) continue;
    real_bytes = std::max(real_bytes, (*file)->dtype().real_bytes);
    if ((*file)->dtype().parts == 2) complex_file = &**file;
  }
  if (options_.dtype.empty() && complex_file != nullptr && real_bytes > bytes_of<double>)
    throw InputError("{} is complex, and no complex type is as precise as binary128; add --dtype c64",
                     complex_file->path());
  if (options_.dtype.empty()) return dtype_with(real_bytes, complex_file != nullptr ? 2 : 1);
  const Dtype asked = parse_dtype(options_.dtype);
  if (complex_file != nullptr && asked.parts == 1) {
    throw InputError("{} is complex, and --dtype {} would drop its imaginary parts; use c32 or c64",
                     complex_file->path(), asked.name);
  }
  return asked;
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
        batch_ ? "this batch of " : "", shape_.m, shape_.n, shape_.k, dtype_.name, format_bytes(bytes),
        format_bytes(usable_memory_bytes()));
  }
}

void Problem::load() {
  std::uint64_t stream = 0;
  const auto fill = [&](Matrix& matrix, std::optional<NpyFile>& file) {
    matrix.allocate();
    file ? file->read_into(matrix) : matrix.fill_random(seed_, stream++);
  };
  fill(a_, a_file_);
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
  if (!options_.out.empty() && outcome.verified.value_or(true)) write_npy(options_.out, c_, *job_);
  return outcome;
}

std::vector<std::string> Problem::arguments() const {
  std::vector<std::string> words;
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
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

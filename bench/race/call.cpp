#include "bench/race/call.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <functional>

#include "bench/race/operands.hpp"
#include "cli/verify.hpp"

namespace weft::race {
namespace {

constexpr int column_major = 102;
constexpr std::size_t one_letter = 1;  // Fortran passes each string's length last

/// A library's batch may be slower than a loop over its plain routine.
bool must_loop() { return std::getenv("RACE_LOOP") != nullptr; }

int op_of(char letter) { return letter == 'N' ? 111 : letter == 'T' ? 112 : 113; }

std::pair<int, int> stored(int rows, int cols, char trans) {
  return trans == 'N' ? std::pair(rows, cols) : std::pair(cols, rows);
}

std::pair<int, int> a_of(const Trial& trial) {
  const bool is_square =
      trial.kind == Kind::level3 && (trial.name().ends_with("mm") || trial.name() == "trsm");
  return is_square ? std::pair(trial.k, trial.k) : stored(trial.m, trial.k, trial.trans_a);
}

std::pair<int, int> b_of(const Trial& trial) {
  if (trial.name().ends_with("2k")) return a_of(trial);
  return trial.name().starts_with("gemm") || trial.kind == Kind::level2
             ? stored(trial.k, trial.n, trial.trans_b)
             : std::pair(trial.m, trial.n);
}

template <class T>
class TypedCall final : public Call {
 public:
  TypedCall(void* library, const Trial& trial)
      : library_(library),
        trial_(trial),
        beta_(static_cast<Real<T>>(trial.beta)),
        interleaved_(trial.kind == Kind::interleaved && find("weft_{}{}_interleaved") != nullptr),
        a_(trial, 0, interleaved_, a_of),
        b_(trial, 1, interleaved_, b_of),
        c_(trial, 2, interleaved_, [](const Trial& one) { return std::pair(one.m, one.n); }) {
    // Near the identity, so that calling again and again neither overflows nor underflows.
    if (trial.name().starts_with("tr"))
      a_.for_each([&](Index i, Index j, T& entry) { entry = i == j ? T{1} : entry / Real<T>(10 * trial.k); });
    if (trial.name() == "potrf")
      c_.for_each([&](Index i, Index j, T& entry) { entry = i == j ? T(2 * trial.n) : entry; });
    c_.save();
    if (trial.kind == Kind::gemm || trial.kind == Kind::level3) {
      bind_single();
    } else if (trial.kind == Kind::level2) {
      bind_level2();
    } else {
      trial.kind == Kind::factorisation ? bind_factorisation() : bind_batch();
    }
  }

  bool is_bound() const { return repeat_ != nullptr; }
  void repeat(Index calls) const override { repeat_(calls); }
  void reset() const override { c_.restore(); }
  bool spoils_its_input() const override { return trial_.kind == Kind::factorisation; }

  Answer first_answer() const override {
    const Operands<T> before(trial_, 2, interleaved_,
                             [](const Trial& one) { return std::pair(one.m, one.n); });
    repeat(1);
    Answer answer{Verdict::right};
    Index position = 0;
    c_.for_each([&](Index i, Index j, T entry) {
      // Another library may break a near tie between pivots the other way.
      if (trial_.name() == "getrf" && i > 0) return;
      answer.fingerprint += cli::random_unit<double>(j, position++) * (std::real(entry) + std::imag(entry));
      answer.tolerance += std::norm(entry);
    });
    answer.tolerance = 500 * std::numeric_limits<Real<T>>::epsilon() * std::sqrt(answer.tolerance);
    const auto used = [](View<T> view, char trans) {
      return trans == 'N' ? view : trans == 'T' ? view.transposed() : view.adjoint();
    };
    if (trial_.kind == Kind::gemm && cli::find_fault<T>({alpha_,
                                                         {used(a_.views[0], trial_.trans_a)},
                                                         {used(b_.views[0], trial_.trans_b)},
                                                         beta_,
                                                         {before.views[0]},
                                                         {c_.views[0]}},
                                                        trial_.k)) {
      answer.verdict = Verdict::wrong;
    }
    return answer;
  }

 private:
  void* find(std::string_view form) const {
    return dlsym(library_, fmt::format(fmt::runtime(form), trial_.type, trial_.name()).c_str());
  }

  template <class... Arguments>
  void bind(void* function, Arguments... arguments) {
    if (function == nullptr) return;
    repeat_ = [=](Index calls) {
      for (Index call = 0; call < calls; ++call)
        reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
    };
  }

  void bind_single() {
    const Trial& t = trial_;
    const std::string_view name = t.name();
    const auto with_a = [&](auto bind_rest, auto... leading) {
      bind_rest(leading..., &alpha_, a_.starts[0], a_.leading.data());
    };
    const auto then_c = [&](auto... before) {
      bind(find("{}{}_"), before..., c_.starts[0], c_.leading.data(), one_letter, one_letter, one_letter,
           one_letter);
    };
    const auto then_beta = [&](auto... before) { then_c(before..., &beta_); };
    const auto then_b = [&](auto... before) { then_beta(before..., b_.starts[0], b_.leading.data()); };
    if (name == "gemm") return with_a(then_b, &t.trans_a, &t.trans_b, &t.m, &t.n, &t.k);
    if (name == "gemmt") return with_a(then_b, &t.uplo, &t.trans_a, &t.trans_b, &t.n, &t.k);
    if (name.starts_with("tr")) return with_a(then_c, &t.side, &t.uplo, &t.trans_a, &t.diag, &t.m, &t.n);
    if (name.ends_with("mm")) return with_a(then_b, &t.side, &t.uplo, &t.m, &t.n);
    if (name.ends_with("2k")) return with_a(then_b, &t.uplo, &t.trans_a, &t.n, &t.k);
    with_a(then_beta, &t.uplo, &t.trans_a, &t.n, &t.k);
  }

  void bind_level2() {
    static constexpr int step = 1;
    const Trial& t = trial_;
    const auto then_rest = [&](auto... before) {
      bind(find("{}{}_"), before..., &alpha_, a_.starts[0], a_.leading.data(), b_.starts[0], &step, &beta_,
           c_.starts[0], &step, one_letter);
    };
    if (t.name() != "gemv") return then_rest(&t.uplo, &t.m);
    t.trans_a == 'N' ? then_rest(&t.trans_a, &t.m, &t.k) : then_rest(&t.trans_a, &t.k, &t.m);
  }

  /// An array with a value for each group.
  const int* each(const std::function<int(const Trial&)>& value_of) {
    std::vector<int>& values = arrays_.emplace_back();
    for (int group = 0; group < groups(); ++group)
      values.push_back(value_of(trial_.kind == Kind::groups ? trial_.problem(group) : trial_));
    return values.data();
  }

  int groups() const { return trial_.kind == Kind::groups ? trial_.count : 1; }

  void bind_loop() {
    using Gemm = void (*)(const char*, const char*, const int*, const int*, const int*, const T*, const T*,
                          const int*, const T*, const int*, const T*, T*, const int*);
    repeat_ = [this, gemm = reinterpret_cast<Gemm>(find("{}{}_")), m = each(&Trial::m), n = each(&Trial::n),
               k = each(&Trial::k), step = groups() > 1 ? 1 : 0](Index calls) {
      for (Index call = 0; call < calls; ++call) {
        for (int p = 0, g = 0; p < trial_.count; ++p, g += step) {
          gemm(&trial_.trans_a, &trial_.trans_b, m + g, n + g, k + g, &alpha_, a_.starts[p], &a_.leading[g],
               b_.starts[p], &b_.leading[g], &beta_, c_.starts[p], &c_.leading[g]);
        }
      }
    };
  }

  void bind_batch() {
    const Trial& t = trial_;
    if (interleaved_) {
      const auto scalar = [](const T& value) {
        if constexpr (is_complex<T>) {
          return &value;
        } else {
          return value;
        }
      };
      return bind(find("weft_{}{}_interleaved"), op_of(t.trans_a), op_of(t.trans_b), t.m, t.n, t.k,
                  scalar(alpha_), a_.starts[0], b_.starts[0], scalar(beta_), c_.starts[0], t.count);
    }
    if (must_loop()) return bind_loop();
    scalars_ = {std::vector(groups(), alpha_), std::vector(groups(), beta_)};
    bind(find("cblas_{}{}_batch"), column_major, each([](const Trial& one) { return op_of(one.trans_a); }),
         each([](const Trial& one) { return op_of(one.trans_b); }), each(&Trial::m), each(&Trial::n),
         each(&Trial::k), scalars_[0].data(), a_.starts.data(), a_.leading.data(), b_.starts.data(),
         b_.leading.data(), scalars_[1].data(), c_.starts.data(), c_.leading.data(), groups(),
         each(&Trial::count));
  }

  /// By weft's batch, or else MKL's, or else a loop over LAPACK's routine.
  void bind_factorisation() {
    const Trial& t = trial_;
    const bool lu = t.name() == "getrf";
    int* const pivots = arrays_.emplace_back(t.count * t.n).data();
    int* const info = arrays_.emplace_back(t.count).data();
    for (int problem = 0; problem < t.count; ++problem) pivots_.push_back(pivots + problem * t.n);
    const int* const size = each([](const Trial& one) { return one.n * one.n; });
    if (void* const own = find("weft_{}{}_batch")) {
      return lu ? bind(own, 1, &t.count, column_major, &t.n, &t.n, c_.starts.data(), &t.n, pivots_.data(),
                       nullptr)
                : bind(own, 1, &t.count, column_major,
                       each([](const Trial& one) { return one.uplo == 'U' ? 121 : 122; }), &t.n,
                       c_.starts.data(), &t.n, nullptr);
    }
    if (void* const strided = must_loop() ? nullptr : find("{}{}_batch_strided_")) {
      return lu ? bind(strided, &t.n, &t.n, c_.starts[0], &t.n, size, pivots, &t.n, &t.count, info)
                : bind(strided, &t.uplo, &t.n, c_.starts[0], &t.n, size, &t.count, info, one_letter);
    }
    void* const plain = find("{}{}_");
    if (plain == nullptr) return;
    repeat_ = [=, this, &t](Index /*one call*/) {
      using Lapack = void (*)(const void*, const int*, T*, const int*, int*, int*);
      for (int p = 0; p < t.count; ++p) {
        reinterpret_cast<Lapack>(plain)(lu ? static_cast<const void*>(&t.n) : &t.uplo, &t.n, c_.starts[p],
                                        &t.n, pivots_[p], info);
      }
    };
  }

  void* library_;
  Trial trial_;
  T alpha_ = 1;
  T beta_;
  bool interleaved_;
  Operands<T> a_, b_, c_;
  std::vector<std::vector<int>> arrays_;
  std::vector<std::vector<T>> scalars_;
  std::vector<int*> pivots_;
  std::function<void(Index)> repeat_;
};

}  // namespace

std::unique_ptr<Call> make_call(void* library, const Trial& trial) {
  // A library that has kernels for only some products can say so.
  const auto takes = reinterpret_cast<bool (*)(char, double)>(dlsym(library, "race_takes"));
  if (takes != nullptr && !takes(trial.trans_a, trial.flops() / trial.count)) return nullptr;
  return visit(dtypes[std::string_view("sdcz").find(trial.type)], [&]<class T>(T) -> std::unique_ptr<Call> {
    auto call = std::make_unique<TypedCall<T>>(library, trial);
    return call->is_bound() ? std::move(call) : nullptr;
  });
}

}  // namespace weft::race

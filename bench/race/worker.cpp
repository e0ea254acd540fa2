#include "bench/race/worker.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <chrono>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "bench/race/trial.hpp"
#include "cli/random.hpp"
#include "cli/verify.hpp"
#include "model/dtype.hpp"

namespace weft::race {
namespace {

/// Column-major, in ordinary heap memory.
template <class T>
class Operand {
 public:
  Operand(int rows, int cols, char trans, const Trial& trial, std::uint64_t stream)
      : leading((trans == 'N' ? rows : cols) + trial.padding),
        storage_(
            static_cast<std::size_t>(Index{leading} * (trans == 'N' ? cols : rows) + 128 / bytes_of<T>)) {
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(storage_.data()));
    data = storage_.data() + (round_up(address, 64) + trial.misalignment - address) / bytes_of<T>;
    auto* const reals = reinterpret_cast<Real<T>*>(data);
    const std::uint64_t key = cli::random_bits(trial.seed, stream);
    for (Index i = 0; i < (std::ssize(storage_) - 128 / bytes_of<T>)*parts_of<T>; ++i) {
      reals[i] = cli::random_unit<Real<T>>(key, i);
    }
    view = trans == 'N' ? View<T>{{data}, rows, cols, 1, leading}
                        : View<T>{{data}, rows, cols, leading, 1, trans == 'C'};
  }

  int leading;
  T* data = nullptr;
  View<T> view;

 private:
  std::vector<T> storage_;
};

/// Makes so many calls on the trial's operands.
using Batch = std::function<void(Index calls)>;

template <class T>
class Call {
 public:
  Call(void* gemm, const Trial& trial)
      : gemm_(reinterpret_cast<Gemm>(gemm)),
        trial_(trial),
        beta_(static_cast<Real<T>>(trial.beta)),
        a_(trial.m, trial.k, trial.trans_a, trial, 0),
        b_(trial.k, trial.n, trial.trans_b, trial, 1),
        c_(trial.m, trial.n, 'N', trial, 2) {}

  void repeat(Index calls) const {
    for (Index call = 0; call < calls; ++call) {
      gemm_(&trial_.trans_a, &trial_.trans_b, &trial_.m, &trial_.n, &trial_.k, &alpha_, a_.data, &a_.leading,
            b_.data, &b_.leading, &beta_, c_.data, &c_.leading, 1, 1);
    }
  }

  bool first_call_is_right() const {
    const Operand<T> before(trial_.m, trial_.n, 'N', trial_, 2);
    repeat(1);
    return !cli::find_fault<T>({alpha_, {a_.view}, {b_.view}, beta_, {before.view}, {c_.view}}, trial_.k);
  }

 private:
  using Gemm = void (*)(const char*, const char*, const int*, const int*, const int*, const T*, const T*,
                        const int*, const T*, const int*, const T*, T*, const int*, std::size_t, std::size_t);
  Gemm gemm_;
  Trial trial_;
  T alpha_ = 1;
  T beta_;
  Operand<T> a_, b_, c_;
};

Verdict prepare(void* library, const Trial& trial, Batch& batch) {
  batch = nullptr;
  void* const gemm = dlsym(library, fmt::format("{}gemm_", trial.type).c_str());
  // A library that has kernels for only some products can say so.
  const auto takes = reinterpret_cast<bool (*)(char, double)>(dlsym(library, "race_takes"));
  if (gemm == nullptr || (takes != nullptr && !takes(trial.trans_a, trial.flops())))
    return Verdict::unsupported;
  return visit(dtypes[std::string_view("sdcz").find(trial.type)], [&]<class T>(T) {
    const auto call = std::make_shared<const Call<T>>(gemm, trial);
    batch = [call](Index calls) { call->repeat(calls); };
    return call->first_call_is_right() ? Verdict::right : Verdict::wrong;
  });
}

double best_seconds(const Batch& batch) {
  constexpr double least_batch_seconds = 50e-6;
  constexpr double enough_seconds = 8e-3;
  double best = std::numeric_limits<double>::infinity();
  Index calls = 1;
  for (double spent = 0; spent < enough_seconds;) {
    const auto start = std::chrono::steady_clock::now();
    batch(calls);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    spent += seconds;
    best = std::min(best, seconds / static_cast<double>(calls));
    if (seconds < least_batch_seconds) calls *= 2;
  }
  return best;
}

}  // namespace

int serve(const std::string& library, int socket) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (handle == nullptr) {
    fmt::print(stderr, "{}\n", dlerror());
    return 2;
  }
  Trial prepared;
  Batch batch;
  Answer answer;
  for (Trial trial; recv(socket, &trial, sizeof trial, 0) == sizeof trial;) {
    if (trial != prepared) answer.verdict = prepare(handle, prepared = trial, batch);
    if (answer.verdict == Verdict::right) answer.seconds = best_seconds(batch);
    if (send(socket, &answer, sizeof answer, 0) != sizeof answer) return 1;
  }
  return 0;
}

}  // namespace weft::race

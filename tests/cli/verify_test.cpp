#include "cli/verify.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "distribution/native.hpp"
#include "distribution/summa.hpp"
#include "distribution/thread_grid.hpp"
#include "sim/chip.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/simulation.hpp"
#include "tests/support/tampering.hpp"

namespace weft::test {
namespace {

template <class T>
struct Trial {
  explicit Trial(const Case& spec) : after(spec), before(spec) {}

  void multiply() const {
    copy(after.c.view(), before.c.view());
    NativeRun<T>(after.product(), *supported_kernels<T>().front(), {})();
  }

  /// Under the loosest bound that any plan could ask for.
  bool passes() const {
    const Product<T> product = after.product();
    return !cli::find_fault<T>(
        {product.alpha, {product.a}, {product.b}, product.beta, {before.c.view()}, {product.c}},
        product.a.cols + 1);
  }

  Operands<T> after;
  Operands<T> before;
};

Case draw_contiguous_case() {
  Case spec = draw_case();
  spec.a.spacing = spec.b.spacing = spec.c.spacing = 1;
  spec.values = Values::real;
  return spec;
}

template <class T>
void sprinkle_extremes(const View<T>& view) {
  using Limits = std::numeric_limits<Real<T>>;
  const std::array<Real<T>, 7> extremes{Limits::infinity(),
                                        -Limits::infinity(),
                                        Limits::quiet_NaN(),
                                        Limits::max(),
                                        -Limits::max(),
                                        Limits::denorm_min(),
                                        0};
  for (Index count = view.rows * view.cols == 0 ? 0 : draw(0, 3); count > 0; --count) {
    view(draw(0, view.rows - 1), draw(0, view.cols - 1)) = draw_from(extremes);
  }
}

TEST(Verify, PassesRightProductsOfAnyValues) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      const Trial<T> trial(draw_contiguous_case());
      using Limits = std::numeric_limits<Real<T>>;
      for (const auto* matrix : {&trial.after.a, &trial.after.b, &trial.after.c}) {
        const View<T>& view = matrix->view();
        const int exponent =
            draw_from(std::array{0, 0, Limits::min_exponent / 2 - 5, Limits::max_exponent / 2 - 1});
        for_each_entry(view, [&](Index i, Index j) { view(i, j) *= std::ldexp(Real<T>{1}, exponent); });
        sprinkle_extremes(view);
      }
      trial.multiply();
      return trial.passes();
    });
  });
}

TEST(Verify, PassesComplexEntriesWhoseSizeOverflows) {
  const Trial<c64> trial({.shape = {1, 1, 1}});
  trial.after.a.fill({1e308, 1e308});
  trial.after.b.fill(0.25);
  trial.multiply();
  EXPECT_TRUE(trial.passes());
}

TEST(Verify, FindsOneWrongEntry) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      const Trial<T> trial(draw_contiguous_case());
      const View<T>& c = trial.after.c.view();
      if (c.rows * c.cols == 0) return true;
      trial.multiply();
      c(draw(0, c.rows - 1), draw(0, c.cols - 1)) += draw_from(std::array<Real<T>, 3>{0.125, NAN, INFINITY});
      return !trial.passes();
    });
  });
}

TEST(Verify, FindsOneWrongEntryPastItsLongestVector) {
  for (const Shape shape : {Shape{140'000, 2, 3}, {2, 140'000, 3}, {2, 3, 140'000}}) {
    const Trial<double> trial({.shape = shape, .values = Values::real});
    trial.multiply();
    EXPECT_TRUE(trial.passes());
    trial.after.c.view()(shape.m - 1, shape.n - 1) += 0.125;
    EXPECT_FALSE(trial.passes());
  }
}

TEST(Verify, FindsFaultsBesideInfAndNan) {
  const Trial<float> trial({.shape = {90, 80, 70}, .values = Values::real});
  for (Index i = 0; i < 40; ++i) trial.after.a.view()(i, 4) = NAN;
  trial.after.b.view()(5, 6) = INFINITY;
  for (const auto& [i, j] : {std::pair(50, 50), {3, 50}, {50, 6}}) {
    trial.multiply();
    EXPECT_TRUE(trial.passes());
    trial.after.c.view()(i, j) = 100;
    EXPECT_FALSE(trial.passes());
  }
}

TEST(Verify, FindsOneWrongGatheredElementOnThreads) {
  const Trial<float> trial({.shape = {301, 203, 517}, .values = Values::real});
  const Product<float> product = trial.after.product();
  const Kernel<float>& kernel = *supported_kernels<float>().front();
  const Choice choice = plan_for_hosts({{2, 3}, true}, KernelTraits(kernel), task_of(product),
                                       parse_plan_request("kc=128", ""));
  const Schedule schedule = choice.front().schedule(product.shape());
  for (const Role role : {Role::a, Role::b}) {
    ThreadGrid::run(6, 1, schedule.footprint(1, 4).total(), nullptr, [&](ThreadGrid& honest) {
      Tampering<ThreadGrid> grid(honest, role);
      summa(grid, schedule, kernel, product);
    });
    EXPECT_FALSE(trial.passes());
  }
}

TEST(Verify, FindsOneWrongGatheredElementInALargeSimulation) {
  const Trial<float> trial({.shape = {2048, 2048, 2048}, .values = Values::real});
  const Product<float> product = trial.after.product();
  const Kernel<float>& kernel = *supported_kernels<float>().front();
  const Machine machine = redefine();
  const Candidate best =
      plan_for_machine(machine, task_of(product), parse_plan_request("kc=128", "grid=4x4")).front();
  const Schedule schedule = best.schedule(product.shape());
  simulate(machine, best, product);
  EXPECT_TRUE(trial.passes());
  for (const Role role : {Role::a, Role::b}) {
    in_child([&] {
      sim::Session session(machine, schedule, dtype_of<float>, KernelTraits(kernel), sim::Mode::with_data);
      return sim::run_chip(session, [&](sim::SimGrid& honest) {
        Tampering<sim::SimGrid> grid(honest, role);
        summa(grid, schedule, kernel, product);
      });
    });
    EXPECT_FALSE(trial.passes());
  }
}

}  // namespace
}  // namespace weft::test

#include <gtest/gtest.h>

#include <cmath>

#include "cli/blis_kernel.hpp"
#include "distribution/native.hpp"
#include "model/plan_text.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/oracle.hpp"

namespace weft::test {
namespace {

template <class T>
void run(const Product<T>& product, const Kernel<T>& kernel, const PlanRequest& request, Index threads) {
  NativeRun<T>(product, kernel, {threads, {}, request})();
}

template <class T>
class FiveLoops : public testing::Test {};
using Elements = testing::Types<float, double, c32, c64>;
TYPED_TEST_SUITE(FiveLoops, Elements, testing::internal::DefaultNameGenerator);

TYPED_TEST(FiveLoops, AgreeWithBlisOnEveryInstructionSet) {
  for (const Kernel<TypeParam>* kernel : supported_kernels<TypeParam>()) {
    SCOPED_TRACE(kernel->name);
    for_all([&] {
      return agrees_with_blis<TypeParam>(
          draw_case(), [&](const auto& product) { run(product, *kernel, draw_request(false), draw(1, 3)); });
    });
  }
}

TYPED_TEST(FiveLoops, KcAloneDecidesTheBits) {
  for_all([] {
    const Kernel<TypeParam>& kernel = *draw_from(supported_kernels<TypeParam>());
    Case spec = draw_case();
    spec.values = Values::real;
    const Index kc = draw(1, 40);
    const auto result = [&] {
      const Operands<TypeParam> operands(spec);
      PlanRequest request = draw_request(false);
      request.kc = kc;
      run(operands.product(), kernel, request, draw(1, 7));
      return operands.c;
    };
    return result().same_bits(result());
  });
}

TEST(FiveLoops, SumInTheDocumentedOrder) {
  const Kernel<float>& kernel = *supported_kernels<float>().front();
  if (kernel.name == "ssse3" || kernel.name == "portable")
    GTEST_SKIP() << "this CPU has no fused multiply-add";
  const Case spec{.shape = {19, 11, 50}, .alpha = 0.3, .beta = 0.7, .values = Values::real};
  const Operands<float> ours(spec);
  const Operands<float> plain(spec);
  run(ours.product(), kernel, parse_plan_request("kc=16", ""), 1);
  const Product<float> p = plain.product();
  for_each_entry(p.c, [&](Index i, Index j) {
    p.c(i, j) *= p.beta;
    for (Index block = 0; block < spec.shape.k; block += 16) {
      float sum = 0;
      for (Index k = block; k < std::min(block + 16, spec.shape.k); ++k)
        sum = std::fma(p.a(i, k), p.b(k, j), sum);
      p.c(i, j) = std::fma(p.alpha, sum, p.c(i, j));
    }
  });
  EXPECT_TRUE(ours.c.same_bits(plain.c));
}

template <class T>
void check_blis_micro_kernel() {
  for_all([] {
    PlanRequest request = draw_request(false);
    request.mr = request.nr = std::nullopt;
    return agrees_with_blis<T>(
        draw_case(), [&](const auto& product) { run(product, cli::blis_kernel<T>(), request, draw(1, 3)); });
  });
}

TEST(FiveLoops, RunAroundBlissMicroKernel) {
  check_blis_micro_kernel<float>();
  check_blis_micro_kernel<double>();
}

TEST(FiveLoops, TakeBlocksFarLargerThanTheProduct) {
  const PlanRequest huge =
      parse_plan_request("mr=2000000000,nr=2000000000,kc=2000000000,mc=2000000000,nc=2000000000", "");
  EXPECT_TRUE(agrees_with_blis<double>({.shape = {100, 90, 80}}, [&](const auto& product) {
    run(product, *supported_kernels<double>().front(), huge, 2);
  }));
}

}  // namespace
}  // namespace weft::test

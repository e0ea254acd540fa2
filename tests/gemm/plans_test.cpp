#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "gemm/cpu_quota.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/native_product.hpp"
#include "gemm/pages.hpp"
#include "gemm/threads.hpp"
#include "model/plan_text.hpp"
#include "tests/support/child.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/oracle.hpp"

namespace weft::test {
namespace {

/// Small caches, so that small products meet every regime.
HostCaches draw_caches() {
  const Index l1 = draw_from(std::array<Index, 3>{1 << 10, 4 << 10, 32 << 10});
  return {{l1, 8, 64}, {8 * l1, 8, 64}, {64 * l1, 16, 64}};
}

/// Medium, or long in one dimension.
Case draw_any_shape() {
  Case spec = draw_case(draw_flag() ? 131 : 20);
  const auto longest = draw_from(std::array{&Shape::m, &Shape::n, &Shape::k});
  if (draw_flag() && spec.shape.multiply_adds() < 1e5) spec.shape.*longest = draw(200, 5000);
  return spec;
}

template <class T>
NativePlan run(const Product<T>& product, const Kernel<T>& kernel, const PlanRequest& request, Index threads,
               const HostCaches& caches) {
  const NativePlan plan =
      choose_native_plan(ProductLayout::of(product), request, KernelTraits(kernel), threads, caches);
  const Guarded<std::byte> scratch(native_scratch_bytes(plan, product.shape(), threads, bytes_of<T>));
  std::fill(scratch.items().begin(), scratch.items().end(), std::byte{0xff});  // NaNs, which must not reach C
  multiply_native(NativeNode(scratch.items(), threads), plan, kernel, product);
  return plan;
}

/// Calls `property(kernel)` with any type's kernel for any instruction set.
template <class Property>
void for_all_kernels(Property property) {
  for (const Dtype& dtype : dtypes) {
    visit(dtype, [&]<class T>(T) { for_all([&] { return property(*draw_from(supported_kernels<T>())); }); });
  }
}

TEST(NativePlans, ChosenOnesAgreeWithBlis) {
  for_all_kernels([]<class T>(const Kernel<T>& kernel) {
    return agrees_with_blis<T>(
        draw_any_shape(), [&](const auto& product) { run(product, kernel, {}, draw(1, 3), draw_caches()); });
  });
}

TEST(NativePlans, ForcedOnesAgreeWithBlis) {
  for_all_kernels([]<class T>(const Kernel<T>& kernel) {
    PlanRequest request = draw_flag() ? draw_request(false) : PlanRequest{};
    request.form = draw_flag() ? TileForm::dot : TileForm::broadcast;
    request.transposed = draw_flag();
    request.buffered = draw_flag();
    request.split = Shape{draw(1, 3), draw(1, 3), draw(1, 3)};
    request.edge = draw_flag() ? 0 : draw(1, 20);
    return agrees_with_blis<T>(
        draw_case(), [&](const auto& product) { run(product, kernel, request, draw(1, 2), draw_caches()); });
  });
}

TEST(NativePlans, BitsNeverDependOnTheThreads) {
  for_all_kernels([]<class T>(const Kernel<T>& kernel) {
    Case spec = draw_any_shape();
    spec.values = Values::real;
    const HostCaches caches = draw_caches();
    const Operands<T> alone(spec);
    const Operands<T> shared(spec);
    run(alone.product(), kernel, {}, 1, caches);
    run(shared.product(), kernel, {}, draw_from(std::array{2, 3, 7}), caches);
    return alone.c.same_bits(shared.c);
  });
}

TEST(NativePlans, ReplayFromTheirText) {
  for_all_kernels([]<class T>(const Kernel<T>& kernel) {
    Case spec = draw_any_shape();
    spec.values = Values::real;
    const HostCaches caches = draw_caches();
    const Operands<T> first(spec);
    const Operands<T> again(spec);
    const NativePlan plan = run(first.product(), kernel, {}, draw(1, 2), caches);
    run(again.product(), kernel, parse_plan_request(to_text(plan.nest.block), to_text(plan)), 1, caches);
    return first.c.same_bits(again.c);
  });
}

NativePlan plan_for(const Shape& shape, bool a_by_rows, bool b_by_rows, Index threads) {
  using Strides = ProductLayout::Strides;
  const ProductLayout layout{shape,
                             a_by_rows ? Strides{shape.k, 1} : Strides{1, shape.m},
                             b_by_rows ? Strides{1, shape.n} : Strides{shape.k, 1},
                             {1, shape.m}};
  return choose_native_plan(layout, {}, KernelTraits(*supported_kernels<double>().front()), threads);
}

TEST(NativePlans, ScratchStaysBounded) {
  for_all([] {
    const auto side = [] { return draw_flag() ? draw(1, 40) : Index{1} << draw(0, 30); };
    const Shape shape{side(), side(), side()};
    const NativePlan plan = plan_for(shape, draw_flag(), draw_flag(), 2);
    return native_scratch_bytes(plan, shape, 2, 8) <= 32 << 20;
  });
}

TEST(NativePlans, ALongKUsesEveryCore) {
  const Shape shape{32, 32, 1'000'000};
  EXPECT_GE(plan_for(shape, false, false, 64).split.k, 64);
  EXPECT_GE(useful_threads(estimated_cycles(shape, KernelTraits(*supported_kernels<double>().front()))), 64);
}

TEST(CpuQuota, IsTheLeastUpTheTreeInEitherVersion) {
  namespace fs = std::filesystem;
  const fs::path root = fs::path(testing::TempDir()) / ("weft-quota-" + std::to_string(getpid()));
  const auto write = [&](const fs::path& file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  write("proc/self/cgroup", "0::/pod/job\n");
  write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  write("sys/fs/cgroup/pod/cpu.max", "350000 100000\n");
  EXPECT_EQ(cpu_quota(root), 3);
  write("proc/self/cgroup", "4:cpuset:/\n3:cpu,cpuacct:/seen:from/outside\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota(root), 1);
  fs::remove_all(root);
}

TEST(ThreadLease, GivesATinyProductOneThread) { EXPECT_EQ(ThreadLease(1000, 64).threads(), 1); }

TEST(ThreadLease, RunsShortProductsAloneAfterStalls) {
  const auto threads_after = [](int stalls, double cycles) {
    return in_child([&] {
      for (int stall = 0; stall < stalls; ++stall) report_stall(std::chrono::milliseconds(50));
      return ThreadLease(cycles, 2).threads();
    });
  };
  if (threads_after(0, 1e6) == 1) GTEST_SKIP() << "this process has had threads, so its children get none";
  EXPECT_EQ(threads_after(1, 1e6), 2);
  EXPECT_EQ(threads_after(100, 1e6), 1);
  EXPECT_EQ(threads_after(100, 1e9), 2);
}

}  // namespace
}  // namespace weft::test

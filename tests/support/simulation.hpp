// Simulations for tests, each in a process of its own.
#pragma once

#include "cli/machine_file.hpp"
#include "distribution/planner.hpp"
#include "model/plan_text.hpp"
#include "sim/simulate.hpp"
#include "tests/support/guarded.hpp"

namespace weft::test {

inline Machine redefine(const std::vector<std::string>& settings = {}) {
  return cli::load_machine({"redefine", settings});
}

template <class T>
sim::Counters simulate(const Machine& machine, const Product<T>& product, const PlanRequest& request = {},
                       sim::Mode mode = sim::Mode::with_data) {
  const Plan plan =
      plan_for_machine(machine, dtype_of<T>, {product.c.rows, product.c.cols, product.a.cols}, request);
  return in_child([&] {
    const Kernel<T>& kernel = *supported_kernels<T>().front();
    sim::Session session(machine, plan, dtype_of<T>, product.shape().k, KernelTraits(kernel), mode);
    return sim::simulate(session, kernel, product);
  });
}

/// Timing only, in f32. `block` and `plan` are as on the command line.
inline sim::Counters time_of(const Machine& machine, const Shape& shape, std::string_view block = "",
                             std::string_view plan = "", std::string_view place = "") {
  const Product<float> product{1, View<const float>::column_major({}, shape.m, shape.k),
                               View<const float>::column_major({}, shape.k, shape.n), 0,
                               View<float>::column_major({}, shape.m, shape.n)};
  PlanRequest request = parse_plan_request(block, plan);
  request.placement = parse_placement(place);
  return simulate(machine, product, request, sim::Mode::timing_only);
}

}  // namespace weft::test

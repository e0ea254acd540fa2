// Simulations for tests, each in a process of its own.
#pragma once

#include "cli/machine_file.hpp"
#include "distribution/planner.hpp"
#include "model/plan_text.hpp"
#include "sim/simulate.hpp"
#include "tests/support/child.hpp"

namespace weft::test {

inline Machine redefine(const std::vector<std::string>& settings = {}) {
  return cli::load_machine({"redefine", settings});
}

template <class T>
Task task_of(const Product<T>& product) {
  return {dtype_of<T>, {product.c.rows, product.c.cols, product.a.cols}, product.beta != T{0}};
}

template <class T>
sim::Counters simulate(const Machine& machine, const Candidate& candidate, const Product<T>& product,
                       sim::Mode mode = sim::Mode::with_data) {
  return in_child([&] {
    const Kernel<T>& kernel = *supported_kernels<T>().front();
    const Schedule schedule = candidate.schedule(product.shape());
    sim::Session session(machine, schedule, dtype_of<T>, KernelTraits(kernel), mode);
    return sim::simulate(session, kernel, product);
  });
}

template <class T>
sim::Counters simulate(const Machine& machine, const Product<T>& product, const PlanRequest& request = {},
                       sim::Mode mode = sim::Mode::with_data) {
  return simulate(machine, plan_for_machine(machine, task_of(product), request).front(), product, mode);
}

/// Timing only, in f32.
inline sim::Counters time_of(const Machine& machine, const Shape& shape, const PlanRequest& request) {
  const Product<float> product{1, View<const float>::column_major({}, shape.m, shape.k),
                               View<const float>::column_major({}, shape.k, shape.n), 0,
                               View<float>::column_major({}, shape.m, shape.n)};
  return simulate(machine, product, request, sim::Mode::timing_only);
}

/// With stationary C on the machine's own grid. The rest is as on the command line.
inline sim::Counters time_of(const Machine& machine, const Shape& shape, std::string_view block = "",
                             std::string_view plan = "", std::string_view place = "") {
  PlanRequest request = parse_plan_request(block, plan);
  request.algorithm = Algorithm::c;
  request.grid = machine.grid;
  request.placement = parse_placement(place);
  return time_of(machine, shape, request);
}

}  // namespace weft::test

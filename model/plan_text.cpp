#include "model/plan_text.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <vector>

#include "model/error.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr std::array<std::string_view, 2> order_names{"n", "m"};
constexpr std::array<std::string_view, 3> collective_names{"ring", "doubling", "multicast"};
constexpr std::array<std::string_view, 5> algorithm_names{"c", "a", "b", "3d", "auto"};
constexpr std::array<std::string_view, 2> distribution_names{"uniform", "weighted"};
constexpr std::array<std::string_view, 3> objective_names{"time", "energy", "edp"};
constexpr std::array<std::string_view, 2> place_names{"dram", "local"};
constexpr std::array<std::string_view, 2> form_names{"broadcast", "dot"};
constexpr std::array<std::string_view, 2> flag_names{"no", "yes"};
constexpr std::array<std::string_view, 4> packing_names{"none", "a", "b", "a+b"};
constexpr std::array<std::string_view, 4> loop_names{"jc", "ic", "jr", "ir"};
constexpr std::array loop_flags{&Forks::jc, &Forks::ic, &Forks::jr, &Forks::ir};

using Reader = std::function<void(std::string_view value, std::string_view what)>;

struct Field {
  std::string_view key;
  Reader read;
};

Reader integer(std::optional<Index>& field, Index least = 1, Index most = max_extent) {
  return [&field, least, most](auto value, auto what) { field = parse_integer(value, what, least, most); };
}

template <class Enum>
Reader choice(std::optional<Enum>& field, std::span<const std::string_view> names) {
  return [&field, names](auto value, auto what) { field = Enum(parse_choice(value, names, what)); };
}

Forks parse_forks(std::string_view text, std::string_view what) {
  Forks forks;
  if (lower_case(text) == "none") return forks;
  for (const auto& loop : split(text, '+')) forks.*loop_flags[parse_choice(loop, loop_names, what)] = true;
  return forks;
}

Packing parse_packing(std::string_view text, std::string_view what) {
  const std::size_t bits = parse_choice(text, packing_names, what);
  return {(bits & 1) != 0, (bits & 2) != 0};
}

void read_fields(std::string_view text, std::string_view option, const std::vector<Field>& fields) {
  std::vector<std::string_view> keys;
  keys.reserve(fields.size());
  for (const Field& field : fields) keys.push_back(field.key);
  for (const std::string& item : split(text, ',')) {
    if (item.empty()) continue;
    const auto [key, value] = parse_assignment(item, option);
    const auto found = std::find(keys.begin(), keys.end(), lower_case(key));
    if (found == keys.end()) {
      if (option == "--plan" && key.size() == 2)
        throw InputError("--plan: '{0}' is no key of it; block sizes go in --block", key);
      throw InputError("{}: unknown key '{}'; did you mean '{}'? The keys are {}", option, key,
                       nearest(key, keys), fmt::join(keys, ", "));
    }
    fields[static_cast<std::size_t>(found - keys.begin())].read(value, fmt::format("{} {}", option, key));
  }
}

}  // namespace

PlanRequest parse_plan_request(std::string_view block, std::string_view plan) {
  PlanRequest request;
  read_fields(block, "--block",
              {{"mr", integer(request.mr)},
               {"nr", integer(request.nr)},
               {"kc", integer(request.kc)},
               {"mc", integer(request.mc)},
               {"nc", integer(request.nc)}});
  read_fields(plan, "--plan",
              {{"order", choice(request.order, order_names)},
               {"forks", [&](auto value, auto what) { request.forks = parse_forks(value, what); }},
               {"grid", [&](auto value, auto what) { request.grid = parse_grid(value, what, max_nodes); }},
               {"layers", integer(request.layers, 1, max_nodes)},
               {"panel", integer(request.panel)},
               {"lookahead", integer(request.lookahead, 0, max_lookahead)},
               {"tile_m", integer(request.tile_m)},
               {"tile_n", integer(request.tile_n)},
               {"collective", choice(request.collective, collective_names)},
               {"pack", [&](auto value, auto what) { request.pack = parse_packing(value, what); }},
               {"form", choice(request.form, form_names)},
               {"transposed", choice(request.transposed, flag_names)},
               {"buffered", choice(request.buffered, flag_names)},
               {"edge", integer(request.edge, 0)},
               {"split", [&](auto value, auto what) { request.split = parse_shape(value, what); }}});
  return request;
}

std::optional<Algorithm> parse_algorithm(std::string_view text) {
  const std::size_t choice = parse_choice(text, algorithm_names, "--algorithm");
  return algorithm_names[choice] == "auto" ? std::nullopt : std::optional(Algorithm(choice));
}

Objective parse_objective(std::string_view text) {
  return Objective(parse_choice(text, objective_names, "--objective"));
}

PlanRequest request_for(const Plan& plan) {
  PlanRequest request = parse_plan_request(to_text(plan.nest.block), to_text(plan));
  request.algorithm = plan.algorithm;
  request.weighted = plan.weighted;
  request.placement = plan.placement;
  return request;
}

bool parse_weighted(std::string_view text) {
  return parse_choice(text, distribution_names, "--distribution") == 1;
}

Placement parse_placement(std::string_view text) {
  Placement placement;
  const auto place = [](bool& is_local) -> Reader {
    return [&is_local](auto value, auto what) { is_local = parse_choice(value, place_names, what) == 1; };
  };
  read_fields(text, "--place",
              {{"a", place(placement.a_is_local)},
               {"b", place(placement.b_is_local)},
               {"c", place(placement.c_is_local)}});
  return placement;
}

Shape parse_shape(std::string_view text, std::string_view what) {
  const auto sides = split(lower_case(text), 'x');
  if (sides.size() != 3) throw InputError("{} is '{}'; write three numbers as MxNxK", what, text);
  const auto side = [&](std::size_t axis) {
    return parse_integer(sides[axis], fmt::format("{}'s {}", what, "MNK"[axis]), 1);
  };
  return {side(0), side(1), side(2)};
}

GridShape parse_grid(std::string_view text, std::string_view what, Index longest_side) {
  const auto sides = split(lower_case(text), 'x');
  if (sides.size() != 2) throw InputError("{} is '{}'; write ROWSxCOLS, such as 2x3", what, text);
  return {parse_integer(sides[0], fmt::format("{}'s row count", what), 1, longest_side),
          parse_integer(sides[1], fmt::format("{}'s column count", what), 1, longest_side)};
}

std::string_view to_text(Algorithm algorithm) { return algorithm_names[static_cast<std::size_t>(algorithm)]; }

std::string_view to_text(Objective objective) { return objective_names[static_cast<std::size_t>(objective)]; }

std::string_view distribution_text(bool weighted) { return distribution_names[weighted ? 1 : 0]; }

std::string to_text(const Blocking& block) {
  return fmt::format("mr={},nr={},kc={},mc={},nc={}", block.mr, block.nr, block.kc, block.mc, block.nc);
}

std::string to_text(const Forks& forks) {
  std::vector<std::string_view> forked;
  for (std::size_t loop = 0; loop < loop_names.size(); ++loop) {
    if (forks.*loop_flags[loop]) forked.push_back(loop_names[loop]);
  }
  return forked.empty() ? "none" : fmt::format("{}", fmt::join(forked, "+"));
}

std::string_view to_text(Order order) { return order_names[static_cast<std::size_t>(order)]; }

std::string to_text(const GridShape& grid) { return fmt::format("{}x{}", grid.rows, grid.cols); }

std::string to_text(const NestPlan& nest) {
  return fmt::format("order={},forks={}", to_text(nest.order), to_text(nest.forks));
}

std::string to_text(const Shape& shape) { return fmt::format("{}x{}x{}", shape.m, shape.n, shape.k); }

std::string to_text(const NativePlan& plan) {
  const NestPlan& nest = plan.nest;
  return fmt::format("{},pack={},form={},transposed={},split={},buffered={},edge={}", to_text(nest),
                     packing_names[(nest.pack.a ? 1 : 0) + (nest.pack.b ? 2 : 0)],
                     form_names[static_cast<std::size_t>(nest.form)], flag_names[plan.transposed ? 1 : 0],
                     to_text(plan.split), flag_names[plan.buffered ? 1 : 0], plan.edge.rows);
}

std::string to_text(const Placement& placement) {
  const auto name = [](bool is_local) { return place_names[is_local ? 1 : 0]; };
  return fmt::format("a={},b={},c={}", name(placement.a_is_local), name(placement.b_is_local),
                     name(placement.c_is_local));
}

std::string to_text(const Plan& plan) {
  std::string text =
      fmt::format("grid={},layers={},{},panel={},lookahead={},tile_m={},tile_n={}", to_text(plan.grid),
                  plan.layers, to_text(plan.nest), plan.step.k, plan.lookahead, plan.step.m, plan.step.n);
  if (plan.collective)
    text += fmt::format(",collective={}", collective_names[static_cast<std::size_t>(*plan.collective)]);
  return text;
}

}  // namespace weft

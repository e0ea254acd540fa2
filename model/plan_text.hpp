// Plans as text: the values of --block, --plan and --grid.
#pragma once

#include <string>
#include <string_view>

#include "model/objective.hpp"

namespace weft {

inline constexpr Index max_grid_side = 64;
inline constexpr Index max_nodes = 1 << 24;

/// Reads "kc=40,mc=130" and "order=m,forks=jr". Either may be empty.
PlanRequest parse_plan_request(std::string_view block, std::string_view plan);

/// Nothing for "auto".
std::optional<Algorithm> parse_algorithm(std::string_view text);

Objective parse_objective(std::string_view text);

/// One that leaves nothing of `plan` open.
PlanRequest request_for(const Plan& plan);

/// Reads "uniform" or "weighted".
bool parse_weighted(std::string_view text);

/// Reads "a=local,c=dram".
Placement parse_placement(std::string_view text);

/// Reads "4x5x6". `what` names the input in the error.
Shape parse_shape(std::string_view text, std::string_view what);

/// Reads "2x3".
GridShape parse_grid(std::string_view text, std::string_view what = "--grid",
                     Index longest_side = max_grid_side);

// Each of these is read back by the functions above.
std::string_view to_text(Algorithm algorithm);
std::string_view to_text(Objective objective);
std::string_view distribution_text(bool weighted);
std::string to_text(const Blocking& block);
std::string to_text(const Forks& forks);
std::string_view to_text(Order order);
std::string to_text(const GridShape& grid);
std::string to_text(const Shape& shape);
std::string to_text(const Placement& placement);
std::string to_text(const NestPlan& nest);    ///< its order and forks
std::string to_text(const NativePlan& plan);  ///< all but the blocking
std::string to_text(const Plan& plan);        ///< what --plan takes

}  // namespace weft

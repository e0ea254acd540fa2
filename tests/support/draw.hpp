// Random inputs, for use inside a RapidCheck property.
#pragma once

#include <functional>

#include "model/plan.hpp"
#include "tests/support/operands.hpp"

namespace weft::test {

/// Fails the current test unless `property` returns true for every draw.
void for_all(const std::function<bool()>& property);

Index draw(Index least, Index most);
inline bool draw_flag() { return draw(0, 1) == 1; }

template <class Container>
auto draw_from(const Container& items) {
  return items[static_cast<std::size_t>(draw(0, std::ssize(items) - 1))];
}

/// Calls `visitor` with a zero of a random element type.
template <class Visitor>
bool with_any_type(Visitor&& visitor) {
  return visit(draw_from(dtypes), visitor);
}

/// Sizes favour 0, 1 and primes.
Case draw_case(Index largest = 70);

/// Any part of a plan for the five loops, and with `for_grid` for eSUMMA too.
PlanRequest draw_request(bool for_grid);

GridShape draw_grid();

}  // namespace weft::test

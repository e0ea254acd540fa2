#include "tests/support/draw.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace weft::test {
namespace {

Index draw_size(Index largest) {
  constexpr std::array<Index, 14> awkward{0, 1, 1, 2, 3, 5, 7, 13, 17, 31, 37, 61, 67, 131};
  return draw_flag() ? std::min(draw_from(awkward), largest) : draw(1, largest);
}

Storing draw_layout() {
  return {.row_major = draw_flag(),
          .padding = draw_flag() ? 0 : draw(1, 9),
          .spacing = draw(0, 5) == 5 ? 3 : 1,
          .conjugated = draw_flag()};
}

c64 draw_scalar() { return draw_from(std::array<c64, 6>{1, 0, 1, -1, {0.5, 2}, {-2, 0.25}}); }

std::optional<Index> maybe(Index least, Index most) {
  return draw(0, 2) == 0 ? std::nullopt : std::optional(draw(least, most));
}

}  // namespace

void for_all(const std::function<bool()>& property) {
  EXPECT_TRUE(rc::check([&] { return property(); }));
}

Index draw(Index least, Index most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

Case draw_case(Index largest) {
  Case spec{{draw_size(largest), draw_size(largest), draw_size(largest)},
            draw_layout(),
            draw_layout(),
            draw_layout(),
            draw_scalar(),
            draw_scalar()};
  spec.c.conjugated = false;
  spec.seed = static_cast<unsigned>(draw(0, 1000));
  return spec;
}

PlanRequest draw_request(bool for_grid) {
  PlanRequest request;
  request.mr = maybe(1, draw_flag() ? 9 : 80);
  request.nr = maybe(1, draw_flag() ? 9 : 40);
  request.kc = maybe(1, 40);
  request.mc = maybe(1, 50);
  request.nc = maybe(1, 50);
  if (draw_flag()) request.order = draw_flag() ? Order::m : Order::n;
  if (draw_flag()) request.forks = Forks{draw_flag(), draw_flag(), draw_flag(), draw_flag()};
  if (!for_grid) return request;
  if (draw_flag()) request.panel = request.kc.value_or(7) * draw(1, 3);
  request.lookahead = maybe(0, 3);
  request.tile_m = maybe(2, 20);
  request.tile_n = maybe(2, 20);
  return request;
}

GridShape draw_grid() {
  return draw_from(std::array<GridShape, 6>{{{1, 1}, {2, 3}, {3, 5}, {4, 4}, {7, 1}, {1, 2}}});
}

}  // namespace weft::test

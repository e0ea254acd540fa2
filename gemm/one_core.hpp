// A team that costs nothing, for products that enter the nest at the macro-kernel.
#pragma once

#include "model/index.hpp"

namespace weft {

struct OneCore {
  static Index cores() { return 1; }

  template <class Body>
  static void loop(Index extent, Index step, bool /*fork*/, Body&& body) {
    Index begin = 0;
    do body(OneCore{}, trip_at(begin, step, extent));
    while ((begin += step) < extent);
  }

  template <class Work, class Action>
  static void perform(const Work& /*work*/, Action&& action) {
    action();
  }
};

}  // namespace weft

#include "distribution/estimate.hpp"

#include <numeric>

#include "distribution/rehearsal.hpp"

namespace weft {
namespace {

/// How many nodes' homes a block draws on along one axis.
Index sources_along(const Axis& home, const Deal& work, Index extent) {
  if (const auto further = home.within(work))
    return std::min(further->map.parts(), ceil_div(extent, further->map.block()));
  const IndexMap& map = home.outer.map;
  const bool elemental =
      map.block() == 1 && work.map.block() == 1 && !map.is_weighted() && !work.map.is_weighted();
  const Index parts = home.parts() / (elemental ? std::gcd(home.parts(), work.map.parts()) : 1);
  return std::min({parts, extent, ceil_div(extent * work.map.parts(), map.block())});
}

class Estimator {
 public:
  Estimator(const Schedule& schedule, bool reads_c, const Prices& prices)
      : schedule_(schedule), reads_c_(reads_c), prices_(prices) {
    result_.lines.reserve(8);
  }

  Estimate run(double hopeless) {
    const Trips& trips = schedule_.trips();
    PricesByKind kinds;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      Shape size;
      Trips count;
      for (const Dimension axis : dimensions) {
        const bool last = (kind >> axis & 1) != 0;
        size[axis] = last ? schedule_.share()[axis] - (trips[axis] - 1) * schedule_.block()[axis]
                          : schedule_.block()[axis];
        count[axis] = last ? 1 : trips[axis] - 1;
      }
      if (count.multiply_adds() > 0) price_step(kinds[kind], size, count.multiply_adds());
    }
    const Overheads overheads = prices_.overheads();
    const double busy = overheads.start_cycles + core_cycles_;
    result_.is_only_a_bound = busy > hopeless;
    result_.score = result_.cycles =
        result_.is_only_a_bound ? busy : rehearse(schedule_, reads_c_, kinds, overheads);
    return std::move(result_);
  }

 private:
  Price listed(const Move& move, const Price& each, double times) {
    auto line = std::find_if(result_.lines.begin(), result_.lines.end(), [&](const Estimate::Line& known) {
      return known.move.stage == move.stage && known.move.role == move.role;
    });
    if (line == result_.lines.end()) line = result_.lines.insert(line, {move});
    core_cycles_ += times * (each.core + each.finish);
    line->times += times;
    line->cycles += times * each.total();
    result_.traffic.add(each.traffic, times);
    return each;
  }

  Price price(const Move& move, double times) {
    return listed(move, prices_.of_move(schedule_, move), times);
  }

  /// A block in parcels, one for each node that has some of it at home.
  Move in_parcels(Stage stage, Role role, const Shape& size) const {
    const Sides sides = sides_of(role);
    const Layout& home = schedule_.home(role);
    const Index rows = sources_along(home.rows, schedule_.work(sides.rows), size[sides.rows]);
    const Index cols = sources_along(home.cols, schedule_.work(sides.cols), size[sides.cols]);
    if (rows * cols == 0) return {stage, role, 0, {}};
    const Index elements = ceil_div(size[sides.rows], rows) * ceil_div(size[sides.cols], cols);
    if (schedule_.route(role) == Route::grouped) return {stage, role, elements, schedule_.group(role)};
    return {stage,
            role,
            elements,
            {rows * cols, std::max<Index>(schedule_.distribution().nodes() / (rows * cols), 1)}};
  }

  void price_inflow(StepPrices& step, Role role, const Shape& size, double times) {
    const Route route = schedule_.route(role);
    const Move move =
        in_parcels(route == Route::exchanged ? Stage::all_to_all : Stage::all_gather, role, size);
    if (route != Route::exchanged) step.fetch[role] = price({Stage::fetch, role, move.elements, {}}, times);
    if (route != Route::kept) step.collective[role] = price(move, times);
  }

  /// `adding` is the share of the blocks that are added to what is at home.
  void price_outflow(StepPrices& step, const Shape& size, double times, double adding) {
    const bool kept = schedule_.route(Role::c) == Route::kept;
    Move sum = in_parcels(Stage::reduce_scatter, Role::c, size);
    sum.adds_to_c = adding >= 0.5;
    const bool moved = kept || !schedule_.is_placed(Role::c);
    if (moved && adding > 0)
      step.fetch[Role::c] = price({Stage::fetch, Role::c, sum.elements, {}}, times * adding);
    if (!kept) step.collective[Role::c] = price(sum, times);
    if (moved) step.store = price({Stage::store, Role::c, sum.elements, {}}, times);
  }

  void price_step(StepPrices& step, const Shape& size, double count) {
    for (const Role role : {Role::a, Role::b}) {
      if (!schedule_.is_in_place(role)) price_inflow(step, role, size, count / real(schedule_.stay(role)));
    }
    const Index stay = schedule_.stay(Role::c);
    const double adding = reads_c_ ? 1 : 1 - real(stay) / real(schedule_.trips().k);
    const bool updates_c = stay > 1 || (schedule_.route(Role::c) == Route::kept && adding > 0);
    step.update = listed({}, prices_.of_update(schedule_, {size, updates_c}), count);
    if (!schedule_.is_in_place(Role::c)) price_outflow(step, size, count / real(stay), adding);
  }

  const Schedule& schedule_;
  bool reads_c_;
  const Prices& prices_;
  Estimate result_;
  double core_cycles_ = 0;
};

}  // namespace

Estimate estimate(const Schedule& schedule, bool reads_c, const Prices& prices, double hopeless) {
  return Estimator(schedule, reads_c, prices).run(hopeless);
}

}  // namespace weft

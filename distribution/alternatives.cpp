#include "distribution/alternatives.hpp"

namespace weft {
namespace {

class Alternatives {
 public:
  Alternatives(const MachineFit& fit, const Draft& draft, bool fine)
      : fit_(fit),
        machine_(fit.machine()),
        request_(fit.request()),
        draft_(draft),
        plan_(fit.plan_of(draft)),
        fine_(fine) {}

  std::vector<Draft> of(Aspect aspect) {
    switch (aspect) {
      case Aspect::lookahead:
        for (const Index lookahead : {0, 1, 2, fine_ ? 3 : 2}) add().lookahead = lookahead;
        break;
      case Aspect::collective:
        for (const Collective collective : {Collective::ring, Collective::doubling})
          add().collective = collective;
        if (machine_.noc.multicast) add().collective = Collective::multicast;
        break;
      case Aspect::tile: add_tiles(); break;
      case Aspect::depth: add_depths(); break;
      case Aspect::blocks: add_blocks(); break;
      case Aspect::loops: add_loops(); break;
      default: add_steps(Dimension(aspect));
    }
    return std::move(all_);
  }

 private:
  Draft& add() { return all_.emplace_back(draft_); }
  Index trips(Dimension axis) const { return ceil_div(fit_.share()[axis], draft_.step[axis]); }

  void add_steps(Dimension axis) {
    if (request_.step(axis)) return;
    const Index share = fit_.share()[axis];
    const auto add_step = [&](Index step) { add().step[axis] = std::clamp<Index>(step, 1, share); };
    const Index now = trips(axis);
    for (const Index count : {Index{1}, now / 2, now - std::max<Index>(now / 4, 1),
                              now + std::max<Index>(now / 3, 1), 2 * now, 4 * now}) {
      if (count > 0) add_step(fit_.step_for(draft_, axis, count));
    }
    // A whole number of register tiles for each core, or of the deepest kc blocks.
    const Index tile = axis == m_axis ? draft_.tile.mr : axis == n_axis ? draft_.tile.nr : 1;
    const Index unit = axis == k_axis ? draft_.deepest_kc : machine_.cores_per_node * tile;
    const Index step = draft_.step[axis];
    add_step(round_up(step, unit));
    add_step(whole_units(step, unit));
    if (fine_) {
      for (const Index change : {-8, -4, -2, -1, 1, 2, 4, 8}) add_step(step + change * tile);
    }
    // Smaller shares have smaller blocks, and those should be whole register tiles too.
    if (const Index least = fit_.least_weighted_share(axis); least < share && axis != k_axis) {
      const Index own = ceil_div(step * least, share);
      for (const Index whole : {tile, unit}) {
        for (const Index rounded : {round_up(own, whole), whole_units(own, whole)})
          add_step(rounded * share / least);
      }
    }
  }

  /// In whole vectors, or whole blocks of a matrix engine, and without spilling unless the user's side must.
  void add_tiles() {
    const CoreSpec& core = machine_.core;
    const Index lanes = std::max<Index>(core.vector_bytes / fit_.dtype().bytes(), 1);
    const auto sides = [&](const std::optional<Index>& fixed, Index now, Index unit, Index share) {
      std::vector<Index> all{now};
      if (fixed) return all;
      const Index units = ceil_div(now, unit);
      for (const Index count : {units - 2, units - 1, units + 1, units + 2, units / 2, 2 * units}) {
        if (count > 0 && (count - 1) * unit < share) all.push_back(std::min(count * unit, share));
      }
      return all;
    };
    const Index side = core.matrix_side;
    for (const Index mr : sides(request_.mr, draft_.tile.mr, side > 0 ? side : lanes, fit_.share().m)) {
      for (const Index nr : sides(request_.nr, draft_.tile.nr, std::max<Index>(side, 1), fit_.share().n)) {
        const Index needed = registers_needed({mr, nr}, core, fit_.dtype());
        const Index now = registers_needed(draft_.tile, core, fit_.dtype());
        if (needed > std::max(core.registers + (fine_ ? 4 : 0), now) || (!fine_ && 3 * needed < 2 * now))
          continue;
        Draft& added = add();
        added.tile = {mr, nr};
        added.deepest_kc = fit_.deepest_kc(added.tile);
        for (const Dimension axis : {m_axis, n_axis})
          added.step[axis] = fit_.step_for(added, axis, trips(axis));
      }
    }
  }

  /// The panel follows kc, or keeps its depth.
  void add_depths() {
    if (request_.kc) return;
    const Index kc = plan_.nest.block.kc;
    std::vector<Index> depths{
        kc / 2, kc * 3 / 4, kc * 7 / 8, kc * 9 / 8, kc * 4 / 3, 2 * kc, fit_.deepest_kc(draft_.tile)};
    if (fine_)
      depths.insert(depths.end(), {kc - 4, kc - 2, kc - 1, kc + 1, kc + 2, kc + 4, round_up(kc + 1, 8),
                                   whole_units(kc - 1, 8)});
    for (const Index wanted : depths) {
      const Index depth = std::clamp<Index>(wanted, 1, fit_.share().k);
      add().deepest_kc = depth;
      Draft& following = add();
      following.deepest_kc = depth;
      following.step.k = std::min(depth * ceil_div(plan_.step.k, kc), fit_.share().k);
      following.is_even = following.is_even && !fine_;
    }
  }

  void add_blocks() {
    const Blocking& block = plan_.nest.block;
    const auto add_sides = [&](Index Draft::*side, Index now, Index tile, Index step) {
      // Or so few rows that the packed block stays in L1.
      const Index in_l1 = machine_.l1.bytes / 2 / (block.kc * fit_.dtype().bytes());
      for (const Index rows :
           {max_extent, 2 * now, now / 2, ceil_div(step, machine_.cores_per_node), in_l1, in_l1 * 3 / 2})
        add().*side = std::max(rows, tile);
      for (const Index tiles : {-4, -1, 1, 4}) {
        if (!fine_ || now + tiles * tile < 1) continue;
        add().*side = round_up(now, tile) + tiles * tile;
        all_.back().is_even = false;
      }
    };
    // Or each core packs such a block for itself, shallow enough to hold a few micro-panels.
    for (const Index panels : {2, 4, 6}) {
      for (const Order order : {Order::n, Order::m}) {
        Draft& own = add();
        Index& rows = order == Order::n ? own.most_mc : own.most_nc;
        own.most_mc = own.most_nc = max_extent;
        rows = panels * (order == Order::n ? block.mr : block.nr);
        own.deepest_kc = std::max<Index>(machine_.l1.bytes / 2 / (rows * fit_.dtype().bytes()), 1);
        own.order = order;
        own.forks = Forks{.jc = order == Order::m, .ic = order == Order::n};
      }
    }
    if (!request_.mc) add_sides(&Draft::most_mc, block.mc, block.mr, plan_.step.m);
    if (!request_.nc) add_sides(&Draft::most_nc, block.nc, block.nr, plan_.step.n);
  }

  void add_loops() {
    std::vector<std::optional<Forks>> choices{std::nullopt,      Forks{.jr = true}, Forks{.ir = true},
                                              Forks{.ic = true}, Forks{.jc = true}, Forks{}};
    for (int bits = 0; fine_ && bits < 16; ++bits)
      choices.emplace_back(Forks{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0});
    if (request_.forks || machine_.cores_per_node == 1) choices.resize(1);
    for (const Order order : {Order::n, Order::m}) {
      for (const std::optional<Forks>& forks : choices) {
        add().order = order;
        all_.back().forks = forks;
      }
    }
  }

  const MachineFit& fit_;
  const Machine& machine_;
  const PlanRequest& request_;
  const Draft& draft_;
  Plan plan_;
  bool fine_;
  std::vector<Draft> all_;
};

}  // namespace

std::vector<Draft> alternatives(const MachineFit& fit, const Draft& draft, Aspect aspect, bool fine) {
  return Alternatives(fit, draft, fine).of(aspect);
}

}  // namespace weft

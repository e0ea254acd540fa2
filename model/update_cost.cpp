#include "model/update_cost.hpp"

#include "model/cache_reuse.hpp"
#include "model/core_cost.hpp"
#include "model/footprint.hpp"

namespace weft {
namespace {

/// A loop whose trips run one after another. `body` takes a trip's size.
template <class Body>
NodeCost repeated(Index extent, Index step, Body&& body) {
  NodeCost cost;
  if (extent >= step) cost.add(body(step), real(extent / step));
  if (extent % step > 0) cost.add(body(extent % step));
  return cost;
}

/// In lines.
struct Misses {
  double read = 0;
  double written = 0;
};

/// The costs of a node's steps, whatever loops they are in.
class Cores {
 public:
  Cores(const Machine& machine, const Dtype& dtype) : machine_(machine), dtype_(dtype) {}

  /// A loop that may fork. `body` takes the extent of one worker's run of trips, and its cores.
  template <class Body>
  NodeCost forked(Index extent, Index step, bool fork, Index cores, Body&& body) const {
    const Index trips = ceil_div(extent, step);
    if (!fork || cores == 1 || trips <= 1) return body(extent, cores);
    const Index workers = std::min(cores, trips);
    const Index each = trips / workers;
    const Index longer = trips % workers;
    const Index last = extent - (trips - each) * step;
    NodeCost all;
    double slowest = 0;
    const auto run = [&](Index count, Index size) {
      if (count == 0) return;
      const NodeCost one = body(size, cores / workers);
      slowest = std::max(slowest, one.cycles);
      all.add(one, real(count));
    };
    run(longer, (each + 1) * step);
    run(workers - longer - (last < each * step ? 1 : 0), each * step);
    run(last < each * step ? 1 : 0, last);
    all.tasks += real(trips);
    all.cycles = machine_.orchestrator.fork_cycles(
        workers, std::max(slowest, all.local_bytes / machine_.local.bytes_per_cycle), all.tasks, all.cycles);
    return all;
  }

  template <class Work>
  NodeCost instructions(const Work& work) const {
    const CoreCost core = core_cost(work, machine_, dtype_);
    return {.cycles = core.cycles, .l1_bytes = core.l1_bytes};
  }

  /// With a cache for L1, each miss takes time, and so does the transfer of each line that was dirtied.
  NodeCost missing(NodeCost work, const Misses& lines) const {
    work.local_bytes = (lines.read + 2 * lines.written) * real(machine_.l1.line_bytes);
    const double misses = (lines.read + lines.written) * real(machine_.local.latency_cycles) +
                          work.local_bytes / machine_.local.bytes_per_cycle;
    work.cycles = machine_.core.prefetches ? std::max(work.cycles, misses) : work.cycles + misses;
    return work;
  }

  /// With a scratchpad, a step's bytes arrive during the step before, if there was one.
  NodeCost fed(NodeCost step, Index elements, bool first) const {
    step.local_bytes = real(elements * dtype_.bytes());
    const double transfer =
        real(machine_.local.latency_cycles) + step.local_bytes / machine_.local.bytes_per_cycle;
    step.cycles = first ? step.cycles + transfer : std::max(step.cycles, transfer);
    return step;
  }

 private:
  const Machine& machine_;
  const Dtype& dtype_;
};

/// Named for order n. For order m, the plan and the shape are mirrored, and C is seen transposed.
class NestCost {
 public:
  NestCost(const Machine& machine, const Dtype& dtype, const NestPlan& nest, const UpdateWork& work,
           const Pieces& pieces)
      : cores_(machine, dtype),
        l1_(machine.l1),
        l1_is_cache_(machine.l1.is_cache()),
        line_bytes_(real(machine.l1.line_bytes)),
        bytes_(dtype.bytes()),
        mirrored_(nest.order == Order::m),
        plan_(mirrored_ ? nest.mirrored() : nest),
        block_(plan_.block),
        shape_(mirrored_ ? work.shape.transposed() : work.shape),
        pieces_(mirrored_ ? Pieces{pieces.b, pieces.a} : pieces),
        reads_c_(work.reads_c) {}

  NodeCost five_loops(Index team) const {
    return cores_.forked(shape_.n, block_.nc, plan_.forks.jc, team, [&](Index run, Index cores) {
      return repeated(run, block_.nc, [&](Index cols) {
        const Index first = std::min(block_.kc, shape_.k);
        const auto at_depth = [&](Index depth) { return third_loop(cols, depth, true, cores); };
        if (reads_c_ || l1_is_cache_) return repeated(shape_.k, block_.kc, at_depth);
        return repeated(shape_.k - first, block_.kc, at_depth).add(third_loop(cols, first, false, cores));
      });
    });
  }

 private:
  /// The shares of the packed blocks that are not in L1 when they are next wanted.
  struct Cold {
    double a = 1;
    double b = 1;
  };

  /// Without a fork, nothing empties L1 between packing a block and using it.
  Cold cold_shares(const Shape& block, Index cores) const {
    const bool forks_inside = plan_.forks.jr || plan_.forks.ir;
    if (!l1_is_cache_ || (cores > 1 && plan_.forks.any() && (forks_inside || block.m > block_.mr))) return {};
    const auto load = [&](Index rows, Index side) {
      return l1_.load(real(round_up(rows, panel_width(side, rows)) * block.k * bytes_));
    };
    const double a = load(block.m, block_.mr);
    const double b = load(block.n, block_.nr);
    const double c = l1_.load(real(block.m * block.n * bytes_));
    return {l1_.evicted(a, a, std::min(b, load(1, block_.nr))), l1_.evicted(b, 2 * a, c)};
  }

  NodeCost third_loop(Index cols, Index depth, bool reads_c, Index team) const {
    const bool forks_here = plan_.forks.ic && team > 1 && shape_.m > block_.mc;
    const Cold alone = forks_here ? Cold{} : cold_shares({std::min(block_.mc, shape_.m), cols, depth}, team);
    return pack(cols, shape_.n, block_.nr, depth, pieces_.b, team, alone.b)
        .add(cores_.forked(shape_.m, block_.mc, plan_.forks.ic, team, [&](Index run, Index cores) {
          return repeated(run, block_.mc, [&](Index rows) {
            Cold cold = cold_shares({rows, cols, depth}, cores);
            const double first = forks_here ? 1 / real(ceil_div(run, block_.mc)) : 0;  // a worker starts cold
            cold.b += first * (1 - cold.b);
            // Between two packings of A comes the whole of B.
            return pack(rows, shape_.m, block_.mr, depth, pieces_.a, cores, std::max(cold.a, cold.b))
                .add(macro_kernel({rows, cols, depth}, reads_c, cores, cold));
          });
        }));
  }

  NodeCost macro_kernel(const Shape& block, bool reads_c, Index team, const Cold& cold) const {
    return cores_.forked(block.n, block_.nr, plan_.forks.jr, team, [&](Index run, Index cores) {
      if (!plan_.forks.ir || cores == 1 || block.m <= block_.mr)
        return tiles({block.m, run, block.k}, reads_c, cold);
      return repeated(run, block_.nr, [&](Index cols) {
        return cores_.forked(block.m, block_.mr, true, cores, [&](Index rows, Index /*cores*/) {
          return tiles({rows, cols, block.k}, reads_c, cold);
        });
      });
    });
  }

  NodeCost call(Index rows, Index cols, Index depth, bool reads_c) const {
    return cores_.instructions(
        TileWork{mirrored_ ? Shape{cols, rows, depth} : Shape{rows, cols, depth}, reads_c, {}, {}, {}});
  }

  /// One core's micro-kernel calls.
  NodeCost tiles(const Shape& part, bool reads_c, const Cold& cold) const {
    if (!l1_is_cache_) return fed_tiles(part, reads_c);
    const NodeCost calls = repeated(part.n, block_.nr, [&](Index cols) {
      return repeated(part.m, block_.mr, [&](Index rows) { return call(rows, cols, part.k, reads_c); });
    });
    return cores_.missing(calls, tile_misses(part, cold));
  }

  /// A micro-panel of B stays for a whole column of tiles, and one of A only if it is alone.
  NodeCost fed_tiles(const Shape& part, bool reads_c) const {
    const auto fed = [&](Index rows, Index cols, bool new_a, bool new_b, bool first) {
      return cores_.fed(call(rows, cols, part.k, reads_c),
                        ((new_a ? rows : 0) + (new_b ? cols : 0)) * part.k + (reads_c ? 2 : 1) * rows * cols,
                        first);
    };
    const Index top = std::min(block_.mr, part.m);
    const auto column = [&](Index cols, bool first) {
      return repeated(part.m - top, block_.mr,
                      [&](Index rows) { return fed(rows, cols, true, false, false); })
          .add(fed(top, cols, first || top < part.m, true, first));
    };
    const Index left = std::min(block_.nr, part.n);
    return repeated(part.n - left, block_.nr, [&](Index cols) { return column(cols, false); })
        .add(column(left, true));
  }

  Misses tile_misses(const Shape& part, const Cold& cold) const {
    const Index mr = std::min(block_.mr, part.m);
    const Index nr = std::min(block_.nr, part.n);
    const double down = real(ceil_div(part.m, mr));
    const double along = real(ceil_div(part.n, nr));
    const auto panel_lines = [&](Index side, Index width) {
      return real(part.k) * l1_.lines_of_each(side * bytes_, width * bytes_, width * bytes_);
    };
    const double a_panel = panel_lines(mr, panel_width(block_.mr, mr));
    const double b_panel = panel_lines(nr, panel_width(block_.nr, nr));
    const auto load = [&](double lines) { return l1_.load(lines * line_bytes_); };

    // C's columns, as it is stored: neighbouring tiles share the lines at their border.
    const Index c_stride = (mirrored_ ? shape_.n : shape_.m) * bytes_;
    const Index c_pitch = (mirrored_ ? block_.nr : block_.mr) * bytes_;
    const double c_cols = real(mirrored_ ? part.m : part.n);
    const double c_lines =
        c_cols * l1_.lines_of_each((mirrored_ ? part.n : part.m) * bytes_, c_pitch, c_stride);
    const double c_tile =
        real(mirrored_ ? mr : nr) * l1_.lines_of_each((mirrored_ ? nr : mr) * bytes_, c_pitch, c_stride);
    const double c_sweep = mirrored_ ? down * c_tile : c_lines / along;
    const double c_lost =
        mirrored_ ? l1_.evicted(l1_.load(c_sweep, c_stride), load(down * a_panel), load(2 * b_panel))
                  : l1_.evicted(l1_.load(c_tile, c_stride), load(a_panel), load(b_panel));

    const double a_lost = l1_.evicted(load(down * a_panel), load(2 * b_panel), load(c_sweep));
    const double b_lost = l1_.evicted(load(b_panel), load(a_panel), load(c_tile));
    return {
        down * a_panel * (cold.a + (along - 1) * a_lost) + along * b_panel * (cold.b + (down - 1) * b_lost),
        c_lines + std::max(down * along * c_tile - c_lines, 0.0) * c_lost};
  }

  /// `rows` of a panel that has `all_rows`. Each piece is packed by a call of its own.
  NodeCost pack(Index rows, Index all_rows, Index tile_side, Index depth, Index pieces, Index team,
                double cold) const {
    const Index width = panel_width(tile_side, rows);
    const Index runs = std::min(pieces, depth);
    const bool fork = plan_.forks.any();
    return cores_.forked(
        rows, fork ? round_up(ceil_div(rows, team), width) : rows, fork, team,
        [&](Index part, Index /*cores*/) {
          const auto run = [&](Index cols, bool first) {
            const NodeCost cost =
                cores_.instructions(PackWork{{.rows = part, .cols = cols}, {.rows = width}});
            return l1_is_cache_ ? cost : cores_.fed(cost, 2 * part * cols, first);
          };
          NodeCost cost = run(depth / runs, true);
          if (depth % runs > 0) cost.add(run(depth / runs + 1, false), real(depth % runs));
          if (runs > 1) cost.add(run(depth / runs, false), real(runs - 1 - depth % runs));
          return l1_is_cache_ ? cores_.missing(cost, pack_misses(part, all_rows, width, depth, runs, cold))
                              : cost;
        });
  }

  Misses pack_misses(Index rows, Index all_rows, Index width, Index depth, Index runs, double cold) const {
    const Index pitch = width * bytes_;
    const Index stride = all_rows * bytes_;
    const Index strip = std::min(width, rows) * bytes_;
    const double panels = real(ceil_div(rows, width));
    const double cols = real(depth) / real(runs);

    // Neighbouring micro-panels share the source's lines, and neighbouring runs the target's.
    const double read_once = real(depth) * l1_.lines_of_each(rows * bytes_, pitch, stride);
    const double read_in_strip = cols * l1_.lines_of_each(strip, pitch, stride);
    const double written_once = panels * real(depth) * l1_.lines_of_each(strip, pitch, pitch);
    const double written_in_strip = cols * l1_.lines_of_each(strip, pitch, runs * pitch);
    const double read_lost =
        l1_.evicted(l1_.load(read_in_strip, stride), l1_.load(2 * written_in_strip * line_bytes_), 0);
    const double written_lost = l1_.evicted(l1_.load(panels * written_in_strip, runs * pitch),
                                            l1_.load(read_once / real(runs) * line_bytes_), 0);
    const double strips = panels * real(runs);
    return {read_once + std::max(strips * read_in_strip - read_once, 0.0) * read_lost,
            cold * written_once + std::max(strips * written_in_strip - written_once, 0.0) * written_lost};
  }

  Cores cores_;
  CacheReuse l1_;
  bool l1_is_cache_;
  double line_bytes_;
  Index bytes_;
  bool mirrored_;
  NestPlan plan_;
  const Blocking& block_;
  Shape shape_;
  Pieces pieces_;
  bool reads_c_;
};

/// One core's passes over `entries`, each of which adds a term, or else only scales them.
NodeCost passes_cost(const Machine& machine, const Dtype& dtype, Index entries, Index terms) {
  const Cores cores(machine, dtype);
  const Region all{.rows = entries, .cols = 1};
  const NodeCost pass = cores.instructions(ScaleWork{terms > 0, all, terms > 0 ? all : Region{}});
  const double later = real(std::max<Index>(terms - 1, 0));
  if (!machine.l1.is_cache())
    return cores.fed(pass, (terms > 0 ? 3 : 1) * entries, true)
        .add(cores.fed(pass, 3 * entries, false), later);
  const CacheReuse l1(machine.l1);
  const double lines = l1.lines_under(entries * dtype.bytes(), entries * dtype.bytes());
  const double load = l1.load(real(entries * dtype.bytes()));
  return cores.missing(NodeCost{}.add(pass, 1 + later),
                       {real(terms) * lines, lines * (1 + later * l1.evicted(load, load, 0))});
}

}  // namespace

NodeCost update_cost(const Machine& machine, const Dtype& dtype, const NestPlan& nest, const UpdateWork& work,
                     const Pieces& pieces) {
  const auto [m, n, k] = work.shape;
  if (m == 0 || n == 0 || (k == 0 && work.reads_c)) return {};
  if (k == 0) return passes_cost(machine, dtype, m * n, 0);
  return NestCost(machine, dtype, nest, work, pieces).five_loops(machine.cores_per_node);
}

NodeCost sum_cost(const Machine& machine, const Dtype& dtype, const SumWork& work) {
  if (work.entries == 0 || work.terms == 0) return {};
  const Index team = machine.cores_per_node;
  return Cores(machine, dtype)
      .forked(work.entries, ceil_div(work.entries, team), true, team,
              [&](Index part, Index /*cores*/) { return passes_cost(machine, dtype, part, work.terms); });
}

}  // namespace weft

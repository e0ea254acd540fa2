// The sampled cache model against a replay of every access of every trip, through plain lists.
#include <gtest/gtest.h>

#include <list>
#include <map>

#include "distribution/gathered.hpp"
#include "gemm/five_loops.hpp"
#include "sim/timed_node.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

class ListCache {
 public:
  ListCache(const CacheSpec& spec, ListCache* next)
      : spec_(spec), next_(next), sets_(spec.bytes / spec.ways / spec.line_bytes) {}

  void access(Index address, Index bytes, bool write) {
    for (Index number = address / spec_.line_bytes; number * spec_.line_bytes < address + bytes; ++number) {
      std::list<Line>& set = sets_[number % sets_.size()];
      auto line = set.begin();
      while (line != set.end() && line->number != number) ++line;
      if (line == set.end()) {
        if (std::ssize(set) == spec_.ways) evict(set);
        move(number, false);
        line = set.insert(set.end(), {number, false});
      }
      line->dirty = line->dirty || write;
      set.splice(set.begin(), set, line);
    }
  }

  void flush() {
    for (auto& set : sets_) {
      while (!set.empty()) evict(set);
    }
  }

  double moved_bytes = 0;

 private:
  struct Line {
    Index number;
    bool dirty;
  };

  void evict(std::list<Line>& set) {
    if (set.back().dirty) move(set.back().number, true);
    set.pop_back();
  }

  void move(Index number, bool write) {
    moved_bytes += static_cast<double>(spec_.line_bytes);
    if (next_ != nullptr) next_->access(number * spec_.line_bytes, spec_.line_bytes, write);
  }

  CacheSpec spec_;
  ListCache* next_;
  std::vector<std::list<Line>> sets_;
};

/// Runs every trip. The cores of a fork take their turns, each from a cold L1.
struct ReplayNode {
  Index cores() const { return team; }

  template <class Body>
  void loop(Index extent, Index step, bool fork, Body&& body) const {
    const Index trips = ceil_div(extent, step);
    const Index workers = fork ? std::min(team, trips) : 1;
    Index trip = 0;
    for (Index worker = 0; worker < workers; ++worker) {
      if (workers > 1) l1->flush();
      const ReplayNode node =
          workers > 1
              ? ReplayNode{l1, team / workers, top, core + worker * (team / workers), std::max(copies, team)}
              : *this;
      for (Index own = ceil_div(trips - worker, workers); own > 0; --own)
        body(node, trip_at(step * trip++, step, extent));
    }
    if (workers > 1) l1->flush();
  }

  template <class T>
  Address<T> scratch(Index count) {
    const Index bytes = buffer_bytes(count, 4);
    top += copies * bytes;
    return {nullptr, 0, top - (copies - core) * bytes};
  }

  void touch(const Region& region, Index first, Index elements, bool write) const {
    l1->access(region.buffer + 4 * (region.offset + first), 4 * elements, write);
  }

  template <class Action>
  void perform(const TileWork& work, Action&& /*action*/) const {
    for (Index k = 0; k < work.shape.k; ++k) {
      for (const Region* panel : {&work.a, &work.b}) touch(*panel, k * panel->col_stride, panel->rows, false);
    }
    const Region& c = work.c;
    for (Index line = 0; line < (c.row_stride == 1 ? c.cols : c.rows); ++line) {
      touch(c, line * c.row_stride * c.col_stride, c.row_stride == 1 ? c.rows : c.cols, true);
    }
  }

  template <class Action>
  void perform(const PackWork& work, Action&& /*action*/) const {
    for (Index row = 0; row < work.from.rows; row += work.to.rows) {
      const Index height = std::min(work.to.rows, work.from.rows - row);
      for (Index k = 0; k < work.from.cols; ++k) {
        touch(work.from, row + k * work.from.col_stride, height, false);
        touch(work.to, row / work.to.rows * work.panel_stride + k * work.to.col_stride, height, true);
      }
    }
  }

  template <class Action>
  void perform(const ScaleWork& /*work*/, Action&& /*action*/) const {
    FAIL() << "k is never zero here";
  }

  ListCache* l1;
  Index team;
  Index top = 0;
  Index core = 0;
  Index copies = 1;
};

template <class N>
void update(N node, const NestPlan& plan, const Shape& shape, Index senders) {
  const auto c = View<float>::column_major(node.template scratch<float>(shape.m * shape.n), shape.m, shape.n);
  const Gathered<float> a{
      View<float>::column_major(node.template scratch<float>(shape.m * shape.k), shape.m, shape.k), 0,
      IndexMap(senders)};
  const Gathered<float> b{
      View<float>::column_major(node.template scratch<float>(shape.n * shape.k), shape.n, shape.k), 0,
      IndexMap(senders)};
  multiply<float>(node, plan, *supported_kernels<float>().front(), 1, a, b, 1, c);
}

Index draw_log(Index least_power, Index most_power) {
  const Index power = Index{1} << draw(least_power, most_power);
  return draw_flag() ? power : draw(power, 2 * power - 1);
}

TEST(Caches, TrafficIsWithinATenthOfAFullReplay) {
  double worst = 0;
  int sampled = 0;
  std::map<bool, int> overflows_l1;
  std::map<bool, int> overflows_local;
  for_all([&] {
    Machine machine = redefine();
    machine.cores_per_node = draw(1, 4);
    machine.l1 = {
        {Index{1} << draw(10, 13), Index{1} << draw(0, 3), Index{1} << draw(4, 6)}, MemoryKind::cache, 1, 8};
    if (draw_flag())
      machine.local = {{Index{1} << draw(14, 16), Index{1} << draw(2, 4), 64}, MemoryKind::cache, 4, 8};
    const Shape shape{draw_log(5, 7), draw_log(5, 7), draw_log(5, 8)};
    const NestPlan plan{{draw(2, 8), draw(2, 8), draw_log(3, 7), draw_log(2, 7), draw_log(2, 7)},
                        draw_flag() ? Order::n : Order::m,
                        {draw(0, 4) == 4, draw(0, 4) == 4, draw_flag(), draw_flag()}};
    if (!machine.local.is_cache()) machine.local.bytes = 4 << 20;
    const Index senders = draw(1, 4);
    const Index depth = std::min(plan.block.kc, shape.k);
    ++overflows_l1[4 * depth * (2 * plan.block.mr + plan.block.nr) > machine.l1.bytes];
    if (machine.local.is_cache()) ++overflows_local[packing_bytes(plan, shape, 1, 4) > machine.local.bytes];

    sim::Meter meter(machine, dtype_of<float>, 100);
    const Traffic modelled = sim::TimedNode(meter, nullptr)
                                 .measure([&](sim::TimedNode node) { update(node, plan, shape, senders); })
                                 .traffic;
    ListCache local(machine.local, nullptr);
    ListCache l1(machine.l1, machine.local.is_cache() ? &local : nullptr);
    update(ReplayNode{&l1, machine.cores_per_node}, plan, shape, senders);
    l1.flush();
    const double error =
        std::max(std::abs(modelled.local / l1.moved_bytes - 1),
                 machine.local.is_cache() ? std::abs(modelled.dram / local.moved_bytes - 1) : 0);
    worst = std::max(worst, error);
    sampled += error > 0 ? 1 : 0;
    return error <= 0.1;
  });
  std::cout << "worst error " << worst << "; " << sampled << " cases were sampled\n";
  EXPECT_GT(sampled, 2) << "the products must be large enough for trips to be skipped";
  EXPECT_EQ(overflows_l1.size() + overflows_local.size(), 4)
      << "blockings must fall on both sides of each capacity";
}

}  // namespace
}  // namespace weft::test

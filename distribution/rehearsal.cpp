#include "distribution/rehearsal.hpp"

#include <numeric>
#include <utility>

#include "model/channel.hpp"

namespace weft {
namespace {

constexpr Index most_actors = 4;

/// One time for each actor. An actor stands for a run of the nodes that share a DRAM port.
using Times = std::array<double, most_actors>;

/// The clocks of the actors' cores and engines.
class Clocks {
 public:
  explicit Clocks(const Overheads& overheads)
      : overheads_(overheads), actors_(std::min(overheads.nodes_per_port, most_actors)) {
    cores_.fill(overheads.start_cycles);
  }

  void compute(double cycles) {
    for (double& core : cores_) core += cycles;
  }

  /// For each actor, the first of those that are in one group with it.
  using Leaders = std::array<std::size_t, most_actors>;

  Leaders leaders_of(const Direction& group) const {
    const Index each = ceil_div(overheads_.nodes_per_port, actors_);
    const Index stride = std::max<Index>(group.stride / each, 1);
    const Direction together{ceil_div(group.size * group.stride, each * stride), stride};
    Leaders leaders{};
    for (Index actor = 0; actor < actors_; ++actor) leaders[actor] = together.member(actor, 0);
    return leaders;
  }

  /// Returns when the transfer will end. It begins once the whole group has come to it.
  Times start(const Price& price, const Leaders& leaders = {0, 1, 2, 3}) {
    compute(price.core);
    if (price.engine == 0) return {};
    Times begins{};
    for (Index actor = 0; actor < actors_; ++actor)
      begins[leaders[actor]] = std::max({begins[leaders[actor]], cores_[actor], engines_[actor]});
    const auto earliest = static_cast<Cycles>(*std::min_element(cores_.begin(), cores_.begin() + actors_));
    const auto occupancy = static_cast<Cycles>(price.port / real(actors_));
    for (Index actor = 0; actor < actors_; ++actor) {
      const double begin = begins[leaders[actor]];
      const auto at = static_cast<Cycles>(begin);
      const double served =
          occupancy > 0 ? real(port_.pass({earliest, at, at}, occupancy, 0).tail) + price.latency : 0;
      engines_[actor] = std::max(begin + price.engine, served);
    }
    port_busy_ += price.port;
    return engines_;
  }

  void wait(const Times& ends) {
    for (Index actor = 0; actor < actors_; ++actor) {
      if (ends[actor] > cores_[actor]) cores_[actor] = ends[actor] + overheads_.wake_cycles;
    }
  }

  double latest() const { return *std::max_element(cores_.begin(), cores_.begin() + actors_); }

  /// What grows by a trip's time, if it is what holds the trip back.
  std::array<double, 3> progress() const {
    const auto mean = [&](const Times& times) {
      return std::accumulate(times.begin(), times.begin() + actors_, 0.0) / real(actors_);
    };
    const double cores = mean(cores_);
    return {cores, std::max(cores, mean(engines_)), port_busy_};
  }

 private:
  const Overheads& overheads_;
  Index actors_;
  Times cores_{};
  Times engines_{};
  Channel port_;
  double port_busy_ = 0;
};

/// Of a long loop, some trips fill the pipeline, one stands for those that are left out, and some drain it.
Trips few_trips(const Schedule& schedule) {
  Trips trips = schedule.trips();
  const Index lookahead = schedule.plan().lookahead;
  bool is_innermost = true;
  bool is_seen_ahead = true;  // by the transfers that start early
  for (const Dimension axis : schedule.order()) {
    if (trips[axis] == 1) continue;
    trips[axis] = std::min(trips[axis], is_seen_ahead ? 4 + 2 * lookahead : 3);
    const bool one_stays = std::any_of(roles.begin(), roles.end(), [&](Role role) {
      return schedule.stay(role) > 1 && schedule.slots(role) > 1;
    });
    is_seen_ahead = std::exchange(is_innermost, false) && (one_stays || trips[axis] <= lookahead + 1);
  }
  return trips;
}

/// Follows `summa`, with prices in place of data.
class Rehearsal {
 public:
  Rehearsal(const Schedule& schedule, bool reads_c, const PricesByKind& prices, const Overheads& overheads)
      : schedule_(schedule),
        reads_c_(reads_c),
        prices_(prices),
        clocks_(overheads),
        loops_(stationary(schedule.plan().algorithm), few_trips(schedule), schedule.plan().lookahead) {
    for (const Role role : roles)
      flows_[role] = {loops_.stay(role), loops_.slots(role), clocks_.leaders_of(group_of(role))};
  }

  double run() {
    const auto skipped = run_loop(2);
    Flow& c = flows_[Role::c];
    for (Index later = 0; later < c.slots; ++later) retire(c.slot(c.started + later));
    clocks_.wait(last_store_);
    return std::max(clocks_.latest() + skipped[0], clocks_.progress()[2] + skipped[2]);
  }

 private:
  using Progress = std::array<double, 3>;

  struct Slot {
    Times ready{};
    const StepPrices* summing = nullptr;  // a block of C whose reduce-scatter has started
  };

  struct Flow {
    Index stay = 1;
    Index slots = 1;
    Clocks::Leaders leaders{};
    Index started = 0;
    std::array<Slot, max_lookahead + 1> ring{};

    Slot& slot(Index block) { return ring[static_cast<std::size_t>(block % slots)]; }
  };

  /// Returns what the trips that were left out would have added.
  Progress run_loop(int depth) {
    Progress skipped{};
    if (depth < 0) {
      run_step(step_++);
      return skipped;
    }
    const Dimension axis = loops_.order()[static_cast<std::size_t>(depth)];
    const Index trips = loops_.trips()[axis];
    for (Index trip = 0; trip < trips; ++trip) {
      const Progress before = clocks_.progress();
      const Progress inside = run_loop(depth - 1);
      const double left_out = trip == trips / 2 ? real(schedule_.trips()[axis] - trips) : 0;
      Progress taken = clocks_.progress();
      for (std::size_t part = 0; part < taken.size(); ++part) taken[part] += inside[part] - before[part];
      taken[0] = *std::max_element(taken.begin(), taken.end());
      for (std::size_t part = 0; part < taken.size(); ++part)
        skipped[part] += inside[part] + left_out * taken[part];
    }
    return skipped;
  }

  const StepPrices& prices_at(const Trips& at) const {
    std::size_t kind = 0;
    for (const Dimension axis : dimensions)
      kind |= at[axis] + 1 == loops_.trips()[axis] ? std::size_t{1} << axis : 0;
    return prices_[kind];
  }

  void run_step(Index step) {
    const Trips at = loops_.trips_at(step);
    const StepPrices& prices = prices_at(at);
    const bool kept = schedule_.route(Role::c) == Route::kept;
    Flow& c = flows_[Role::c];
    Slot& block = c.slot(step / c.stay);
    if (step % c.stay == 0) {
      ++c.started;
      retire(block);
      adds_ = reads_c_ || at.k > 0;
      if (kept && adds_) block.ready = clocks_.start(prices.fetch[Role::c]);
    }
    for (Index ahead = 0; ahead <= schedule_.plan().lookahead; ++ahead) {
      for (const Role role : {Role::a, Role::b}) start_inflow(role, step, ahead);
    }
    for (Flow& flow : flows_) clocks_.wait(flow.slot(step / flow.stay).ready);
    clocks_.compute(prices.update.core);
    if ((step + 1) % c.stay != 0) return;
    if (!kept && adds_) clocks_.start(prices.fetch[Role::c]);
    block = kept ? Slot{clocks_.start(prices.store)}
                 : Slot{clocks_.start(prices.collective[Role::c], c.leaders), &prices};
  }

  Direction group_of(Role role) const {
    return schedule_.route(role) == Route::exchanged ? Direction{schedule_.distribution().nodes(), 1}
                                                     : schedule_.group(role);
  }

  void start_inflow(Role role, Index step, Index ahead) {
    Flow& flow = flows_[role];
    const Index block = step / flow.stay + ahead;
    if (block != flow.started || ahead >= flow.slots || block * flow.stay >= loops_.steps()) return;
    const StepPrices& prices = prices_at(loops_.trips_at(block * flow.stay));
    Times& ready = flow.slot(flow.started++).ready = clocks_.start(prices.fetch[role]);
    if (schedule_.route(role) != Route::kept) ready = clocks_.start(prices.collective[role], flow.leaders);
  }

  void retire(Slot& slot) {
    clocks_.wait(slot.ready);
    if (slot.summing == nullptr) return;
    clocks_.compute(slot.summing->collective[Role::c].finish);
    last_store_ = clocks_.start(slot.summing->store);
    slot.summing = nullptr;
  }

  const Schedule& schedule_;
  bool reads_c_;
  const PricesByKind& prices_;
  Clocks clocks_;
  Loops loops_;
  ByRole<Flow> flows_;
  Index step_ = 0;
  bool adds_ = false;  // the open block of C, to what is at home
  Times last_store_{};
};

}  // namespace

double rehearse(const Schedule& schedule, bool reads_c, const PricesByKind& prices,
                const Overheads& overheads) {
  return Rehearsal(schedule, reads_c, prices, overheads).run();
}

}  // namespace weft

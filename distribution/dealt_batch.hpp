// One node's program for a batch.
#pragma once

#include "distribution/batch_deal.hpp"
#include "distribution/summa.hpp"

namespace weft {

/// Whole problems that lie one after another, each for one core.
template <class T>
struct Updates : Update<T> {
  Index count;

  UpdateWork work() const { return {this->shape(), this->beta != T{0}, count}; }

  template <Node N>
  void run(N node, const NestPlan& nest, const Kernel<T>& kernel) const {
    node.loop(count, 1, true, [&](N core, Range trip) {
      Update<T> one = *this;
      const auto move_on = [&](auto& view) { view.origin.offset += trip.begin * view.rows * view.cols; };
      move_on(one.a.entries);
      move_on(one.b.entries);
      move_on(one.c);
      one.run(core, nest, kernel);
    });
  }
};

/// The next round's problems arrive while this round's are multiplied.
template <class T, Grid<T> G>
class Rounds {
 public:
  /// `problem(p)` gives each one's product at its home.
  Rounds(G& grid, const BatchDeal& deal, const std::function<Product<T>(Index)>& problem)
      : grid_(grid), deal_(deal), problem_(problem), own_(deal.problems[grid.number()]), like_(problem(0)) {
    for (const Role role : {Role::c, Role::a, Role::b})
      buffers_[role] = node_.template scratch<T>(2 * deal.round * entries(role));
  }

  void run(const Kernel<T>& kernel) {
    if (own_.size > 0) start_fetching(0);
    for (Index round = 0; round * deal_.round < own_.size; ++round) {
      if ((round + 1) * deal_.round < own_.size) start_fetching(round + 1);
      wait_for(round);
      const auto input = [&](Role role) {
        View<const T> view = held(role, round, 0);
        view.conjugated = home(role, like_).conjugated;
        return Gathered<T>{view};
      };
      const Update<T> first{like_.alpha, input(Role::a), input(Role::b), like_.beta, held(Role::c, round, 0)};
      grid_.compute(node_, deal_.choice.front().plan.nest, kernel,
                    Updates<T>{first, problems_in(round).size});
      pending_[round % 2].push_back(
          grid_.store(Role::c, problems_in(round).size * entries(Role::c), [=, this] {
            for_each_in(round, [&](Index slot, const Product<T>& product) {
              copy(held(Role::c, round, slot), product.c);
            });
          }));
    }
    for (const Index round : {0, 1}) wait_for(round);
  }

 private:
  static View<const T> home(Role role, const Product<T>& product) {
    return role == Role::a ? product.a : role == Role::b ? product.b.transposed() : View<const T>(product.c);
  }
  Index entries(Role role) const { return home(role, like_).rows * home(role, like_).cols; }
  Range problems_in(Index round) const {
    return trip_at(own_.begin + round * deal_.round, deal_.round, own_.end());
  }

  View<T> held(Role role, Index round, Index slot) const {
    return View<T>::column_major(buffers_[role] + (round % 2 * deal_.round + slot) * entries(role),
                                 home(role, like_).rows, home(role, like_).cols);
  }

  template <class Visit>
  void for_each_in(Index round, Visit visit) const {
    const Range problems = problems_in(round);
    for (Index slot = 0; slot < problems.size; ++slot) visit(slot, problem_(problems.begin + slot));
  }

  void wait_for(Index round) {
    for (const auto& pending : std::exchange(pending_[round % 2], {})) grid_.wait(pending);
  }

  void start_fetching(Index round) {
    for (const Role role : roles) {
      if (role == Role::c && like_.beta == T{0}) return;
      if (role == Role::c) wait_for(round);  // the store of the round before last is from the same buffer
      pending_[round % 2].push_back(grid_.fetch(role, problems_in(round).size * entries(role), [=, this] {
        for_each_in(round, [&](Index slot, const Product<T>& product) {
          copy(home(role, product), held(role, round, slot));
        });
      }));
    }
  }

  G& grid_;
  decltype(std::declval<G&>().node()) node_ = grid_.node();
  const BatchDeal& deal_;
  const std::function<Product<T>(Index)>& problem_;
  Range own_;
  Product<T> like_;
  ByRole<Address<T>> buffers_;
  std::array<std::vector<typename G::Pending>, 2> pending_;
};

/// `schedule` is for one problem on one node.
template <class T, Grid<T> G>
void multiply_dealt(G& grid, const BatchDeal& deal, const Schedule& schedule, const Kernel<T>& kernel,
                    const std::function<Product<T>(Index)>& problem) {
  if (deal.worker == Worker::core) return Rounds<T, G>(grid, deal, problem).run(kernel);
  const Range own = deal.problems[grid.number()];
  for (Index index = own.begin; index < own.end(); ++index) summa(grid, schedule, kernel, problem(index));
}

}  // namespace weft

// One node's program for gemv and symv.
//
// The matrix is dealt elementally over the grid and streams through the nodes once. Entry i of x and of y
// belongs to node i mod P. So a block takes three steps: x is spread to the nodes whose columns or rows it
// meets, each node sweeps its share, and the partial sums are added up at their owners.
#pragma once

#include <list>

#include "distribution/matvec_plan.hpp"
#include "distribution/streaming.hpp"
#include "gemm/vector/matvec.hpp"

namespace weft {

template <class T, StreamingGrid G>
class DistributedMatVec {
 public:
  DistributedMatVec(G& grid, const MatVecPlan& plan, const MatVec<T>& product)
      : grid_(grid), plan_(plan), product_(product), whole_(product.sweep()), held_(whole_) {
    const auto take = [&](Index rows, Index cols = 1) {
      return View<T>::column_major(node_.template scratch<T>(rows * cols), rows, cols);
    };
    if (by_cols())
      held_.by_col = by_col_ = take(plan.by_col), held_.row_sums = take(plan.by_row, plan.nest.col_parts);
    if (by_rows())
      held_.by_row = by_row_ = take(plan.by_row), held_.col_sums = take(plan.by_col, plan.nest.row_parts);
    for (View<T>* owned : {&own_x_[0], &own_x_[1], &own_sums_, &own_y_}) *owned = take(plan.owned);
    for (Index slot = 0; slot <= plan.lookahead; ++slot)
      tiles_.push_back(take(plan.tile_stride, plan.tile_cols));
  }

  void run() {
    const View<const T>& a = whole_.a;
    const bool is_zero = product_.shape().k == 0;
    for (Index first = 0; is_zero && first < product_.c.rows; first += plan_.block)
      update_y(trip_at(first, plan_.block, product_.c.rows), false);
    for (Index col = 0; !is_zero && col < a.cols; col += plan_.block) {
      for (Index row = 0; row < a.rows; row += plan_.block) {
        const Range rows = trip_at(row, plan_.block, a.rows);
        const Range cols = trip_at(col, plan_.block, a.cols);
        if (whole_.stairs.from(row, 0).rows_in(cols, rows.size).size > 0) multiply_block(rows, cols);
      }
    }
  }

 private:
  /// One side of the grid, and a node's place along it.
  struct Side {
    Index parts;
    Direction group;  ///< the nodes that have the same place
    Index place;
  };

  bool by_cols() const { return whole_.form != SweepForm::turned; }
  bool by_rows() const { return whole_.form != SweepForm::plain; }
  Index nodes() const { return plan_.grid.nodes(); }
  Side down() const { return {plan_.grid.rows, {plan_.grid.cols, 1}, grid_.number() / plan_.grid.cols}; }
  Side across() const {
    return {plan_.grid.cols, {plan_.grid.rows, plan_.grid.cols}, grid_.number() % plan_.grid.cols};
  }

  /// Every `step`-th row, from `first`.
  template <class U>
  static View<U> every(View<U> view, Index first, Index step) {
    view = view.block({first, IndexMap(step).count(first, view.rows)}, {0, view.cols});
    view.row_stride *= step;
    return view;
  }

  template <class U>
  View<U> owned_of(const View<U>& vector, Range range) const {
    return every(vector.block(range, {0, 1}), grid_.number(), nodes());
  }
  static View<T> first_of(const View<T>& buffer, Index count) { return buffer.block({0, count}, {0, 1}); }

  /// Calls `owner(peer, entries)` for the owners of this node's entries along a side, and `user(peer)` for
  /// the nodes that have the entries that this one owns.
  template <class Owner, class User>
  void for_each_peer(const Side& side, const View<T>& used, Owner owner, User user) const {
    const Index first_user = grid_.number() % side.parts * (side.group.stride == 1 ? side.group.size : 1);
    for (Index at = 0; at < side.group.size; ++at) {
      owner(side.place + at * side.parts, Selection<T>::all(every(used, at, side.group.size)));
      user(first_user + at * side.group.stride);
    }
  }

  void start_spreading(const Side& side, Range range, const View<T>& own_room, const View<T>& room) {
    const View<const T> home = owned_of(product_.b, range);
    const View<T> own = first_of(own_room, home.rows);
    pending_.push_back(grid_.fetch(Role::b, own.rows, [=] { copy(home, own); }));
    Exchange<T>& exchange = exchanges_.emplace_back();
    for_each_peer(
        side, first_of(room, IndexMap(side.parts).count(side.place, range.size)),
        [&](Index peer, const Selection<T>& entries) {
          exchange.receives.push_back({peer, entries});
        },
        [&](Index peer) {
          exchange.sends.push_back({peer, Selection<T>::all(own)});
        });
    pending_.push_back(grid_.all_to_all(Role::b, exchange));
  }

  void wait_for_vectors() {
    for (const auto& pending : std::exchange(pending_, {})) grid_.wait(pending);
    exchanges_.clear();
  }

  void multiply_block(Range rows, Range cols) {
    if (by_cols()) start_spreading(across(), cols, own_x_[0], by_col_);
    if (by_rows()) start_spreading(down(), rows, own_x_[1], by_row_);
    const View<const T> share =
        every(every(whole_.a.block(rows, cols), down().place, down().parts).transposed(), across().place,
              across().parts)
            .transposed();
    held_.stairs = whole_.stairs.from(rows.begin + down().place, cols.begin + across().place, down().parts,
                                      across().parts);
    sweep_share(share);
    const bool one_block = whole_.form == SweepForm::both && rows.begin == cols.begin;
    if (by_cols()) reduce(down(), rows, held_.row_sums, false);
    if (by_cols() && !one_block) update_y(rows, true);
    if (by_rows()) reduce(across(), cols, held_.col_sums, one_block);
    if (by_rows()) update_y(cols, true);
  }

  void sweep_share(const View<const T>& share) {
    std::vector<std::pair<Range, Range>> tiles;
    for (Index col = 0; col < share.cols; col += plan_.tile_cols) {
      const Range cols = trip_at(col, plan_.tile_cols, share.cols);
      const Range stored = held_.stairs.rows_in(cols, share.rows);
      for (Index row = stored.begin; row < stored.end(); row += plan_.tile_rows)
        tiles.emplace_back(trip_at(row, plan_.tile_rows, stored.end()), cols);
    }
    const auto in_slot = [&](Index tile, Index slot) {
      const auto [rows, cols] = tiles[tile];
      Sweep<T> sweep = held_.block(rows, cols);
      sweep.a = tiles_[slot].block({0, rows.size}, {0, cols.size});
      return sweep;
    };
    const auto fetch = [&](Index tile, Index slot) {
      const View<const T> home = share.block(tiles[tile].first, tiles[tile].second);
      const Stairs stairs = in_slot(tile, slot).stairs;
      return grid_.fetch(Role::a, stairs.entries(home.rows, home.cols), [home, stairs, room = tiles_[slot]] {
        for (Index col = 0; col < home.cols; ++col) {
          const Range stored = stairs.rows_with(0, col, home.rows);
          copy(home.block(stored, {col, 1}), room.block(stored, {col, 1}));
        }
      });
    };
    const auto multiply = [&](Index tile, Index slot) {
      const Sweep<T> sweep = in_slot(tile, slot);
      const Index entries = sweep.stairs.entries(sweep.a.rows, sweep.a.cols);
      const bool is_whole = sweep.stairs.rows_within({0, sweep.a.cols}, sweep.a.rows).size == sweep.a.rows;
      grid_.compute(
          node_, NodeJob{JobKind{0, sweep.a.rows, sweep.a.cols, is_whole ? max_extent : sweep.stairs.offset},
                         [&](auto node) { sweep_in_parts(node, plan_.nest, kernel_, sweep, false); },
                         Range{sweep.a.origin.buffer, sweep.a.cols * plan_.tile_stride * bytes_of<T>},
                         real(entries)});
    };
    stream(
        grid_, std::ssize(tiles), plan_.lookahead, fetch, [&] { prepare_sums(); }, multiply);
  }

  /// Runs `body(core, rows)` on all cores, for a column of so many rows. Each `kind` is another body.
  template <class Body>
  void share_out(Index kind, Index rows, Index cols, Body body) {
    if (rows == 0) return;
    grid_.compute(node_, NodeJob{JobKind{kind, rows, cols}, [&](auto node) {
                                   node.loop(rows, round_up(ceil_div(rows, node.cores()), 16), true, body);
                                 }});
  }

  void prepare_sums() {
    for (const View<T>& sums : {held_.row_sums, held_.col_sums}) {
      const auto all = View<T>::column_major(sums.origin, sums.rows * sums.cols, 1);
      share_out(1, all.rows, 1, [&](auto core, Range rows) { clear(core, all.block(rows, {0, 1})); });
    }
    wait_for_vectors();
  }

  /// Into `own_sums_`, or onto them.
  void reduce(const Side& side, Range range, const View<T>& sums, bool adds) {
    const Index count = IndexMap(side.parts).count(side.place, range.size);
    if (sums.cols > 1)
      share_out(2, count, sums.cols, [&](auto core, Range rows) {
        add_up(core, kernel_, sums.block(rows, {0, sums.cols}));
      });
    const auto own = Selection<T>::all(first_of(own_sums_, owned_of(product_.c, range).rows));
    Exchange<T> exchange;
    for_each_peer(
        side, first_of(sums, count),
        [&](Index peer, const Selection<T>& entries) {
          exchange.sends.push_back({peer, entries});
        },
        [&](Index peer) {
          exchange.receives.push_back({peer, own, T(adds || !exchange.receives.empty() ? 1 : 0)});
        });
    grid_.wait(grid_.all_to_all(Role::c, exchange));
  }

  /// Beta applies the first time that a block of y is met.
  void update_y(Range range, bool has_sums) {
    const View<T> home = owned_of(product_.c, range);
    const View<T> y = first_of(own_y_, home.rows);
    const T beta = range.begin >= scaled_ ? product_.beta : T{1};
    scaled_ = std::max(scaled_, range.end());
    if (beta != T{0}) grid_.wait(grid_.fetch(Role::c, y.rows, [=] { copy(home, y); }));
    share_out(3, y.rows, (beta != T{0} ? 1 : 0) + (beta == T{1} ? 1 : 0), [&](auto core, Range rows) {
      const View<T> part = y.block(rows, {0, 1});
      const View<T> sums = own_sums_.block(rows, {0, 1});
      if (!has_sums) return scale(core, beta, part);
      core.perform(ScaleWork{beta != T{0}, part.region(), sums.region()}, [&] {
        finish(kernel_, product_.alpha, sums.origin.get(), product_.conjugates_sums(), beta, part);
      });
    });
    grid_.wait(grid_.store(Role::c, y.rows, [=] { copy(y, home); }));
  }

  G& grid_;
  decltype(std::declval<G&>().node()) node_ = grid_.node();
  const SweepKernel<T>& kernel_ = *supported<SweepKernel<T>>().front();
  const MatVecPlan& plan_;
  const MatVec<T>& product_;
  Sweep<T> whole_;
  Sweep<T> held_;  // the node's own vectors and sums, for the block in hand
  View<T> by_col_, by_row_, own_sums_, own_y_;
  std::array<View<T>, 2> own_x_;
  std::vector<View<T>> tiles_;
  std::list<Exchange<T>> exchanges_;
  std::vector<typename G::Pending> pending_;
  Index scaled_ = 0;  // the entries of y before this have met beta
};

}  // namespace weft

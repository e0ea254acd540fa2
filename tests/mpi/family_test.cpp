// Every rank makes the same draws, and all pass or fail together.
#include "tests/distribution/family.hpp"

#include <gtest/gtest.h>

#include "distribution/mpi/multiply.hpp"
#include "gemm/gemm.hpp"
#include "tests/mpi/world.hpp"

namespace weft::test {
namespace {

/// One rank's share of a matrix, in memory of its own.
template <class T>
class RankShare {
 public:
  RankShare(const View<const T>& whole, const Layout& home, Index rank)
      : home_(home),
        rank_(rank),
        rows_(home.rows.count(rank, whole.rows)),
        cols_(home.cols.count(rank, whole.cols)),
        memory_(rows_ * cols_),
        conjugated_(whole.conjugated) {
    for_each_place([&](Index i, Index j, T& entry) { entry = whole(i, j); });
  }

  View<T> view() const {
    return {{memory_.items().data()},    rows_,      cols_, home_.row_major ? cols_ : 1,
            home_.row_major ? 1 : rows_, conjugated_};
  }

  void send_to_all(const View<T>& whole) const {
    MPI_Bcast(memory_.items().data(), static_cast<int>(memory_.items().size_bytes()), MPI_BYTE,
              static_cast<int>(rank_), MPI_COMM_WORLD);
    write_to(whole);
  }

  void write_to(const View<T>& whole) const {
    for_each_place([&](Index i, Index j, T& entry) { whole(i, j) = entry; });
  }

 private:
  template <class Visit>
  void for_each_place(Visit&& visit) const {
    for_each_entry(view(), [&](Index i, Index j) {
      visit(home_.rows.index(rank_, i), home_.cols.index(rank_, j), view()(i, j));
    });
  }

  Layout home_;
  Index rank_, rows_, cols_;
  Guarded<T> memory_;
  bool conjugated_;
};

template <class T>
void on_ranks(Ranks& ranks, const Candidate& candidate, const Product<T>& whole) {
  const auto& homes = candidate.distribution->homes;
  const RankShare<T> a(whole.a, *homes[Role::a], ranks.rank());
  const RankShare<T> b(whole.b.transposed(), *homes[Role::b], ranks.rank());
  const RankShare<T> c(whole.c, *homes[Role::c], ranks.rank());
  PlanRequest request;
  if (draw_flag()) request.kc = candidate.plan.nest.block.kc;
  multiply_on_ranks<T>(ranks, candidate, request, host_kernel<T>(), whole.shape(),
                       {whole.alpha, a.view(), b.view().transposed(), whole.beta, c.view()}, draw(1, 2));
  for (Index rank = 0; rank < ranks.size(); ++rank)
    (rank == ranks.rank() ? c : RankShare<T>(whole.c, *homes[Role::c], rank)).send_to_all(whole.c);
  c.write_to(whole.c);  // another rank's copy must not hide a fault in this one's
}

TEST(Family, AgreesWithBlisOnRanks) {
  Ranks ranks(MPI_COMM_WORLD, 0);
  for_all([&] {
    return on_all_ranks(
        family_agrees_with_blis(draw_grid_of_ranks(), true,
                                [&](const Machine& /*machine*/, const Candidate& candidate,
                                    const auto& product) { on_ranks(ranks, candidate, product); }));
  });
}

}  // namespace
}  // namespace weft::test

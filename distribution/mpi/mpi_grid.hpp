// The MPI grid: each node is a rank, with an OpenMP team inside it.
#pragma once

#include <climits>
#include <utility>

#include "distribution/grid.hpp"
#include "distribution/mpi/ranks.hpp"
#include "distribution/schedule.hpp"
#include "gemm/gemm.hpp"
#include "gemm/native_node.hpp"

namespace weft {

/// A transfer's requests, and what MPI reads or writes until they are done.
template <class T>
struct MpiTransfer {
  std::vector<MPI_Request> requests;
  std::vector<int> counts;
  const Exchange<T>* exchange = nullptr;
  std::vector<const T*> arrivals;  ///< for each parcel to receive: where it waits to land, or null
};

template <class T>
class MpiGrid : public CopiesAtOnce<MpiTransfer<T>> {
 public:
  using Pending = MpiTransfer<T>;

  /// If `adaptive`, an update of plain matrices is planned afresh, as a call of the library would be.
  MpiGrid(Ranks& ranks, const Schedule& schedule, Index threads, bool adaptive)
      : ranks_(ranks), schedule_(schedule), threads_(threads), adaptive_(adaptive) {
    const Footprint held = schedule.footprint(threads, bytes_of<T>);
    NativeNode whole(ranks.workspace(held.total()), threads);
    for (const Role role : roles)
      staging_[role] = whole.scratch<T>(schedule.slots(role) * schedule.staged_elements(role)).get();
    node_ = whole;
  }

  Index number() const { return ranks_.rank(); }
  NativeNode node() const { return node_; }

  Pending all_gather(Role /*role*/, Direction group, Address<T> buffer, const std::vector<Range>& pieces) {
    Pending pending;
    for (const Range& piece : pieces) pending.counts.push_back(as_count(piece.size));
    for (const Range& piece : pieces) pending.counts.push_back(as_count(piece.begin));
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, buffer.get(), pending.counts.data(),
                    pending.counts.data() + group.size, datatype(), ranks_.group(group),
                    &pending.requests.emplace_back());
    return pending;
  }

  /// Most pairs of ranks have nothing for each other, so each parcel is a message of its own.
  Pending all_to_all(Role role, const Exchange<T>& exchange) {
    const Index room = schedule_.staged_elements(role);
    Staging staging{
        {staging_[role] + turns_[role]++ % schedule_.slots(role) * room, static_cast<std::size_t>(room)}};
    Pending pending;
    pending.exchange = &exchange;
    const int tag = static_cast<int>(role);
    for (const Parcel<T>& parcel : exchange.receives) {
      const Selection<T>& place = parcel.entries;
      const bool direct = parcel.peer == number() || (role != Role::c && place.is_contiguous());
      T* const target = direct ? first_of(place) : staging.take(place.elements());
      pending.arrivals.push_back(direct ? nullptr : target);
      MPI_Request& request = pending.requests.emplace_back(MPI_REQUEST_NULL);
      if (parcel.peer != number())
        MPI_Irecv(target, as_count(place.elements()), datatype(), static_cast<int>(parcel.peer), tag,
                  ranks_.all(), &request);
    }
    for (const Parcel<const T>& parcel : exchange.sends) {
      if (parcel.peer == number()) continue;
      MPI_Isend(staging.contiguous(parcel.entries), as_count(parcel.entries.elements()), datatype(),
                static_cast<int>(parcel.peer), tag, ranks_.all(), &pending.requests.emplace_back());
    }
    return pending;
  }

  void wait(Pending& pending) const {
    for (std::size_t index = 0; index < pending.arrivals.size(); ++index) {
      const Parcel<T>& parcel = pending.exchange->receives[index];
      MPI_Wait(&pending.requests[index], MPI_STATUS_IGNORE);
      if (parcel.peer == number()) land(pending.exchange->sent_to(number()), parcel.entries, parcel.keep);
      if (const T* const arrival = pending.arrivals[index])
        land(shaped_like(parcel.entries, arrival), parcel.entries, parcel.keep);
    }
    if (!pending.requests.empty())
      MPI_Waitall(static_cast<int>(pending.requests.size()), pending.requests.data(), MPI_STATUSES_IGNORE);
  }

  void compute(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel,
               const Update<T>& update) const {
    if (!adaptive_ || update.a.senders.parts() > 1 || update.b.senders.parts() > 1)
      return update.run(node, nest, kernel);
    multiply_on_host<T>(
        {update.alpha, update.a.entries, update.b.entries.transposed(), update.beta, update.c}, threads_);
  }

 private:
  /// The room for one all-to-all's parcels that are not contiguous.
  struct Staging {
    std::span<T> free;
    std::vector<std::pair<const Selection<const T>*, const T*>> copies{};

    T* take(Index elements) {
      if (elements > std::ssize(free))
        throw std::logic_error("the plan's footprint understates its messages");
      return std::exchange(free, free.subspan(static_cast<std::size_t>(elements))).data();
    }

    /// Entries that go to several peers are copied once.
    const T* contiguous(const Selection<const T>& entries) {
      if (entries.is_contiguous()) return first_of(entries);
      for (const auto& [known, copy] : copies) {
        if (known->rows == entries.rows && known->cols == entries.cols) return copy;
      }
      T* const copy = take(entries.elements());
      land(entries, shaped_like(entries, copy));
      return copies.emplace_back(&entries, copy).second;
    }
  };

  template <class U>
  static U* first_of(const Selection<U>& entries) {
    return entries.matrix.at(entries.rows.first, entries.cols.first).get();
  }

  template <class Other, class U>
  static Selection<U> shaped_like(const Selection<Other>& other, U* data) {
    return Selection<U>::all(View<U>::column_major({data}, other.rows.count, other.cols.count));
  }

  static int as_count(Index elements) {
    if (elements > INT_MAX)
      throw std::length_error("a block has more entries than MPI can count; use smaller tiles");
    return static_cast<int>(elements);
  }

  static MPI_Datatype datatype() {
    if constexpr (is_complex<T>) return sizeof(T) == 8 ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
    return sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE;
  }

  Ranks& ranks_;
  const Schedule& schedule_;
  Index threads_;
  bool adaptive_;
  NativeNode node_{{}, 1};
  ByRole<T*> staging_{};
  ByRole<Index> turns_{};
};

static_assert(Grid<MpiGrid<float>>);

}  // namespace weft

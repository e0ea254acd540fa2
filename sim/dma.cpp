#include "sim/dma.hpp"

namespace weft::sim {

Dma::Dma(const sc_core::sc_module_name& name, Session& session, Index number,
         const std::vector<Dma*>& engines, Memory& memory)
    : sc_module(name),
      session_(session),
      number_(number),
      rank_(session.rank_of(number)),
      engines_(engines),
      memory_(memory) {
  for (const Role role : {Role::a, Role::b}) {
    Membership& membership = groups_[role];
    membership.group = session.senders[role];
    membership.own = membership.group.place_of(number);
    membership.rounds = all_gather_rounds(session.collective, membership.group.size, membership.own);
    membership.step_ends.resize(2 * (membership.rounds.size() + 1));
  }
  sc_core::sc_spawn([this] { serve(); }, "serve");
}

Dma::Ticket Dma::start_dram(tlm::tlm_command command, Index bytes, std::function<void(Index)> copy) {
  const Index port = session_.machine.grid.nodes() + session_.machine.dram_port_of(rank_);
  return enqueue(command == tlm::TLM_READ_COMMAND ? Activity::fetch : Activity::store,
                 [=, this, message = Message(bytes, std::move(copy))] {
                   wait_until(transact(command, port, message, now()));
                 });
}

Dma::Ticket Dma::start_all_gather(Role role, std::vector<Range> pieces) {
  return enqueue(Activity::all_gather, [=, this, pieces = std::move(pieces)] {
    if (session_.collective != Collective::multicast) return gather_by_reading(role, pieces);
    gather_by_multicast(role, pieces[static_cast<std::size_t>(groups_[role].own)]);
  });
}

Dma::Ticket Dma::start_all_to_all(Role role, Reads reads) {
  return enqueue(role == Role::c ? Activity::reduce_scatter : Activity::all_to_all,
                 [this, reads = std::move(reads)] { exchange(reads); });
}

Dma::Ticket Dma::enqueue(Activity activity, std::function<void()> run) {
  queue_.push_back({activity, std::move(run)});
  given_.advance();
  return given_.value();
}

void Dma::serve() {
  for (;; queue_.pop_front(), done_.advance()) {
    given_.wait_for(done_.value() + 1);
    const Cycles began = now();
    queue_.front().run();
    session_.note(rank_, {queue_.front().activity, began, now()});
  }
}

void Dma::wait_until(Cycles time) {
  if (time > now()) sc_core::wait(duration(time - now()));
}

/// Books the transfer from `start`, and returns when it will end.
Cycles Dma::transact(tlm::tlm_command command, Index endpoint, Message message, Cycles start) {
  if (message.bytes == 0) return start;
  const Cycles own_cycles = cycles_to_move(message.bytes, session_.machine.dma.bytes_per_cycle);
  busy_cycles_ += own_cycles;
  message.flow = {now(), start, start + own_cycles};
  if (command == tlm::TLM_WRITE_COMMAND) message.flow = memory_.access(message.bytes, message.flow);
  payload_.set_command(command);
  payload_.set_address(static_cast<sc_dt::uint64>(endpoint));
  payload_.set_extension(&message);
  sc_core::sc_time delay = duration(start - now());
  socket_->b_transport(payload_, delay);
  payload_.clear_extension(&message);
  return (command == tlm::TLM_READ_COMMAND ? memory_.access(message.bytes, message.flow) : message.flow).tail;
}

void Dma::gather_by_reading(Role role, const std::vector<Range>& pieces) {
  Membership& own = groups_[role];
  Cycles time = now();
  own.book_step(time);
  Index step = own.steps.value();
  for (const Round& round : own.rounds) {
    time = std::max(time, member(role, round.source).groups_[role].await_booking(own.steps.value()));
    const auto piece = [&](Index index) {
      return pieces[static_cast<std::size_t>((round.first_piece + index) % own.group.size)];
    };
    Message message;
    for (Index index = 0; index < round.pieces; ++index) message.bytes += piece(index).size;
    if (session_.has_data()) {
      message.copy = [&](Index source) {
        for (Index index = 0; index < round.pieces; ++index)
          session_.copy_between(source, rank_, piece(index));
      };
    }
    time = transact(tlm::TLM_READ_COMMAND, member(role, round.source).rank_, std::move(message),
                    std::max(time, now()));
    own.book_step(time);
  }
  // The buffer is free again only when its readers have all they need.
  for (const Round& round : own.rounds)
    time = std::max(time, member(role, round.reader).groups_[role].await_booking(++step));
  wait_until(time);
}

void Dma::gather_by_multicast(Role role, Range own_piece) {
  meet(role);  // every member's buffer is free
  Message message(own_piece.size, {});
  const Membership& own = groups_[role];
  for (Index place = 0; place < own.group.size; ++place) {
    if (place != own.own) message.targets.push_back(member(role, place).rank_);
  }
  if (session_.has_data())
    message.copy = [&](Index target) { session_.copy_between(rank_, target, own_piece); };
  wait_until(transact(tlm::TLM_WRITE_COMMAND, rank_, std::move(message), now()));
  meet(role);  // every piece has arrived
}

/// Each engine starts with the next node's parcel, so that no source has all its readers at once.
void Dma::exchange(const Reads& reads) {
  offer_ = reads.offer;
  expected_reads_ += reads.readers;
  offers_.advance();
  const auto& sources = reads.sources;
  const auto next = static_cast<std::size_t>(
      std::partition_point(sources.begin(), sources.end(),
                           [&](const auto& source) { return source.first <= number_; }) -
      sources.begin());
  std::vector<Cycles> ends(sources.size());
  Cycles time = now();
  for (std::size_t turn = 0; turn < sources.size(); ++turn) {
    const std::size_t source = (next + turn) % sources.size();
    const Dma& peer = engine_of(sources[source].first);
    if (&peer == this) continue;
    peer.offers_.wait_for(offers_.value());
    time = ends[source] =
        transact(tlm::TLM_READ_COMMAND, peer.rank_, {sources[source].second, {}}, std::max(time, now()));
  }
  for (std::size_t source = 0; source < sources.size(); ++source) {
    Dma& peer = engine_of(sources[source].first);
    if (reads.land) reads.land(source, peer.offer_);
    if (&peer == this) continue;
    peer.last_read_ends_ = std::max(peer.last_read_ends_, ends[source]);
    peer.reads_.advance(peer.reads_.value() + 1 == peer.expected_reads_);
  }
  reads_.wait_for(expected_reads_);
  wait_until(std::max(time, last_read_ends_));
}

void Dma::meet(Role role) {
  const Index size = groups_[role].group.size;
  Count& arrivals = member(role, 0).groups_[role].arrivals;
  const Index complete = round_up(arrivals.value() + 1, size);
  arrivals.advance(arrivals.value() + 1 == complete);
  arrivals.wait_for(complete);
}

}  // namespace weft::sim

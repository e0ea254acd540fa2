#include "sim/dma.hpp"

namespace weft::sim {

Dma::Dma(const sc_core::sc_module_name& name, Session& session, Index rank, const std::vector<Dma*>& engines,
         Memory& memory)
    : sc_module(name), session_(session), rank_(rank), engines_(engines), memory_(memory) {
  const GridShape& grid = session.machine.grid;
  for (const Group group : {Group::row, Group::column}) {
    const Members members = members_of(group, grid, {rank / grid.cols, rank % grid.cols});
    membership(group).members = members;
    membership(group).rounds = all_gather_rounds(session.collective(), members.size, members.own);
    membership(group).step_ends.resize(2 * (membership(group).rounds.size() + 1));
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

Dma::Ticket Dma::start_all_gather(Group group, std::vector<Range> pieces) {
  return enqueue(Activity::all_gather, [=, this, pieces = std::move(pieces)] {
    if (session_.collective() != Collective::multicast) return gather_by_reading(group, pieces);
    if (pieces.size() > 1)
      gather_by_multicast(group, pieces[static_cast<std::size_t>(membership(group).members.own)]);
  });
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

Dma::Membership& Dma::membership_of(Index member, Group group) {
  return engines_[static_cast<std::size_t>(membership(group).members.rank(member))]->membership(group);
}

void Dma::gather_by_reading(Group group, const std::vector<Range>& pieces) {
  Membership& own = membership(group);
  Cycles time = now();
  own.book_step(time);
  Index step = own.steps.value();
  for (const Round& round : own.rounds) {
    time = std::max(time, membership_of(round.source, group).await_booking(own.steps.value()));
    const auto piece = [&](Index index) {
      return pieces[static_cast<std::size_t>((round.first_piece + index) % own.members.size)];
    };
    Message message;
    for (Index index = 0; index < round.pieces; ++index) message.bytes += piece(index).size;
    if (session_.has_data()) {
      message.copy = [&](Index source) {
        for (Index index = 0; index < round.pieces; ++index)
          session_.copy_between(source, rank_, piece(index));
      };
    }
    time = transact(tlm::TLM_READ_COMMAND, own.members.rank(round.source), std::move(message),
                    std::max(time, now()));
    own.book_step(time);
  }
  // The buffer is free again only when its readers have all they need.
  for (const Round& round : own.rounds)
    time = std::max(time, membership_of(round.reader, group).await_booking(++step));
  wait_until(time);
}

void Dma::gather_by_multicast(Group group, Range own_piece) {
  meet(group);  // every member's buffer is free
  Message message(own_piece.size, {});
  message.group = &membership(group).members;
  if (session_.has_data())
    message.copy = [&](Index target) { session_.copy_between(rank_, target, own_piece); };
  wait_until(transact(tlm::TLM_WRITE_COMMAND, rank_, std::move(message), now()));
  meet(group);  // every piece has arrived
}

void Dma::meet(Group group) {
  const Index size = membership(group).members.size;
  Count& arrivals = membership_of(0, group).arrivals;
  const Index complete = round_up(arrivals.value() + 1, size);
  arrivals.advance(arrivals.value() + 1 == complete);
  arrivals.wait_for(complete);
}

}  // namespace weft::sim

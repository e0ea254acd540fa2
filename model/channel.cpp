#include "model/channel.hpp"

#include <algorithm>

namespace weft {

Flow Channel::pass(Flow flow, Cycles occupancy, Cycles latency) {
  busy_cycles_ += occupancy;
  const auto first_ending_from = [&](Cycles time) {
    return std::partition_point(bookings_.begin(), bookings_.end(),
                                [&](const Booking& booking) { return booking.end < time; });
  };
  bookings_.erase(bookings_.begin(), first_ending_from(flow.sent));

  const auto first = first_ending_from(flow.head);
  auto next = first;
  Booking merged{flow.head, flow.head};
  if (next != bookings_.end() && next->begin <= flow.head) merged = *next++;
  const Cycles start = merged.end;
  Cycles end = start + occupancy;
  for (; next != bookings_.end() && next->begin < end; ++next) end += next->end - next->begin;
  merged.end = next != bookings_.end() && next->begin == end ? (next++)->end : end;
  if (first == next) {
    bookings_.insert(first, merged);
  } else {
    *first = merged;
    bookings_.erase(first + 1, next);
  }
  return Flow{flow.sent, start, std::max(flow.tail, end)}.after(latency);
}

}  // namespace weft

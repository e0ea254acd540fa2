#include "api/checks.hpp"

#include "api/routine_names.hpp"
#include "model/error.hpp"

namespace weft {

void refuse(Routine routine, std::string_view why) {
  throw InputError("weft::{}: {}", routine_names[static_cast<std::size_t>(routine)], why);
}

void refuse(Routine routine, Side side, int fault, MatrixSizes sizes) {
  if (fault == batch::conjugated_c) refuse(routine, "C is conjugated; conjugate A and B instead");
  if (fault == batch::complex_scalar)
    refuse(routine, "a scalar that must be real is not; leave out its imaginary part");
  if (fault == batch::missing_data) refuse(routine, "a matrix has entries but no data; pass its address");
  if (fault == batch::overlapping_c)
    refuse(routine, "C has a stride of zero, so its entries overlap; give its real strides");
  const MatrixSizes letters = sizes_for(routine, side, 'M', 'N', 'K');
  const auto form = [&](std::size_t at) {
    return std::string{static_cast<char>(letters[at]), 'x', static_cast<char>(letters[at + 1])};
  };
  const bool has_b = letters[2] != 0;
  refuse(routine, fmt::format("A is {}x{}{} and C is {}x{}; they must be {}{} and {}", sizes[0], sizes[1],
                              has_b ? fmt::format(", B is {}x{}", sizes[2], sizes[3]) : "", sizes[4],
                              sizes[5], form(0), has_b ? ", " + form(2) : "", form(4)));
}

std::optional<Index> chosen(Routine routine, Index value, std::string_view name, Index most) {
  if (value < 0 || value > most)
    refuse(routine, fmt::format("{} is {}; give 1 to {}, or 0 to leave it to weft", name, value, most));
  return value == 0 ? std::nullopt : std::optional(value);
}

}  // namespace weft

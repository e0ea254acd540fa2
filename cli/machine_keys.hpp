// The keys of a machine file: the one table behind reading, checking and printing a machine.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/machine.hpp"

namespace weft::cli {

struct MachineKey {
  /// A whole number of bytes, which may be written "8 KiB".
  struct Size {
    Index* bytes;
  };

  std::string_view name;
  std::variant<Index*, Size, double*, Topology*, MemoryKind*, bool*, std::vector<GridPosition>*,
               std::vector<double>*>
      field;
  double most = 1e6;
  bool optional =
      false;  ///< then it may be left out, or set to "none", and the machine lacks what it describes

  /// Throws InputError, which names the key and `source`, where the text came from.
  void set(std::string_view text, std::string_view source) const;

  /// As `set` reads it.
  std::string text() const;
};

/// Reads "8 KiB". `what` names the input in the error.
Index parse_size(std::string_view text, std::string_view what, double most);

/// In the largest unit that leaves a whole number.
std::string size_text(Index bytes);

/// The keys, bound to `machine`'s fields.
std::vector<MachineKey> keys_of(Machine& machine);

/// Throws InputError if keys contradict each other.
void check_consistent(const Machine& machine);

}  // namespace weft::cli

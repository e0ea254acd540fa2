// Finds and reads machine files.
#pragma once

#include <string>
#include <vector>

#include "model/machine.hpp"

namespace weft::cli {

struct MachineOptions {
  std::string machine;                ///< a TOML file, or the name of a shipped one
  std::vector<std::string> settings;  ///< each "KEY=VALUE"
};

/// Throws InputError.
Machine load_machine(const MachineOptions& options);

std::vector<std::string> shipped_machines();

}  // namespace weft::cli

// Runs every layer of a workload, for `weft sim` and `weft run` alike.
#pragma once

#include <functional>

#include "cli/commands.hpp"

namespace weft::cli {

struct LayerRunner {
  std::function<void(const Options&)> check;  ///< throws InputError, before any layer has run
  std::function<Json(const Options&)> run;
  bool simulated = false;
};

/// Prints a line for each layer and a total, or one JSON document. Returns the exit status.
int run_workload(const Options& options, const LayerRunner& runner, const Job& job = Job::alone());

}  // namespace weft::cli

// Runs every layer of a workload, for every command alike.
#pragma once

#include <functional>

#include "cli/commands.hpp"
#include "cli/workload_file.hpp"

namespace weft::cli {

struct LayerRunner {
  enum class Kind { native, simulated, tuned };

  std::function<void(const Options&)> check;  ///< throws InputError, before any layer has run
  std::function<Json(const Options&)> run;    ///< null ends the workload early
  Kind kind = Kind::native;
  std::function<std::vector<std::string>(const Json&)> details{};  ///< lines to print under a layer's
};

/// Throws InputError if the options name one product too.
std::vector<Layer> layers_of(const Options& options);

Options options_for(const Layer& layer, Options options);
Json total_of(const Json& layers, bool simulated);

/// Prints a line for each layer and a total, or one JSON document. Returns the exit status.
int run_workload(const Options& options, const LayerRunner& runner, const Job& job = Job::alone());

}  // namespace weft::cli

// What a simulation must observe for --report and --trace, and the writing of those files.
#pragma once

#include "cli/commands.hpp"
#include "cli/html_report.hpp"
#include "cli/output_file.hpp"
#include "cli/trace_file.hpp"

namespace weft::cli {

class Recording {
 public:
  Recording(const Options& options, const Machine& machine) : options_(options), machine_(machine) {
    if (!options.report.empty() || !options.trace.empty()) observations_.emplace(machine.grid.nodes());
  }

  /// Null if neither is wanted.
  sim::Observations* observations() { return observations_ ? &*observations_ : nullptr; }

  void write(const Json& report) const {
    if (!options_.report.empty()) write_file(options_.report, html_report(report, machine_, *observations_));
    if (!options_.trace.empty())
      write_file(options_.trace, trace_text(machine_, report["cycles"], observations_->timeline));
  }

 private:
  const Options& options_;
  const Machine& machine_;
  std::optional<sim::Observations> observations_;
};

}  // namespace weft::cli

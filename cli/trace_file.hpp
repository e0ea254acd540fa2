// A run as a trace that Perfetto opens: Chrome's trace event format.
#pragma once

#include <string>

#include "model/machine.hpp"
#include "sim/timeline.hpp"

namespace weft::cli {

/// Each node's cores and DMA engine for as long as the timeline kept spans, and the chip's breakdown
/// throughout.
std::string trace_text(const Machine& machine, Cycles cycles, const sim::Timeline& timeline);

}  // namespace weft::cli

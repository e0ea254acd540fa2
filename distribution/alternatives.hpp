// The drafts that differ from one in a single choice.
#pragma once

#include "distribution/machine_fit.hpp"

namespace weft {

enum class Aspect { m_step, n_step, k_step, lookahead, collective, tile, depth, blocks, loops };
inline constexpr std::array aspects{Aspect::tile,   Aspect::k_step,    Aspect::m_step,
                                    Aspect::n_step, Aspect::loops,     Aspect::blocks,
                                    Aspect::depth,  Aspect::lookahead, Aspect::collective};

constexpr Aspect step_along(Dimension axis) { return Aspect(axis); }

/// They need not fit. Those that are `fine` include small and uneven changes, which seldom matter much.
std::vector<Draft> alternatives(const MachineFit& fit, const Draft& draft, Aspect aspect, bool fine);

}  // namespace weft

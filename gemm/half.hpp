// Half precision is a packing rule: it is widened on its way to the single-precision tiles, and rounded on
// its way back.
#pragma once

#include "gemm/kernel.hpp"
#include "gemm/view.hpp"

namespace weft {

template <class T>
concept Half = is_half<std::remove_const_t<T>>;

template <class H>
struct HalfKernel {
  PackFunction<float, H> pack;
  void (*round)(const View<const float>& from, const View<H>& to);  ///< the rows of both are adjacent
};

}  // namespace weft

// BLIS's own micro-kernel, dressed as one of weft's. It lives here so that libweft.so never loads BLIS.
#pragma once

#include "gemm/kernel.hpp"

namespace weft::cli {

/// The micro-kernel that BLIS chooses for this CPU, with weft's packing. Real types only.
template <class T>
const Kernel<T>& blis_kernel();

}  // namespace weft::cli

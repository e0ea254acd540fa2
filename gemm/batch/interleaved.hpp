// GEMM on matrices that the caller keeps interleaved: in packs of `interleave_width` problems, each pack a
// column-major matrix whose entries are that many adjacent elements.
#pragma once

#include <optional>

#include "gemm/view.hpp"

namespace weft {

/// The views describe one problem as if it were alone: column-major with no gaps, or the transpose of that. C
/// is not transposed. The last pack is whole, and its spare problems are multiplied too.
template <class T>
void multiply_interleaved(const Product<T>& product, Index count, std::optional<Index> threads);

}  // namespace weft

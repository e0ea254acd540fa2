// Measures a matrix's attributes and maps them to a form, after El Zein and Rendell.
#pragma once

#include <string_view>

#include "gemm/sparse/segment_builder.hpp"

namespace weft {

/// In the order of `SparseFormat`.
inline constexpr std::array<std::string_view, 4> sparse_format_names{"auto", "csr", "bcsr", "sell"};

struct SparseChoice : SparseAnalysis {
  SparseForm form;
};

/// `format` and `side` force what they do not leave open. It follows from the matrix alone, never from the
/// threads. Throws InputError if the row starts fall, or if a sampled column is out of range.
template <class T>
SparseChoice choose_form(const Csr<T>& matrix, SparseFormat format, int side);

}  // namespace weft

// Cuts a triangle of C into blocks of equal work, one for each thread.
#pragma once

#include <vector>

#include "gemm/band.hpp"

namespace weft {

struct Block {
  Range rows;
  Range cols;
};

/// A band's shape, without its entries.
using Outline = Band<const char>;

template <class T>
Outline outline_of(const Band<T>& band) {
  return {{{}, band.rows, band.cols}, band.least, band.most};
}

/// How many columns, in multiples of `unit`, come nearest to the first `share` of the work. Each one's ragged
/// ends cost as much as two units of entries.
Index columns_with(double share, const Outline& band, Index unit);

/// At most `threads` blocks, none of them empty, which are as square as halving makes them.
std::vector<Block> deal_blocks(const Outline& band, Index threads, Index unit);

}  // namespace weft

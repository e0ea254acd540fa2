// Matrix Market files: coordinate and array, of every field and symmetry.
#pragma once

#include <string>
#include <vector>

#include "model/dtype.hpp"

namespace weft::cli {

struct Market {
  enum class Symmetry { general, symmetric, skew, hermitian };

  struct Entry {
    std::int32_t row;
    std::int32_t col;
    c64 value;
  };

  Index rows = 0;
  Index cols = 0;
  Index size_line = 0;  ///< the number of the line that gives those
  bool is_complex = false;
  bool is_array = false;
  Symmetry symmetry = Symmetry::general;
  std::vector<Entry> entries;  ///< as they were written, but counting from 0

  Dtype dtype() const { return is_complex ? dtype_of<c64> : dtype_of<double>; }

  /// Calls `visit(row, col, value)` for each entry and its mirror image. Duplicates are to be added.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [row, col, value] : entries) {
      visit(row, col, value);
      if (symmetry != Symmetry::general && row != col)
        visit(col, row,
              symmetry == Symmetry::skew ? -value : conjugated_if(symmetry == Symmetry::hermitian, value));
    }
  }
};

/// Its memory grows with the entries that are there, whatever the header claims. Throws InputError.
Market read_market(const std::string& path);

}  // namespace weft::cli

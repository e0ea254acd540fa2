// Workloads: CSV files of named products.
#pragma once

#include <string>
#include <vector>

#include "model/index.hpp"

namespace weft::cli {

struct Layer {
  std::string name;
  Shape shape;
};

/// The header names the columns M, N and K, in any order, and perhaps one for the layer's name. Throws
/// InputError.
std::vector<Layer> read_workload(const std::string& path);

}  // namespace weft::cli

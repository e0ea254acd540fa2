// The race's results, and their plot.
#pragma once

#include <string>
#include <vector>

namespace weft::race {

/// The first library's speed over the fastest rival's, on each shape of one class.
struct Ratios {
  std::string class_name;
  int threads = 1;
  std::vector<double> values{};

  double geometric_mean() const;
  double worst() const;
};

/// An SVG with a row for each class and thread count, and a dot for each shape.
std::string plot(const std::vector<Ratios>& rows);

}  // namespace weft::race

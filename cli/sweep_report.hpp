// A finished sweep: its Pareto front, as JSON, as text and as a page.
#pragma once

#include "cli/report.hpp"
#include "cli/sweep_file.hpp"

namespace weft::cli {

class SweepResults {
 public:
  SweepResults(Row keys, const std::map<Index, Row>& rows);

  Json describe() const;
  void print() const;
  std::string page(std::string_view title) const;

 private:
  /// One that could run.
  struct Point {
    Row values;
    double cycles, seconds, joules, bytes;
    bool is_on_front = false;  ///< no other is as good in time, energy and memory, and better in one
  };

  std::string label(const Point& point) const;
  std::string scatter(double Point::*measure, double scale, std::string_view name) const;
  std::string best_by_value(std::size_t key) const;

  Row keys_;
  Index all_;
  std::string first_reason_;   // why a point cannot run
  std::vector<Row> values_;    // of each key, in the sweep's order
  std::vector<Point> points_;  // the fastest first
};

}  // namespace weft::cli

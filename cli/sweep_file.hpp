// A sweep's CSV file: rows are added as they finish, and a later run carries on from them.
#pragma once

#include <cstdio>
#include <map>
#include <memory>

#include "cli/csv.hpp"
#include "cli/sweep_space.hpp"

namespace weft::cli {

/// What follows the varied keys in a row. The file adds `point`, `weft` and `sweep`.
inline constexpr std::array<std::string_view, 8> result_columns{
    "cycles",        "simulated_seconds", "gflops", "efficiency",
    "energy_joules", "on_chip_bytes",     "status", "replay"};
inline constexpr std::size_t numeric_columns = 6;

class SweepFile {
 public:
  /// Holds the file against other sweeps. Throws InputError, and leaves it as it is, unless it is new or this
  /// sweep's. `identity` is all that decides the results.
  SweepFile(std::string path, const SweepSpace& space, std::string_view identity);

  /// By point.
  const std::map<Index, Row>& rows() const { return rows_; }

  /// `cells` are the keys' values and the results.
  void add(Index point, Row cells);

  /// Puts the rows in order.
  void finish();

 private:
  void hold();
  void read(const std::string& text);
  void read_row(Row cells, const std::string& where);
  std::string whole_text() const;
  [[noreturn]] void refuse(const std::string& where, std::string_view why) const;

  std::string path_;
  const SweepSpace& space_;
  Row header_;
  std::string id_;
  std::map<Index, Row> rows_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
};

}  // namespace weft::cli

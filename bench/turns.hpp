// Times rivals in one process. They take turns, so that a change in the machine's speed meets all of them.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>

namespace weft::bench {

/// A turn is the best of `turn_seconds` of runs.
inline std::vector<double> median_seconds(const std::vector<std::function<void()>>& runs, int rounds,
                                          double turn_seconds = 0) {
  std::vector<std::vector<double>> turns(runs.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t which = 0; which < runs.size(); ++which) {
      double& best = turns[which].emplace_back(1e30);
      for (double spent = 0; spent <= turn_seconds;) {
        const double start = omp_get_wtime();
        runs[which]();
        const double seconds = omp_get_wtime() - start;
        best = std::min(best, seconds);
        spent += seconds;
      }
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& own : turns) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

/// One, and all.
inline std::vector<int> thread_counts() {
  static const int all = omp_get_max_threads();
  return all == 1 ? std::vector{1} : std::vector{1, all};
}

inline int report_failure(int (*run)(int, char**), int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace weft::bench

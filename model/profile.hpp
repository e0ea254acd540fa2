// A tuning profile: the plans that `weft tune host` found faster than the default, on one CPU.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/plan.hpp"

namespace weft {

struct Profile {
  static constexpr Index longest_block = 1 << 14;  ///< so that a damaged number cannot take much memory

  /// What a plan was tuned for.
  struct Case {
    Dtype dtype;
    std::string storage;  ///< for A, B and C: c if stored by columns, r by rows, or s if strided
    Shape shape;

    bool operator==(const Case&) const = default;
  };

  struct Entry {
    Case tuned_for;
    std::string block;  ///< as --block takes it
    std::string plan;   ///< as --plan does
    PlanRequest request{};
  };

  std::string cpu;
  std::vector<Entry> entries{};

  /// The entry for the nearest shape of that type and storage, if no side is over twice as long or short.
  const Entry* find(const Case& wanted) const;
};

/// Throws InputError, which names the file and the line.
Profile read_profile(const std::string& path);

std::string to_text(const Profile& profile);

}  // namespace weft

#include "gemm/cpu_quota.hpp"

#include <fstream>

#include "model/text.hpp"

namespace weft {
namespace {

/// Version 2 writes "quota period" in one file, and version 1 a file for each. "max" and -1 mean no limit.
std::optional<Index> quota_in(const std::string& folder) {
  Index quota = 0;
  Index period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(std::max<Index>(quota / period, 1)) : std::nullopt;
}

}  // namespace

std::optional<Index> cpu_quota(const std::string& root) {
  std::optional<Index> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields =
        split(line, ':');  // its number, its controllers and its path, which may hold colons too
    if (fields.size() < 3) continue;
    const auto controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::count(controllers.begin(), controllers.end(), "cpu") == 0) continue;
    const std::string mount = root + "/sys/fs/cgroup/" + fields[1];
    for (std::string path = line.substr(fields[0].size() + fields[1].size() + 2) + "/";
         path.find('/') != std::string::npos;) {
      path.resize(path.rfind('/'));
      if (const auto quota = quota_in(mount + path)) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

}  // namespace weft

#include "gemm/batch/verdicts.hpp"

namespace weft {

void Verdicts::fail(Index group, Range problems, int code) {
  const std::lock_guard lock(mutex_);
  if (report_ == Report::each_problem) std::fill_n(codes_ + problems.begin, problems.size, code);
  if (report_ == Report::each_group && (codes_[group] == 0 || code < codes_[group])) codes_[group] = code;
  if (code_ == 0 || std::pair(group, code) < std::pair(first_group_, code_)) {
    first_group_ = group;
    code_ = code;
  }
}

}  // namespace weft

#include "distribution/mpi/ranks.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <vector>

#include "gemm/cpu_quota.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

/// This rank's part of its CPUs, and of the container's quota.
Index share_of_cpus(MPI_Comm host, int ranks) {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> masks(static_cast<std::size_t>(ranks));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, host);
  const auto sharers = std::count_if(masks.begin(), masks.end(), [&](cpu_set_t theirs) {
    CPU_AND(&theirs, &theirs, &own);
    return CPU_COUNT(&theirs) > 0;
  });
  return std::max<Index>(
      std::min(CPU_COUNT(&own) / std::max<Index>(sharers, 1), cpu_quota().value_or(max_extent) / ranks), 1);
}

}  // namespace

Ranks::Ranks(MPI_Comm parent, int key) {
  MPI_Comm_split(parent, 0, key, &all_);
  MPI_Comm_set_errhandler(all_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_size(all_, &size_);
  MPI_Comm_rank(all_, &rank_);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &on_this_host_);
  cpus_ = share_of_cpus(host, on_this_host_);
  MPI_Comm_free(&host);
}

Ranks::~Ranks() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized != 0) return;
  for (auto& [direction, group] : groups_) MPI_Comm_free(&group);
  MPI_Comm_free(&all_);
}

Index Ranks::threads() const { return std::min(default_threads(), cpus_); }

MPI_Comm Ranks::group(const Direction& direction) {
  if (direction.size == size_) return all_;
  const auto [known, is_new] = groups_.try_emplace({direction.size, direction.stride}, MPI_COMM_NULL);
  if (is_new) MPI_Comm_split(all_, static_cast<int>(direction.member(rank_, 0)), rank_, &known->second);
  return known->second;
}

std::span<std::byte> Ranks::workspace(Index bytes) {
  if (std::ssize(workspace_.bytes()) < bytes) {
    workspace_ = {};
    workspace_ = Pages(bytes);
  }
  return workspace_.bytes();
}

std::string Ranks::first_text(const std::string& own) const {
  int speaker = own.empty() ? size_ : rank_;
  MPI_Allreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, all_);
  if (speaker == size_) return {};
  int length = static_cast<int>(own.size());
  MPI_Bcast(&length, 1, MPI_INT, speaker, all_);
  std::string text = own;
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(text.data(), length, MPI_CHAR, speaker, all_);
  return text;
}

void Ranks::abort(std::string_view why, int status) const {
  fmt::print(stderr, "weft: rank {}: {}\n", rank_, why);
  MPI_Abort(MPI_COMM_WORLD, status);
  std::abort();
}

}  // namespace weft

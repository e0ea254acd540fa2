// The MPI ranks that multiply together: weft's own communicators, and what each rank keeps between products.
#pragma once

#include <mpi.h>

#include <map>
#include <string_view>

#include "distribution/layout.hpp"
#include "gemm/pages.hpp"

namespace weft {

/// An error in MPI ends the job, whatever handler the program has set.
class Ranks {
 public:
  /// Collective. The ranks are numbered in the order of their `key`.
  Ranks(MPI_Comm parent, int key);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  MPI_Comm all() const { return all_; }
  Index size() const { return size_; }
  Index rank() const { return rank_; }
  Index on_this_host() const { return on_this_host_; }

  /// The default, with the CPUs shared out among the ranks that may run on them.
  Index threads() const;

  /// Collective the first time that it is asked for.
  MPI_Comm group(const Direction& direction);

  /// Kept until a product needs more. Throws std::bad_alloc.
  std::span<std::byte> workspace(Index bytes);

  /// Collective. The text of the first rank that has any.
  std::string first_text(const std::string& own) const;

  /// Ends the whole job, because the other ranks would wait for this one for ever.
  [[noreturn]] void abort(std::string_view why, int status = 1) const;

 private:
  MPI_Comm all_ = MPI_COMM_NULL;
  int size_ = 1;
  int rank_ = 0;
  int on_this_host_ = 1;
  Index cpus_ = 1;
  std::map<std::pair<Index, Index>, MPI_Comm> groups_;
  Pages workspace_;
};

}  // namespace weft

// The ranks that mpirun started.
#pragma once

#include "cli/job.hpp"
#include "distribution/mpi/ranks.hpp"

namespace weft::cli {

/// Starts MPI for as long as it lives. Only the first rank keeps its standard output.
class MpiJob : public Job {
 public:
  MpiJob();
  ~MpiJob() override;

  Ranks* ranks() const override { return ranks_.get(); }
  Index size() const override { return ranks_->size(); }
  Index rank() const override { return ranks_->rank(); }
  Index on_this_host() const override { return ranks_->on_this_host(); }
  std::optional<Index> own_cpus() const override { return ranks_->threads(); }

  void sum(std::span<double> values) const override {
    combine(values.data(), values.size(), MPI_DOUBLE, MPI_SUM);
  }
  std::uint64_t sum(std::uint64_t value) const override;
  double max(double value) const override;
  void merge(std::span<std::byte> bytes) const override {
    combine(bytes.data(), bytes.size(), MPI_BYTE, MPI_BOR);
  }
  std::string first(const std::string& text) const override { return ranks_->first_text(text); }
  void send_to_first(const std::string& line) const override;
  std::optional<std::string> receive() const override;
  void together(const std::function<void()>& action) const override;
  void fail(int status, const std::string& why) const override;

 private:
  void combine(void* values, std::size_t count, MPI_Datatype type, MPI_Op operation) const;

  std::unique_ptr<Ranks> ranks_;
  mutable bool all_have_failed_ = false;
};

}  // namespace weft::cli

#include "cli/mpi_job.hpp"

#include <cstdio>

#include "model/error.hpp"

namespace weft::cli {

MpiJob::MpiJob() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  ranks_ = std::make_unique<Ranks>(MPI_COMM_WORLD, 0);
  if (ranks_->rank() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr)
    ranks_->abort("/dev/null cannot be opened");
}

MpiJob::~MpiJob() {
  ranks_.reset();
  MPI_Finalize();
}

void MpiJob::combine(void* values, std::size_t count, MPI_Datatype type, MPI_Op operation) const {
  if (count > 0) MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, ranks_->all());
}

std::uint64_t MpiJob::sum(std::uint64_t value) const {
  combine(&value, 1, MPI_UINT64_T, MPI_SUM);
  return value;
}

double MpiJob::max(double value) const {
  combine(&value, 1, MPI_DOUBLE, MPI_MAX);
  return value;
}

void MpiJob::send_to_first(const std::string& line) const {
  MPI_Send(line.data(), static_cast<int>(line.size()), MPI_CHAR, 0, 0, ranks_->all());
}

std::optional<std::string> MpiJob::receive() const {
  int has_come = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks_->all(), &has_come, &status);
  if (has_come == 0) return {};
  int length = 0;
  MPI_Get_count(&status, MPI_CHAR, &length);
  std::string line(static_cast<std::size_t>(length), '\0');
  MPI_Recv(line.data(), length, MPI_CHAR, status.MPI_SOURCE, 0, ranks_->all(), MPI_STATUS_IGNORE);
  return line;
}

void MpiJob::together(const std::function<void()>& action) const {
  std::string fault;
  try {
    action();
  } catch (const InputError& error) {
    fault = rank() == 0 ? error.what() : fmt::format("rank {}: {}", rank(), error.what());
  }
  fault = first(fault);
  all_have_failed_ = !fault.empty();
  if (all_have_failed_) throw InputError("{}", fault);
}

void MpiJob::fail(int status, const std::string& why) const {
  if (!all_have_failed_) ranks_->abort(why, status);
  if (rank() == 0) Job::fail(status, why);
}

}  // namespace weft::cli

#include "api/mpi/blacs.hpp"

#include <fmt/core.h>

// Weak, so that the library links no ScaLAPACK and works with whichever the program has.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void Cblacs_gridinfo(int context, int* rows, int* cols, int* row,
                                                               int* col);
[[gnu::weak, gnu::visibility("default")]] void Cblacs_get(int context, int what, int* value);
[[gnu::weak, gnu::visibility("default")]] MPI_Comm Cblacs2sys_handle(int handle);
[[gnu::weak, gnu::visibility("default")]] void PB_Cwarn(int context, int line, const char* routine,
                                                        const char* format, ...);
[[gnu::weak, gnu::visibility("default")]] void PB_Cabort(int context, const char* routine, int info);
}

namespace weft::mpi {
namespace {

constexpr int system_handle_of_context = 10;  // BLACS's SGET_BLACSCONTXT

[[noreturn]] void end_job(std::string_view why) {
  fmt::print(stderr, "weft: {}\n", why);
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

/// The key under which a context's communicator holds weft's `Ranks`.
int ranks_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    const auto release = [](MPI_Comm /*communicator*/, int /*key*/, void* ranks, void* /*state*/) {
      delete static_cast<Ranks*>(ranks);
      return MPI_SUCCESS;
    };
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr);
    return made;
  }();
  return key;
}

}  // namespace

std::optional<BlacsGrid> blacs_grid(int context) {
  if (Cblacs_gridinfo == nullptr || Cblacs_get == nullptr || Cblacs2sys_handle == nullptr)
    end_job(
        "p?gemm_ finds no BLACS in this program; if it loads ScaLAPACK while running, put that in LD_PRELOAD "
        "too, after libweft_mpi.so");
  int rows = -1;
  int cols = -1;
  int row = -1;
  int col = -1;
  Cblacs_gridinfo(context, &rows, &cols, &row, &col);
  if (rows < 1) return {};
  return BlacsGrid{{rows, cols}, {row, col}};
}

Ranks& ranks_of(int context, const BlacsGrid& grid) {
  int handle = 0;
  Cblacs_get(context, system_handle_of_context, &handle);
  MPI_Comm communicator = Cblacs2sys_handle(handle);
  void* ranks = nullptr;
  int found = 0;
  MPI_Comm_get_attr(communicator, ranks_key(), &ranks, &found);
  if (found == 0) {
    ranks = new Ranks(communicator, static_cast<int>(grid.shape.rank_of(grid.own)));
    MPI_Comm_set_attr(communicator, ranks_key(), ranks);
  }
  return *static_cast<Ranks*>(ranks);
}

void report_bad_argument(int context, const char* routine, int position, const std::string& why) {
  if (PB_Cwarn == nullptr || PB_Cabort == nullptr) end_job(fmt::format("{}: {}", routine, why));
  PB_Cwarn(context, -1, routine, "%s", why.c_str());
  PB_Cabort(context, routine, -position);
}

}  // namespace weft::mpi

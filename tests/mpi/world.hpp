// For properties that run on every rank at once.
#pragma once

#include <mpi.h>

#include "tests/support/draw.hpp"

namespace weft::test {

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool on_all_ranks(bool holds) {
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_CXX_BOOL, MPI_LAND, MPI_COMM_WORLD);
  return holds;
}

inline GridShape draw_grid_of_ranks() {
  Index rows = draw(1, world_size());
  while (world_size() % rows != 0) --rows;
  return {rows, world_size() / rows};
}

}  // namespace weft::test

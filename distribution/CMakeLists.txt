add_library(weft_distribution STATIC
  alternatives.cpp balance.cpp batch_deal.cpp distribution.cpp estimate.cpp host_planner.cpp index_map.cpp machine_fit.cpp machine_planner.cpp
  machine_prices.cpp matvec_plan.cpp native.cpp row_deal.cpp outlines.cpp overlaps.cpp refinement.cpp rehearsal.cpp schedule.cpp selection.cpp thread_grid.cpp)
target_link_libraries(weft_distribution PUBLIC weft_gemm)
set_source_files_properties(selection.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)

if(MPI_CXX_FOUND)
  add_library(weft_ranks STATIC mpi/multiply.cpp mpi/ranks.cpp)
  target_link_libraries(weft_ranks PUBLIC weft_distribution MPI::MPI_CXX)
endif()

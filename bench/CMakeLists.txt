find_package(benchmark REQUIRED)

add_executable(weft_bench gemm_bench.cpp peak.cpp)
target_link_libraries(weft_bench PRIVATE weft blis benchmark::benchmark OpenMP::OpenMP_CXX weft_highway)

# It links no BLAS and no OpenMP, so each worker holds only what its own library brings.
add_executable(weft_race race/call.cpp race/main.cpp race/plot.cpp race/runner.cpp race/trial.cpp race/worker.cpp)
target_link_libraries(weft_race PRIVATE weft_cli CLI11::CLI11 ${CMAKE_DL_LIBS})
target_link_options(weft_race PRIVATE LINKER:--as-needed)
target_compile_definitions(weft_race PRIVATE WEFT_LIBRARY="$<TARGET_FILE:weft>")
add_dependencies(weft_race weft)

add_executable(weft_race_stream stream_race.cpp peak.cpp)
target_link_libraries(weft_race_stream PRIVATE weft CLI11::CLI11 fmt::fmt OpenMP::OpenMP_CXX weft_highway benchmark::benchmark)

find_package(Eigen3 REQUIRED NO_MODULE)
add_executable(weft_race_sparse sparse/main.cpp sparse/patterns.cpp sparse/rivals.cpp race/plot.cpp race/trial.cpp)
target_link_libraries(weft_race_sparse PRIVATE weft weft_cli CLI11::CLI11 Eigen3::Eigen OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
set_source_files_properties(sparse/rivals.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

find_library(XSMM_LIBRARY xsmm)
find_library(XSMM_NO_BLAS_LIBRARY xsmmnoblas)
if(XSMM_LIBRARY AND XSMM_NO_BLAS_LIBRARY)
  add_library(race_xsmm MODULE race/xsmm.cpp)
  target_link_libraries(race_xsmm PRIVATE ${XSMM_LIBRARY} ${XSMM_NO_BLAS_LIBRARY} OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
  target_link_options(race_xsmm PRIVATE LINKER:--exclude-libs,ALL,--allow-multiple-definition)
  add_dependencies(weft_race race_xsmm)
endif()

find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack)
if(MPI_CXX_FOUND AND SCALAPACK_LIBRARY)
  add_executable(weft_race_mpi race_mpi.cpp race/trial.cpp)
  target_link_libraries(weft_race_mpi PRIVATE MPI::MPI_CXX fmt::fmt CLI11::CLI11 ${SCALAPACK_LIBRARY} ${CMAKE_DL_LIBS})
  target_compile_definitions(weft_race_mpi PRIVATE
    WEFT_MPI_LIBRARY="$<TARGET_FILE:weft_mpi>" SCALAPACK_LIBRARY="${SCALAPACK_LIBRARY}")
  add_dependencies(weft_race_mpi weft_mpi)
endif()

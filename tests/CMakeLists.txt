find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_compile_definitions(WEFT_LIBRARY="$<TARGET_FILE:weft>")

add_library(weft_test_support STATIC distribution/family.cpp support/draw.cpp support/oracle.cpp)
target_link_libraries(weft_test_support PUBLIC weft_cli GTest::gtest rapidcheck OpenMP::OpenMP_CXX)
# Tests spend their time in the library, and compile much sooner without optimisation.
target_compile_options(weft_test_support PUBLIC -O0)

add_executable(weft_tests
  support/main.cpp
  api/api_test.cpp api/batch_test.cpp api/blas_test.cpp api/level3_test.cpp api/precision_test.cpp api/solvers_test.cpp
  api/sparse_test.cpp api/vector_test.cpp
  cli/verify_test.cpp
  distribution/balance_test.cpp distribution/index_map_test.cpp distribution/summa_test.cpp
  gemm/five_loops_test.cpp gemm/plans_test.cpp gemm/shares_test.cpp
  model/model_test.cpp
  sim/cache_test.cpp sim/machine_test.cpp)
target_link_libraries(weft_tests PRIVATE weft_test_support weft)
set_target_properties(weft_tests PROPERTIES ENABLE_EXPORTS ON) # for its own xerbla_
set_source_files_properties(sim/cache_test.cpp PROPERTIES COMPILE_OPTIONS -O1) # its oracle is the work
gtest_discover_tests(weft_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive) # tests run side by side, on more threads than cores

foreach(kernel avx2 ssse3 portable) # on a CPU that lacks one, the best is tested again
  add_test(NAME api.on_${kernel} COMMAND weft_tests --gtest_filter=Level3.*:Batches.*:Solvers.*:Halves.*:Vectors.*:Sparse.*)
  set_tests_properties(api.on_${kernel} PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;WEFT_KERNEL=${kernel}")
endforeach()

add_executable(tile_check gemm/tile_check.cpp)
target_link_libraries(tile_check PRIVATE weft_gemm)
add_test(NAME gemm.tile_check COMMAND tile_check)

add_executable(host_program api/host_program.cpp)
target_link_libraries(host_program PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
add_dependencies(host_program weft)
function(add_scenario name scenario)
  add_test(NAME host.${name} COMMAND host_program ${scenario})
  set_tests_properties(host.${name} PROPERTIES ENVIRONMENT "${ARGN}" TIMEOUT 300)
endfunction()
foreach(scenario many_callers fork_after_threads inside_parallel_region tiny_stays_alone floating_point_modes
    unload_and_exit default_handler_returns)
  add_scenario(${scenario} ${scenario})
endforeach()
set_tests_properties(host.default_handler_returns PROPERTIES
  PASS_REGULAR_EXPRESSION "DGEMM parameter number 13 .*returned with 5")
add_scenario(affinity_mask affinity_mask OMP_NUM_THREADS=8)
add_scenario(one_thread_asked one_thread_asked OMP_NUM_THREADS=1)
add_scenario(thread_limit any_team OMP_NUM_THREADS=8 OMP_THREAD_LIMIT=3 OMP_DYNAMIC=true)
add_scenario(portable_kernel any_team WEFT_KERNEL=portable)

# Debian's NumPy belongs to Debian's Python, whatever else is on the PATH.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(suite test_batches test_explanations test_npy test_planner test_reports test_sparse test_sweep test_tuning
    test_validation test_vectors test_workloads)
  add_test(NAME cli.${suite} COMMAND ${WEFT_PYTHON} -B -m unittest ${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli.${suite} PROPERTIES ENVIRONMENT WEFT=$<TARGET_FILE:weft_command>)
endforeach()

# The sanitizers need stack and address space of their own, and their library cannot be preloaded second.
if(NOT WEFT_SANITIZE)
  foreach(scenario small_stack no_heap no_memory short_lived_callers)
    add_scenario(${scenario} ${scenario})
  endforeach()
  add_test(NAME api.preload COMMAND ${WEFT_PYTHON} -B -m unittest test_preload
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/api)
  set_tests_properties(api.preload PROPERTIES
    ENVIRONMENT "WEFT_LIBRARY=$<TARGET_FILE:weft>;WEFT_HOST_PROGRAM=$<TARGET_FILE:host_program>")
  add_test(NAME api.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api/install_test.sh ${PROJECT_BINARY_DIR})
endif()

if(MPI_CXX_FOUND)
  add_subdirectory(mpi)
endif()

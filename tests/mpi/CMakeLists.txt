find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack REQUIRED)

add_executable(weft_mpi_tests api_test.cpp family_test.cpp main.cpp)
target_link_libraries(weft_mpi_tests PRIVATE weft_test_support weft_ranks weft_mpi ${SCALAPACK_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(weft_mpi_tests PRIVATE LINKER:--as-needed) # it has no sc_main for SystemC
target_compile_definitions(weft_mpi_tests PRIVATE
  WEFT_MPI_LIBRARY="$<TARGET_FILE:weft_mpi>" SCALAPACK_LIBRARY="${SCALAPACK_LIBRARY}")

# More ranks than cores, perhaps as root in a container, and on this host alone. Open MPI frees little at exit.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMP_WAIT_POLICY=passive ASAN_OPTIONS=detect_leaks=0)

foreach(ranks 1 2 4 6)
  add_test(NAME mpi.ranks_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -np ${ranks} $<TARGET_FILE:weft_mpi_tests>)
  set_tests_properties(mpi.ranks_${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 900 PROCESSORS 2)
endforeach()

set(suites test_command)
if(NOT WEFT_SANITIZE)
  list(APPEND suites test_pblas)
endif()
foreach(suite ${suites})
  add_test(NAME mpi.${suite} COMMAND ${WEFT_PYTHON} -B -m unittest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(mpi.${suite} PROPERTIES TIMEOUT 900 PROCESSORS 2 ENVIRONMENT
    "${mpi_environment};MPIRUN=${MPIEXEC_EXECUTABLE};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../cli;WEFT=$<TARGET_FILE:weft_command>;WEFT_MPI_LIBRARY=$<TARGET_FILE:weft_mpi>")
endforeach()

set(machines_dir ${CMAKE_INSTALL_DATADIR}/weft/machines)
file(RELATIVE_PATH machines_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/weft/machines)

add_library(weft_cli STATIC
  blis_kernel.cpp charts.cpp csv.cpp explanation.cpp html.cpp html_report.cpp line_reader.cpp machine_file.cpp
  machine_keys.cpp market.cpp matrix.cpp matrix_file.cpp npy.cpp operand_options.cpp output_file.cpp problem.cpp
  progress_bar.cpp report.cpp sparse_problem.cpp trace_file.cpp verify.cpp workload_file.cpp)
target_link_libraries(weft_cli PUBLIC weft_tune nlohmann_json::nlohmann_json blis
  PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(weft_cli PRIVATE WEFT_MACHINES_FROM_BIN="${machines_from_bin}")
set_source_files_properties(verify.cpp PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math")

add_executable(weft_command
  info_command.cpp landscape.cpp main.cpp noc_command.cpp options.cpp run_command.cpp sim_command.cpp sim_report.cpp
  spmv_command.cpp sweep_command.cpp sweep_file.cpp sweep_report.cpp sweep_space.cpp time_limit.cpp tune_command.cpp
  tune_host_command.cpp vector_simulation.cpp workload.cpp)
target_link_libraries(weft_command PRIVATE weft_cli CLI11::CLI11)
target_compile_definitions(weft_command PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
if(MPI_CXX_FOUND)
  target_sources(weft_command PRIVATE mpi_job.cpp)
  target_link_libraries(weft_command PRIVATE weft_ranks)
  target_compile_definitions(weft_command PRIVATE WEFT_HAS_MPI)
endif()

# The built command finds the shipped machines where the installed one does.
get_filename_component(built_machines ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${machines_from_bin} ABSOLUTE)
get_filename_component(built_data ${built_machines} DIRECTORY)
file(MAKE_DIRECTORY ${built_data})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${built_machines} SYMBOLIC)

install(TARGETS weft_command)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs/ DESTINATION ${machines_dir})

# The libraries that weft builds on. The `run` script names their Debian packages.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.3)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX) # without it, there is no libweft_mpi.so

# SSE4 and the targets beyond AVX3 add nothing that a tile uses, and SVE's vectors cannot be held in arrays.
# Complex tiles need two lanes, so the portable target must be the emulated one, not the scalar one.
add_library(weft_highway INTERFACE)
target_link_libraries(weft_highway INTERFACE PkgConfig::highway)
target_compile_definitions(weft_highway INTERFACE HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=(HWY_SSE4|(HWY_AVX3-1)|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

if(WEFT_BUILD_COMMAND)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(tomlplusplus REQUIRED)
  pkg_check_modules(systemc REQUIRED IMPORTED_TARGET systemc>=2.3.4)
endif()

if(WEFT_BUILD_COMMAND OR WEFT_BUILD_BENCH)
  find_path(BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis blis-openmp REQUIRED)
  find_library(BLIS_LIBRARY blis REQUIRED)
  add_library(blis UNKNOWN IMPORTED)
  set_target_properties(blis PROPERTIES
    IMPORTED_LOCATION ${BLIS_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${BLIS_INCLUDE_DIR})
endif()

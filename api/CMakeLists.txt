function(add_public_library name exports)
  add_library(${name} SHARED ${ARGN})
  add_library(weft::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${name} INTERFACE cxx_std_17)
  # nodelete: OpenMP's threads and the destructors of their scratch outlive a dlclose.
  target_link_options(${name} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exports},-z,nodelete,--as-needed")
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  install(TARGETS ${name} EXPORT weft)
endfunction()

add_public_library(weft exports.map batch.cpp checks.cpp gemm.cpp sparse.cpp vector.cpp
  blas/batch.cpp blas/errors.cpp blas/gemm.cpp blas/level2.cpp blas/level3.cpp)
target_link_libraries(weft PRIVATE weft_distribution ${CMAKE_DL_LIBS})
install(FILES weft/batch.hpp weft/gemm.hpp weft/interleaved.hpp weft/level3.hpp weft/sparse.hpp weft/sparse_format.hpp
  weft/types.hpp weft/vector.hpp weft/weft.h weft/weft.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)

if(MPI_CXX_FOUND)
  add_public_library(weft_mpi mpi/exports.map mpi/blacs.cpp mpi/gemm.cpp mpi/pblas.cpp mpi/product.cpp)
  target_link_libraries(weft_mpi PRIVATE weft_ranks)
  install(FILES weft/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)
endif()

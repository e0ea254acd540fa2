add_library(weft SHARED blas/errors.cpp blas/gemm.cpp gemm.cpp)
add_library(weft::weft ALIAS weft)
target_link_libraries(weft PRIVATE weft_distribution ${CMAKE_DL_LIBS})
target_include_directories(weft PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(weft INTERFACE cxx_std_17)
# nodelete: OpenMP's threads and the destructors of their scratch outlive a dlclose.
target_link_options(weft PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,--as-needed")
set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS weft EXPORT weft)
install(DIRECTORY weft TYPE INCLUDE)

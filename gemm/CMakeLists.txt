add_library(weft_gemm STATIC
  cpu_quota.cpp gemm.cpp host.cpp native_nest.cpp native_node.cpp native_plan.cpp native_prefetch.cpp native_product.cpp pages.cpp prepacked.cpp profiled.cpp
  small_product.cpp threads.cpp)
target_link_libraries(weft_gemm PUBLIC weft_model
  PRIVATE OpenMP::OpenMP_CXX Threads::Threads PkgConfig::highway PkgConfig::hwloc)

foreach(element float double c32 c64)
  add_library(weft_kernels_${element} OBJECT kernels/kernels.cpp)
  target_link_libraries(weft_kernels_${element} PRIVATE weft_highway)
  target_compile_definitions(weft_kernels_${element} PRIVATE WEFT_ELEMENT=${element})
  target_compile_options(weft_kernels_${element} PRIVATE -fno-tree-vectorize)
  if(WEFT_SANITIZE)
    # Every access to a matrix is still checked. Checking the accumulators too takes many minutes to compile.
    target_compile_options(weft_kernels_${element} PRIVATE --param=asan-stack=0 -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr,bounds,bool)
  endif()
  target_sources(weft_gemm PRIVATE $<TARGET_OBJECTS:weft_kernels_${element}>)
endforeach()

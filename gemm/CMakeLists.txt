add_library(weft_gemm STATIC
  cpu_quota.cpp gemm.cpp host.cpp native_nest.cpp native_node.cpp native_plan.cpp native_prefetch.cpp native_product.cpp
  pages.cpp prepacked.cpp profiled.cpp small_product.cpp threads.cpp
  batch/batch.cpp batch/factorise.cpp batch/interleaved.cpp batch/products.cpp batch/schedule.cpp batch/small_products.cpp
  batch/solvers.cpp batch/verdicts.cpp
  kernels/quad_kernel.cpp
  level3/operation.cpp level3/shares.cpp level3/structured.cpp level3/symmetric.cpp level3/triangular.cpp
  level3/two_terms.cpp
  sparse/choice.cpp sparse/csr.cpp sparse/segment_builder.cpp sparse/sparse_matrix.cpp
  vector/matvec.cpp vector/sweep.cpp)
target_link_libraries(weft_gemm PUBLIC weft_model
  PRIVATE OpenMP::OpenMP_CXX Threads::Threads PkgConfig::highway PkgConfig::hwloc)

function(add_kernels name)
  add_library(weft_kernels_${name} OBJECT ${ARGN})
  target_link_libraries(weft_kernels_${name} PRIVATE weft_highway)
  target_compile_options(weft_kernels_${name} PRIVATE -fno-tree-vectorize)
  if(WEFT_SANITIZE)
    # Every access to a matrix is still checked. Checking the accumulators too takes many minutes to compile.
    target_compile_options(weft_kernels_${name} PRIVATE --param=asan-stack=0 -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr,bounds,bool)
  endif()
  target_sources(weft_gemm PRIVATE $<TARGET_OBJECTS:weft_kernels_${name}>)
endfunction()

foreach(element float double c32 c64)
  add_kernels(${element} kernels/kernels.cpp kernels/corner_kernels.cpp kernels/lane_kernels.cpp
    kernels/sparse_kernels.cpp kernels/sweep_kernels.cpp)
  target_compile_definitions(weft_kernels_${element} PRIVATE WEFT_ELEMENT=${element})
endforeach()
add_kernels(half kernels/half_kernels.cpp)

find_package(benchmark REQUIRED)

add_executable(weft_bench gemm_bench.cpp peak.cpp)
target_link_libraries(weft_bench PRIVATE weft blis benchmark::benchmark OpenMP::OpenMP_CXX weft_highway)

add_library(weft_distribution STATIC native.cpp planner.cpp thread_grid.cpp)
target_link_libraries(weft_distribution PUBLIC weft_gemm)

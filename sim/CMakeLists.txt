add_library(weft_sim STATIC
  chip.cpp dma.cpp fabric.cpp memory.cpp network.cpp sim_grid.cpp simulate.cpp stretch.cpp timed_node.cpp)
target_link_libraries(weft_sim PUBLIC weft_distribution PkgConfig::systemc)
# Debian builds SystemC as C++17, and its link-time check refuses a program that says otherwise.
target_compile_definitions(weft_sim PUBLIC SC_CPLUSPLUS=201703L SC_INCLUDE_DYNAMIC_PROCESSES)

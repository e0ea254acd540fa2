add_library(weft_sim STATIC
  all_gather.cpp bottleneck.cpp chip.cpp dma.cpp fabric.cpp memory.cpp meter.cpp network.cpp
  session.cpp sim_grid.cpp simulate.cpp simulate_vector.cpp synthetic_traffic.cpp timed_node.cpp timeline.cpp)
target_link_libraries(weft_sim PUBLIC weft_distribution PkgConfig::systemc)
# Debian builds SystemC as C++17, and its link-time check refuses a program that says otherwise.
target_compile_definitions(weft_sim PUBLIC SC_CPLUSPLUS=201703L SC_INCLUDE_DYNAMIC_PROCESSES)

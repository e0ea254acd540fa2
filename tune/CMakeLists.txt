add_library(weft_tune STATIC children.cpp host_machine.cpp host_tuner.cpp judge.cpp tuner.cpp)
target_link_libraries(weft_tune PUBLIC weft_sim)

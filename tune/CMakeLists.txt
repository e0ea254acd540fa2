add_library(weft_tune STATIC children.cpp judge.cpp)
target_link_libraries(weft_tune PUBLIC weft_sim)

add_library(weft_model STATIC blocking.cpp bounds.cpp core_cost.cpp plan_text.cpp text.cpp)
target_link_libraries(weft_model PUBLIC fmt::fmt)

add_library(weft_model STATIC blocking.cpp bounds.cpp channel.cpp core_cost.cpp input_file.cpp plan_text.cpp
  profile.cpp text.cpp transfer_cost.cpp
  update_cost.cpp)
target_link_libraries(weft_model PUBLIC fmt::fmt)

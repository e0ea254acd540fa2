find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_executable(weft_tests
  support/draw.cpp support/main.cpp support/oracle.cpp
  api/api_test.cpp
  cli/verify_test.cpp
  distribution/summa_test.cpp
  gemm/five_loops_test.cpp
  model/model_test.cpp
  sim/machine_test.cpp)
target_link_libraries(weft_tests PRIVATE weft_cli weft GTest::gtest rapidcheck)
# Tests spend their time in the library, and compile much sooner without optimisation.
target_compile_options(weft_tests PRIVATE -O0)
gtest_discover_tests(weft_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Debian's NumPy belongs to Debian's Python, whatever else is on the PATH.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(suite test_npy test_reports)
  add_test(NAME cli.${suite} COMMAND ${WEFT_PYTHON} -B -m unittest ${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli.${suite} PROPERTIES ENVIRONMENT WEFT=$<TARGET_FILE:weft_command>)
endforeach()

if(NOT WEFT_SANITIZE)
  add_test(NAME api.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api/install_test.sh ${PROJECT_BINARY_DIR})
endif()

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Where scripts/unpack-servers puts them.
set(servers ${PROJECT_SOURCE_DIR}/build/servers/bin)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# linkrec_test(NAME SOURCES ... [LIBRARIES ...] [LABEL ...]) declares the program NAME_test.
function(linkrec_test name)
  cmake_parse_arguments(ARG "" "LABEL" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE linkrec_test_support ${ARG_LIBRARIES} GTest::gmock_main)
  target_compile_definitions(${name}_test PRIVATE LINKREC_SOURCE="${PROJECT_SOURCE_DIR}")
  if(NOT ARG_LABEL)
    set(ARG_LABEL ${name})
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${ARG_LABEL})
endfunction()

add_subdirectory(support)
add_subdirectory(base)
add_subdirectory(math)
add_subdirectory(graph)
add_subdirectory(storage)
add_subdirectory(scorers)
add_subdirectory(recommend)
add_subdirectory(results)
add_subdirectory(evaluation)
add_subdirectory(training)
add_subdirectory(engine)
add_subdirectory(replication)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(sync)
add_subdirectory(layout)
add_subdirectory(e2e)
add_subdirectory(bench)

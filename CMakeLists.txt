cmake_minimum_required(VERSION 3.25)
project(linkrec VERSION 0.1.0 LANGUAGES C CXX)

option(LINKREC_TESTS "Build the tests and benchmarks" ON)
option(LINKREC_WERROR "Treat compiler warnings as errors" OFF)
set(LINKREC_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(client)

include(cmake/Install.cmake)

if(LINKREC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

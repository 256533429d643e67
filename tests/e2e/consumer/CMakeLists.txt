# A user's project, built against an installed linkrec.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

find_package(linkrec CONFIG REQUIRED)
add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE linkrec::client)

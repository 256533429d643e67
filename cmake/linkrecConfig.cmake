# Gives the target linkrec::client.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl CONFIG)
find_dependency(fmt CONFIG)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
find_dependency(PkgConfig)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

include(${CMAKE_CURRENT_LIST_DIR}/linkrecTargets.cmake)

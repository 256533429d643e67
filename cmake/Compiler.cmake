# Language level, warnings, sanitizers, and the helper that declares a folder's library.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Sanitizer builds keep NDEBUG: Debian's gRPC and Abseil were built with it, and their inline code
# must agree.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(LINKREC_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${LINKREC_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LINKREC_SANITIZE})
endif()

# GCC 12 reports impossible overlaps in std::string under -Wrestrict (GCC bug 105329).
# A switch over an enum that forgets a case never compiles.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror=switch
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# For core/math/simd.h, whose vectors never cross a call.
add_compile_options(-Wno-psabi -ffp-contract=fast)
if(LINKREC_WERROR)
  add_compile_options(-Werror)
endif()

# linkrec_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) declares the target linkrec_NAME.
function(linkrec_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(linkrec_${name} STATIC ${ARG_SOURCES})
  target_include_directories(linkrec_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(linkrec_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

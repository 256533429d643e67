set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# Compiles the protos NAME..., and adds the results to `sources`.
function(compile_protos with_services)
  set(root ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(name ${ARGN})
    set(outputs ${generated}/${name}.pb.cc ${generated}/${name}.pb.h)
    set(grpc_flags)
    if(with_services)
      list(APPEND outputs ${generated}/${name}.grpc.pb.cc ${generated}/${name}.grpc.pb.h)
      set(grpc_flags --grpc_out=${generated}
                     --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I ${root} --cpp_out=${generated} ${grpc_flags} ${root}/${name}.proto
      DEPENDS ${root}/${name}.proto)
    list(APPEND sources ${outputs})
  endforeach()
  set(sources ${sources} PARENT_SCOPE)
endfunction()

# The messages that the engine uses too, without gRPC.
compile_protos(OFF
               linkrec/v1/errors linkrec/v1/jobs linkrec/v1/models linkrec/v1/types)
linkrec_library(messages SOURCES ${sources} PUBLIC protobuf::libprotobuf)
target_include_directories(linkrec_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_options(linkrec_messages PRIVATE -w)

# What the store and the replicas' log hold. It is no part of the API, and is not installed.
set(sources)
compile_protos(OFF
               linkrec/internal/command)
linkrec_library(internal SOURCES ${sources} PUBLIC protobuf::libprotobuf)
target_include_directories(linkrec_internal SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_options(linkrec_internal PRIVATE -w)

set(sources)
compile_protos(ON
               linkrec/v1/admin_service linkrec/v1/link_service linkrec/v1/model_service
               linkrec/v1/rule_service grpc/health/v1/health grpc/reflection/v1alpha/reflection)

linkrec_library(proto SOURCES ${sources} PUBLIC linkrec_messages gRPC::grpc++)
target_compile_options(linkrec_proto PRIVATE -w)

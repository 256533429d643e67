set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# Generates the messages of the protos NAME..., or with `services` ON their gRPC code, and adds the
# results to `sources`.
function(compile_protos services)
  set(root ${CMAKE_CURRENT_SOURCE_DIR})
  set(suffix pb)
  set(flags --cpp_out=${generated})
  if(services)
    set(suffix grpc.pb)
    set(flags --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  foreach(name ${ARGN})
    set(outputs ${generated}/${name}.${suffix}.cc ${generated}/${name}.${suffix}.h)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I ${root} ${flags} ${root}/${name}.proto
      DEPENDS ${root}/${name}.proto)
    list(APPEND sources ${outputs})
  endforeach()
  set(sources ${sources} PARENT_SCOPE)
endfunction()

set(api_services
    linkrec/v1/admin_service linkrec/v1/attribute_service linkrec/v1/feedback_service
    linkrec/v1/link_service linkrec/v1/model_service linkrec/v1/rule_service
    linkrec/v1/sync_service)
set(standard_services grpc/health/v1/health grpc/reflection/v1alpha/reflection)

# All messages of the API, without gRPC.
compile_protos(OFF
               linkrec/v1/attributes linkrec/v1/errors linkrec/v1/explanations linkrec/v1/jobs
               linkrec/v1/models linkrec/v1/types ${api_services})
linkrec_library(messages SOURCES ${sources} PUBLIC protobuf::libprotobuf)
target_include_directories(linkrec_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_options(linkrec_messages PRIVATE -w)

# What the store and the replicas' log hold. It is no part of the API, and is not installed.
set(sources)
compile_protos(OFF
               linkrec/internal/command linkrec/internal/log linkrec/internal/model)
linkrec_library(internal SOURCES ${sources} PUBLIC protobuf::libprotobuf)
target_include_directories(linkrec_internal SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_options(linkrec_internal PRIVATE -w)

# The gRPC code of the API's services, and gRPC's standard services.
set(sources)
compile_protos(OFF ${standard_services})
compile_protos(ON ${api_services} ${standard_services})
linkrec_library(proto SOURCES ${sources} PUBLIC linkrec_messages gRPC::grpc++)
target_compile_options(linkrec_proto PRIVATE -w)

linkrec_library(server
  SOURCES admin_handlers.cc link_handlers.cc model_handlers.cc page_token.cc query_handlers.cc
          rule_handlers.cc server.cc validation.cc
  PUBLIC linkrec_engine linkrec_proto
  PRIVATE absl::time gRPC::grpc++_reflection spdlog::spdlog ZLIB::ZLIB)

add_executable(linkrecd main.cc)
target_link_libraries(linkrecd PRIVATE linkrec_server CLI11::CLI11 spdlog::spdlog)

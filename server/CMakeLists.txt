linkrec_library(server
  SOURCES
    access/access.cc
    access/admission.cc
    access/gate.cc
    access/tokens.cc
    grpc/gated_service.cc
    grpc/listener.cc
    grpc/reflection.cc
    grpc/server.cc
    handlers/admin_handlers.cc
    handlers/backup_handlers.cc
    handlers/import_buffer.cc
    handlers/link_handlers.cc
    handlers/model_handlers.cc
    handlers/page_token.cc
    handlers/query_handlers.cc
    handlers/replica_handlers.cc
    handlers/rule_handlers.cc
    handlers/validation.cc
    metrics/metrics.cc
    process/logging.cc
  PUBLIC linkrec_evaluation linkrec_proto linkrec_replication
  PRIVATE absl::time nlohmann_json::nlohmann_json OpenSSL::Crypto prometheus-cpp::pull
          spdlog::spdlog ZLIB::ZLIB)

# Sanitizers bring their own allocator.
add_library(linkrec_allocator OBJECT process/allocator.cc)
if(NOT LINKREC_SANITIZE)
  target_link_libraries(linkrec_allocator PUBLIC PkgConfig::jemalloc)
endif()

add_executable(linkrecd
  config/setting_sources.cc
  config/settings.cc
  main.cc
  process/fatal_signals.cc
  process/memory_reserve.cc)
target_link_libraries(linkrecd
  PRIVATE linkrec_allocator linkrec_nats linkrec_server
          absl::symbolize absl::time CLI11::CLI11 spdlog::spdlog)
if(LINKREC_SANITIZE)
  set_source_files_properties(process/memory_reserve.cc
                              PROPERTIES COMPILE_DEFINITIONS LINKREC_SANITIZED)
endif()

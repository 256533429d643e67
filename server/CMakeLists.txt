linkrec_library(server
  SOURCES access.cc admin_handlers.cc admission.cc backup_handlers.cc gate.cc gated_service.cc
          import_buffer.cc link_handlers.cc listener.cc logging.cc metrics.cc model_handlers.cc
          page_token.cc query_handlers.cc reflection.cc replica_handlers.cc rule_handlers.cc
          server.cc tokens.cc validation.cc
  PUBLIC linkrec_proto linkrec_replication
  PRIVATE absl::time nlohmann_json::nlohmann_json OpenSSL::Crypto prometheus-cpp::pull
          spdlog::spdlog ZLIB::ZLIB)

# Sanitizers bring their own allocator.
add_library(linkrec_allocator OBJECT allocator.cc)
if(NOT LINKREC_SANITIZE)
  target_link_libraries(linkrec_allocator PUBLIC PkgConfig::jemalloc)
endif()

add_executable(linkrecd fatal_signals.cc main.cc memory_reserve.cc setting_sources.cc settings.cc)
target_link_libraries(linkrecd
  PRIVATE linkrec_allocator linkrec_server absl::symbolize absl::time CLI11::CLI11 spdlog::spdlog)
if(LINKREC_SANITIZE)
  set_source_files_properties(memory_reserve.cc PROPERTIES COMPILE_DEFINITIONS LINKREC_SANITIZED)
endif()

# All that answers a call, without any transport. It links the API's messages, but not gRPC.
linkrec_library(handlers
  SOURCES
    access/access.cc
    access/admission.cc
    access/call_context.cc
    access/gate.cc
    access/tokens.cc
    handlers/admin_handlers.cc
    handlers/api.cc handlers/attribute_handlers.cc handlers/attribute_messages.cc
    handlers/backup_handlers.cc
    handlers/binding.cc
    handlers/edit_messages.cc
    handlers/experiment_handlers.cc
    handlers/feedback_handlers.cc
    handlers/import_buffer.cc
    handlers/link_handlers.cc
    handlers/list_batch.cc
    handlers/list_messages.cc
    handlers/list_plan.cc
    handlers/list_stream.cc
    handlers/list_token.cc
    handlers/model_handlers.cc
    handlers/page_token.cc
    handlers/position_export.cc
    handlers/query_handlers.cc
    handlers/replica_handlers.cc
    handlers/rule_handlers.cc handlers/rule_listing.cc
    handlers/scoring.cc
    handlers/sync_handlers.cc
    handlers/sync_messages.cc
    handlers/validation.cc
    metrics/feedback_metrics.cc
    metrics/metrics.cc
  PUBLIC linkrec_evaluation linkrec_messages linkrec_replication absl::time
  PRIVATE OpenSSL::Crypto prometheus-cpp::pull spdlog::spdlog ZLIB::ZLIB)

linkrec_library(sockets
  SOURCES sockets/listener.cc sockets/socket.cc
  PUBLIC linkrec_base
  PRIVATE OpenSSL::SSL spdlog::spdlog)

# The HTTP front.
linkrec_library(http
  SOURCES http/connect.cc http/connection.cc http/front.cc
  PUBLIC linkrec_handlers linkrec_sockets
  PRIVATE Boost::headers spdlog::spdlog)

# The gRPC front.
linkrec_library(server
  SOURCES grpc/log_bridge.cc grpc/reflection.cc grpc/server.cc grpc/service.cc
  PUBLIC linkrec_handlers
  PRIVATE linkrec_proto linkrec_sockets spdlog::spdlog)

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
  process/logging.cc
  process/memory_reserve.cc)
target_link_libraries(linkrecd
  PRIVATE linkrec_allocator linkrec_http linkrec_nats linkrec_server
          absl::symbolize absl::time CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
if(LINKREC_SANITIZE)
  set_source_files_properties(process/memory_reserve.cc
                              PROPERTIES COMPILE_DEFINITIONS LINKREC_SANITIZED)
endif()

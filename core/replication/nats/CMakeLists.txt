linkrec_library(nats
  SOURCES
    handshake_guard.cc
    jetstream.cc
    nats_connection.cc
    nats_dialer.cc
    nats_log.cc
    nats_objects.cc
    nats_reader.cc
    nats_room.cc
    nats_trimmer.cc
  PUBLIC linkrec_engine
  PRIVATE absl::time nlohmann_json::nlohmann_json PkgConfig::nats)

linkrec_library(log
  SOURCES nats_connection.cc nats_log.cc nats_objects.cc sha256.cc
  PUBLIC linkrec_base
  PRIVATE absl::time nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::nats)

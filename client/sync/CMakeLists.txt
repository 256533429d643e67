linkrec_library(sync
  SOURCES config.cc facts.cc follower.cc pgoutput.cc postgres.cc queries.cc replication.cc
          requirements.cc schema.cc snapshot.cc stream.cc translator.cc
  PUBLIC linkrec_client
  PRIVATE absl::strings ICU::uc nlohmann_json::nlohmann_json PkgConfig::pq PkgConfig::tomlplusplus)

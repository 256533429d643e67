linkrec_library(engine
  SOURCES
    committer.cc
    draft.cc
    engine.cc
    sha256.cc
    store_check.cc
    store_keeper.cc
    writer.cc
  PUBLIC linkrec_models
  PRIVATE absl::flat_hash_map absl::time OpenSSL::Crypto)

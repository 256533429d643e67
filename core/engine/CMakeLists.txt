linkrec_library(engine
  SOURCES
    attribute_commands.cc
    command.cc
    committer.cc
    comparison.cc
    discount_keeper.cc
    draft.cc
    engine.cc
    eraser.cc
    feedback_commands.cc
    id_hash.cc
    joint_command.cc
    journal_entries.cc
    receipt_index.cc
    sha256.cc
    store_check.cc
    store_keeper.cc
    writer.cc
  PUBLIC linkrec_models linkrec_results absl::flat_hash_map
  PRIVATE absl::time OpenSSL::Crypto)

linkrec_library(replication
  SOURCES
    digest.cc
    entry.cc
    format1_entry.cc
    lease.cc
    log_applier.cc
    replica.cc
    replica_progress.cc
    snapshots.cc
    trimmed_entries.cc
  PUBLIC linkrec_engine)

add_subdirectory(nats)

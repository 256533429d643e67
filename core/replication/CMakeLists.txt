linkrec_library(replication
  SOURCES
    change.cc
    digest.cc
    follower.cc
    lease.cc
    replica.cc
    snapshots.cc
    standing.cc
    trimmed_entries.cc
  PUBLIC linkrec_engine)

add_subdirectory(nats)

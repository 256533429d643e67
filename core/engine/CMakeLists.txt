linkrec_library(engine
  SOURCES draft.cc engine.cc job_queue.cc list_query.cc model_keeper.cc model_shelf.cc writer.cc
  PUBLIC linkrec_learning linkrec_storage
  PRIVATE absl::time)

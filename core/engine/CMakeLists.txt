linkrec_library(engine
  SOURCES committer.cc draft.cc engine.cc job_queue.cc list_query.cc model_keeper.cc
          model_shelf.cc store_check.cc store_keeper.cc viewpoint.cc writer.cc
  PUBLIC linkrec_learning linkrec_storage
  PRIVATE absl::time)

linkrec_library(models
  SOURCES
    job_queue.cc
    model_keeper.cc
    model_shelf.cc
  PUBLIC linkrec_recommend linkrec_storage
  PRIVATE linkrec_training absl::time)

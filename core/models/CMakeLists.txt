linkrec_library(models
  SOURCES
    format1_model.cc
    job_queue.cc
    model_codec.cc
    model_erasure.cc
    model_guests.cc
    model_keeper.cc
    model_records.cc
    model_shelf.cc
  PUBLIC linkrec_internal linkrec_recommend linkrec_storage
  PRIVATE linkrec_training absl::time)

linkrec_library(engine
  SOURCES draft.cc engine.cc recommender.cc writer.cc
  PUBLIC linkrec_ranking linkrec_storage Threads::Threads)

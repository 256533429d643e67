linkrec_library(results
  SOURCES discount_fit.cc intervals.cc reports.cc
  PUBLIC linkrec_recommend
  PRIVATE absl::time)

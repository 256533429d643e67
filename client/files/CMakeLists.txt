linkrec_library(files
  SOURCES columns.cc edge_reader.cc line_reader.cc row_splitter.cc times.cc
  PUBLIC linkrec_base
  PRIVATE absl::time ${CSV_LIBRARY})

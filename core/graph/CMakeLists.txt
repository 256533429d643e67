linkrec_library(graph
  SOURCES graph.cc link_edits.cc name_table.cc neighbor_list.cc popularity_order.cc
  PUBLIC linkrec_base absl::function_ref
  PRIVATE absl::hash)

linkrec_library(graph
  SOURCES
    catalog.cc
    erased_ids.cc
    graph.cc
    graph_erasure.cc
    graph_public.cc
    graph_rules.cc
    link_changes.cc
    link_edits.cc
    name_table.cc
    neighbor_list.cc
    popularity_order.cc
    rules.cc
  PUBLIC linkrec_base
  PRIVATE absl::hash)

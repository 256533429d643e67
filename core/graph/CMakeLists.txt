linkrec_library(graph
  SOURCES
    attributes.cc
    catalog.cc
    condition.cc
    erased_ids.cc
    experiment.cc
    feedback.cc
    graph.cc
    graph_attributes.cc
    graph_erasure.cc
    graph_merge.cc
    graph_public.cc
    graph_rules.cc
    impressions.cc
    link_changes.cc
    link_edits.cc
    list_settings.cc
    name_table.cc
    neighbor_list.cc
    number_column.cc
    outcomes.cc
    popularity_order.cc
    rules.cc
    served_list.cc
    text_sets.cc
  PUBLIC linkrec_base
  PRIVATE absl::hash)

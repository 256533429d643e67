linkrec_library(recommend
  SOURCES
    answerer.cc
    attribute_filter.cc
    candidate_filter.cc
    candidate_pool.cc
    closed_form_lists.cc
    list_query.cc
    narrow_search.cc
    orfp_lists.cc
    popular.cc
    ranker_lists.cc
    reasons.cc
    recommender.cc
    shown_nodes.cc
    similar_lists.cc
    viewpoint.cc
  PUBLIC linkrec_scorers
  PRIVATE absl::flat_hash_map)

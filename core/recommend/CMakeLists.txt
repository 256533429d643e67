linkrec_library(recommend
  SOURCES
    answerer.cc
    attribute_filter.cc
    candidate_filter.cc
    candidate_pool.cc
    closed_form_lists.cc
    discount.cc
    explanation.cc
    list_query.cc
    narrow_search.cc
    orfp_lists.cc
    orfp_vectors.cc
    popular.cc
    ranker_lists.cc
    reasons.cc
    recommender.cc
    shown_nodes.cc
    similar_lists.cc
    small_accounts.cc
    viewpoint.cc
  PUBLIC linkrec_scorers absl::flat_hash_map
  PRIVATE absl::flat_hash_set)

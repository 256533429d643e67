linkrec_library(scorers
  SOURCES
    learned_model.cc
    live_model.cc
    orfp/fold_in.cc
    orfp/kernel.cc
    orfp/model.cc
    ranker/attribute_features.cc
    ranker/column_leaders.cc
    ranker/features.cc
    ranker/influences.cc
    ranker/kinship.cc
    ranker/link_clock.cc
    ranker/neighborhood.cc
    ranker/neighborhood_far.cc
    ranker/neighborhood_fresh.cc
    ranker/network.cc
    ranker/node_profiles.cc
    ranker/profile_tracker.cc
    ranker/recency.cc
    ranker/recent_links.cc
    ranker/time_list.cc
    ranker/trust.cc
  PUBLIC linkrec_formulas linkrec_math linkrec_messages
  PRIVATE absl::flat_hash_map)

add_subdirectory(formulas)

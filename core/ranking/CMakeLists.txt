linkrec_library(ranking
  SOURCES candidate_pool.cc closed_form_lists.cc features.cc lane_leaders.cc link_clock.cc
          neighborhood.cc network.cc network_trainer.cc node_profiles.cc orfp_lists.cc popular.cc
          ranker.cc ranker_lists.cc reasons.cc similar_lists.cc training_set.cc trust.cc
  PUBLIC linkrec_orfp linkrec_similarity
  PRIVATE absl::flat_hash_map)

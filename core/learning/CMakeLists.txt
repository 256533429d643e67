linkrec_library(learning
  SOURCES evaluator.cc live_model.cc model_training.cc orfp_settings.cc orfp_validation.cc
          ranker_training.cc recommender.cc
  PUBLIC linkrec_evaluation linkrec_messages linkrec_ranking
  PRIVATE absl::time)

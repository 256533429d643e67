linkrec_library(training
  SOURCES
    evaluator.cc
    members_only.cc
    model_training.cc
    orfp/calibration.cc
    orfp/games.cc
    orfp/local_block.cc
    orfp/local_trainer.cc
    orfp/settings.cc
    orfp/shared_gradient.cc
    orfp/shared_process.cc
    orfp/shared_trainer.cc
    orfp/starting_point.cc
    orfp/trainer.cc
    orfp/zero_links.cc
    orfp_settings.cc
    orfp_validation.cc
    ranker/calibration_fit.cc
    ranker/contest.cc
    ranker/gathering.cc
    ranker/network_trainer.cc
    ranker/training_set.cc
    ranker_training.cc
    scorer_tally.cc
  PUBLIC linkrec_evaluation linkrec_recommend
  PRIVATE absl::time ${LBFGS_LIBRARY})

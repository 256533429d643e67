linkrec_test(evaluation
  SOURCES generators_test.cc measures_test.cc replay_test.cc
  LIBRARIES linkrec_evaluation)

linkrec_test(training
  SOURCES
    attributes_test.cc
    features_test.cc
    live_ranker_test.cc
    model_training_test.cc
    network_test.cc
    orfp_gradients_test.cc
    orfp_training_test.cc
    spam_test.cc
    zero_links_test.cc
  LIBRARIES linkrec_models linkrec_training)

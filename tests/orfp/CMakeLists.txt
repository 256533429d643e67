linkrec_test(orfp
  SOURCES gradients_test.cc training_test.cc zero_links_test.cc
  LIBRARIES linkrec_evaluation linkrec_orfp)

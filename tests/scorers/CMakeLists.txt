linkrec_test(scorers
  SOURCES
    closed_forms_test.cc
    latent_space_test.cc
    scorer_table_test.cc
    signals_test.cc
    recency_test.cc
  LIBRARIES linkrec_recommend)

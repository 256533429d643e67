linkrec_test(recommend
  SOURCES
    budget_test.cc
  LIBRARIES linkrec_recommend)

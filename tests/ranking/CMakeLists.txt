linkrec_test(ranking SOURCES budget_test.cc network_test.cc signals_test.cc LIBRARIES linkrec_ranking)

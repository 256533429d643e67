linkrec_test(ranking SOURCES network_test.cc signals_test.cc LIBRARIES linkrec_ranking)

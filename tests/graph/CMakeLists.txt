linkrec_test(graph SOURCES graph_test.cc neighbor_list_test.cc)

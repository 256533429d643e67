linkrec_test(graph SOURCES graph_test.cc journal_test.cc merge_test.cc neighbor_list_test.cc
             node_numbers_test.cc public_graph_test.cc)

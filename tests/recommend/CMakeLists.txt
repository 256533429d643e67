linkrec_test(recommend
  SOURCES
    budget_test.cc
    narrow_search_test.cc
    shown_nodes_test.cc
  LIBRARIES linkrec_recommend)

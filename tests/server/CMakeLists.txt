linkrec_test(server
  SOURCES admin_service_test.cc link_service_test.cc model_service_test.cc rule_service_test.cc
  LIBRARIES linkrec_client linkrec_server)

linkrec_test(server
  SOURCES access_test.cc admin_service_test.cc attribute_service_test.cc feedback_service_test.cc
          filter_property_test.cc link_service_test.cc model_service_test.cc overload_test.cc
          position_export_test.cc recommend_all_test.cc
          rule_service_test.cc separate_rules_test.cc sync_service_test.cc
  LIBRARIES linkrec_client linkrec_faulty_disk linkrec_server)

# This program must link without gRPC.
linkrec_test(gate LABEL server SOURCES gate_test.cc LIBRARIES linkrec_faulty_disk linkrec_handlers)

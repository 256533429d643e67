linkrec_test(e2e
  SOURCES attributes_test.cc command_line_test.cc crash_test.cc erasure_test.cc feedback_test.cc
          files_test.cc http_test.cc kept_stores_test.cc lifecycle_test.cc make_equal_test.cc
          models_test.cc operations_test.cc programs.cc resources_test.cc
          whole_graph_test.cc
  LIBRARIES linkrec_client linkrec_process absl::time nlohmann_json::nlohmann_json ZLIB::ZLIB)
add_dependencies(e2e_test linkrec linkrecd)

foreach(page clients guide)
  add_test(NAME Docs.${page}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_page.sh ${PROJECT_BINARY_DIR}/bin
                   ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_tests_properties(Docs.${page} PROPERTIES LABELS e2e)
endforeach()

add_test(NAME Http.ConnectClient
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/connect/run.sh ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(Http.ConnectClient PROPERTIES LABELS e2e)

add_test(NAME Deploy.Prometheus
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prometheus_test.sh ${PROJECT_BINARY_DIR}/bin ${servers})

add_test(NAME Deploy.Files COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/deploy_files_test.sh ${PROJECT_BINARY_DIR}/bin)

# A library built with a sanitizer does not link into a plain program.
if(NOT LINKREC_SANITIZE)
  add_test(NAME Deploy.Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
endif()
# For the linter; that test builds it for real.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/consumer.cc)
target_link_libraries(consumer_sources PRIVATE linkrec_client)

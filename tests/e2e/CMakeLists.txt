linkrec_test(e2e
  SOURCES command_line_test.cc lifecycle_test.cc models_test.cc programs.cc
  LIBRARIES linkrec_client linkrec_process nlohmann_json::nlohmann_json)
add_dependencies(e2e_test linkrec linkrecd)

foreach(page clients guide)
  add_test(NAME Docs.${page}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_page.sh ${PROJECT_BINARY_DIR}/bin
                   ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_tests_properties(Docs.${page} PROPERTIES LABELS e2e)
endforeach()

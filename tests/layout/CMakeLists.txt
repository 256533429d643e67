linkrec_test(layout SOURCES layout_test.cc)

add_test(NAME Layout.Links
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links_test.sh $<TARGET_FILE:linkrec>
                 $<TARGET_FILE:linkrec_math> $<TARGET_FILE:gate_test>)
set_tests_properties(Layout.Links PROPERTIES LABELS layout)

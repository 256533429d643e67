linkrec_test(sync
  SOURCES config_test.cc faults_test.cc setup_test.cc stream_test.cc sync_fixture.cc
  LIBRARIES linkrec_process linkrec_sync)
add_dependencies(sync_test linkrec linkrecd)

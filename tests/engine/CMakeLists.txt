linkrec_test(engine
  SOURCES comparison_test.cc engine_test.cc erasure_test.cc faults_test.cc feedback_test.cc
          migration_test.cc privacy_test.cc retry_test.cc rules_test.cc sha256_test.cc
  LIBRARIES linkrec_engine linkrec_faulty_disk)
linkrec_test(concurrency SOURCES concurrency_test.cc LIBRARIES linkrec_engine linkrec_faulty_disk)

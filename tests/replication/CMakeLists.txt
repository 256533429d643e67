linkrec_test(replication
  SOURCES change_test.cc faults_test.cc log_test.cc replicas_test.cc
  LIBRARIES linkrec_client linkrec_cluster linkrec_replication)
add_dependencies(replication_test linkrec linkrecd)

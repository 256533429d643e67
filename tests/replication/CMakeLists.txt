linkrec_test(replication
  SOURCES change_test.cc faults_test.cc follower_test.cc log_test.cc nats_faults_test.cc
          replicas_test.cc shipped_config_test.cc
  LIBRARIES linkrec_client linkrec_cluster linkrec_replication)
add_dependencies(replication_test linkrec linkrecd)

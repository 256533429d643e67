linkrec_test(replication
  SOURCES
    entry_test.cc
    every_command_test.cc
    faults_test.cc
    log_applier_test.cc
    log_test.cc
    nats_faults_test.cc
    replicas_test.cc
    shipped_config_test.cc
    upgrade_test.cc
  LIBRARIES linkrec_client linkrec_cluster linkrec_nats linkrec_replication)
add_dependencies(replication_test linkrec linkrecd)

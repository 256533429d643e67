add_executable(peer_bench
  empty_server.cc erasure.cc following.cc giants.cc graphblas_peer.cc impressions.cc large.cc
  lists.cc main.cc postgres_peer.cc replicas.cc scale.cc scratch_server.cc serving.cc)
target_link_libraries(peer_bench
  PRIVATE linkrec_allocator linkrec_client linkrec_cluster linkrec_files linkrec_training
          linkrec_load linkrec_process linkrec_sync CLI11::CLI11 ${GRAPHBLAS_LIBRARY})
target_compile_definitions(peer_bench PRIVATE LINKREC_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(peer_bench linkrec linkrecd)

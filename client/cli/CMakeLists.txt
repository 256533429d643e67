add_executable(linkrec
  analysis_commands.cc backup_commands.cc bench_command.cc command_line.cc connection_flags.cc
  file_flags.cc generate_command.cc graph_commands.cc held_rows.cc
  list_commands.cc main.cc model_commands.cc orfp_flags.cc output.cc progress_bar.cc
  query_commands.cc replica_command.cc report.cc
  rule_commands.cc svg_chart.cc transfer_commands.cc write_commands.cc)
target_link_libraries(linkrec
  PRIVATE linkrec_client linkrec_evaluation linkrec_files linkrec_load
          absl::time CLI11::CLI11 nlohmann_json::nlohmann_json)

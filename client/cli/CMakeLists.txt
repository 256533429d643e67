add_executable(linkrec
  command_line.cc
  commands/analysis_commands.cc
  commands/backup_commands.cc
  commands/bench_command.cc
  commands/file_flags.cc
  commands/generate_command.cc
  commands/graph_commands.cc
  commands/held_rows.cc
  commands/list_commands.cc
  commands/model_commands.cc
  commands/orfp_flags.cc
  commands/query_commands.cc
  commands/replica_command.cc
  commands/rule_commands.cc
  commands/transfer_commands.cc
  commands/write_commands.cc
  connection_flags.cc
  main.cc
  output/output.cc
  output/progress_bar.cc
  output/report.cc
  output/svg_chart.cc
  output/verdict.cc)
target_link_libraries(linkrec
  PRIVATE linkrec_client linkrec_evaluation linkrec_files linkrec_load
          absl::time CLI11::CLI11 nlohmann_json::nlohmann_json)

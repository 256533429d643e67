add_executable(linkrec
  command_line.cc generate_command.cc graph_commands.cc main.cc output.cc query_commands.cc
  transfer_commands.cc write_commands.cc)
target_link_libraries(linkrec
  PRIVATE linkrec_client linkrec_evaluation linkrec_files CLI11::CLI11 nlohmann_json::nlohmann_json)

linkrec_library(files
  SOURCES edge_reader.cc foreign_formats.cc header_names.cc id_faults.cc id_list.cc
          json_rows.cc list_rows.cc row_splitter.cc table_layout.cc table_rows.cc
          text_file.cc times.cc
  PUBLIC linkrec_base
  PRIVATE absl::time ICU::uc nlohmann_json::nlohmann_json ZLIB::ZLIB ${CSV_LIBRARY})

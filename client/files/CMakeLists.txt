linkrec_library(files
  SOURCES cell_values.cc column_names.cc columns.cc doubts.cc edge_reader.cc foreign_formats.cc
          keyed_rows.cc list_rows.cc row_splitter.cc table_rows.cc text_file.cc
  PUBLIC linkrec_base ICU::uc ZLIB::ZLIB
  PRIVATE absl::time nlohmann_json::nlohmann_json ${CSV_LIBRARY})

linkrec_library(files
  SOURCES aligned_rows.cc attribute_cells.cc attribute_columns.cc attribute_list.cc
          attribute_reader.cc cell_lists.cc cell_values.cc column_names.cc columns.cc doubts.cc
          edge_reader.cc foreign_formats.cc held_attributes.cc keyed_rows.cc list_rows.cc
          row_reader.cc row_splitter.cc spool.cc table_rows.cc text_file.cc
  PUBLIC linkrec_base absl::flat_hash_map ICU::uc ZLIB::ZLIB
  PRIVATE absl::flat_hash_set absl::time nlohmann_json::nlohmann_json ${CSV_LIBRARY})

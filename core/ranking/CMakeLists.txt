linkrec_library(ranking
  SOURCES closed_form_lists.cc
  PUBLIC linkrec_similarity)

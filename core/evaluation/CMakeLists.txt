linkrec_library(evaluation
  SOURCES auc.cc description.cc generators.cc hold_outs.cc list_metrics.cc splits.cc
  PUBLIC linkrec_graph)

linkrec_library(evaluation
  SOURCES auc.cc description.cc generators.cc hold_outs.cc list_metrics.cc recalls.cc replay.cc
    splits.cc trial.cc
  PUBLIC linkrec_graph)

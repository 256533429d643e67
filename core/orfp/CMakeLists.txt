linkrec_library(orfp
  SOURCES fold_in.cc games.cc kernel.cc local_block.cc local_trainer.cc model.cc model_codec.cc
          settings.cc shared_gradient.cc shared_process.cc shared_trainer.cc starting_point.cc
          trainer.cc zero_links.cc
  PUBLIC linkrec_graph
  PRIVATE ${LBFGS_LIBRARY})

linkrec_test(similarity
  SOURCES closed_forms_test.cc latent_space_test.cc
  LIBRARIES linkrec_ranking Eigen3::Eigen)

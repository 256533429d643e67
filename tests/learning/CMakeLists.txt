linkrec_test(learning SOURCES learning_test.cc LIBRARIES linkrec_learning)

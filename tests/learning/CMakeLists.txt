linkrec_test(learning SOURCES learning_test.cc spam_test.cc LIBRARIES linkrec_learning)

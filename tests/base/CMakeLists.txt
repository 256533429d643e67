linkrec_test(base SOURCES text_test.cc)
linkrec_test(pool LABEL concurrency SOURCES background_pool_test.cc)

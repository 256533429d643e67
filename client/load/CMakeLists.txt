linkrec_library(load SOURCES latencies.cc load.cc PUBLIC linkrec_base)

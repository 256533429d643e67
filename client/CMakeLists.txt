linkrec_library(client SOURCES client.cc connection.cc PUBLIC linkrec_base linkrec_proto)

add_subdirectory(files)
add_subdirectory(load)
add_subdirectory(sync)
add_subdirectory(cli)

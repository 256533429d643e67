// Settings for jemalloc, which unlike glibc's allocator gives back what an import or a training has
// freed. Huge pages spare the walks over a large graph most of their address translations. Address
// space is not retained, so that a limit on it means what it says.
extern "C" {
const char* malloc_conf =
    "background_thread:true,dirty_decay_ms:1000,narenas:4,retain:false,thp:always";
}

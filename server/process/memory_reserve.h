// Keeps RocksDB, gRPC and the allocator itself alive under a limit on address space or data, such
// as `ulimit -v` sets. None of them survives a failed allocation. So the server holds back some
// address space, and a thread that may not fail (see OnNoMemory) draws on that, or else waits.

#pragma once

namespace linkrec {

// Call it once, before any thread starts. A thread calls `on_long_wait`, which must not allocate,
// after every few seconds of waiting. A sanitizer's allocator does not use the reserve.
void StartMemoryReserve(void (*on_long_wait)());

// Gives up the reserve for a moment, so that threads that are about to start have room for their
// stacks.
void LendMemoryReserve();

}  // namespace linkrec

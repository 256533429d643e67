// How the process's file descriptors are shared between connections and the rest.

#pragma once

namespace linkrec {

// Raises the soft limit on open files to the hard one.
void RaiseFileLimit();

// Returns the soft limit on open files.
int FileLimit();

// Returns how many descriptors connections may not take, because the store and backups need them.
int ReservedFiles();

}  // namespace linkrec

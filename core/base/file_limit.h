// How the process's file descriptors are shared between connections and the rest.

#pragma once

namespace linkrec {

// Raises the soft limit on open files to the hard one.
void RaiseFileLimit();

// The soft limit on open files.
int FileLimit();

// How many of those are kept from connections, for the store, the backups and the like.
int ReservedFiles();

}  // namespace linkrec

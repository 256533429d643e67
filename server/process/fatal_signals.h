#pragma once

namespace linkrec {

// Makes a fatal signal, such as SIGSEGV or SIGABRT, write its name and the thread's stack to
// standard error in the log's format. The signal then ends the process as it would have.
void LogFatalSignals(bool json);

// Logs one critical line in that format, without allocating.
void LogWithoutMemory(const char* message);

}  // namespace linkrec

#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/temp_folder.h"

namespace linkrec {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

// This build's linkrec or linkrecd; any other program as it is named.
std::string PathOf(const std::string& program);

// A running program, which is killed with the object.
class Process {
 public:
  explicit Process(const Words& words, const std::string& input = "");
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  Outcome Wait();
  // The status that Wait would give, if the program has ended and Wait has not been called.
  std::optional<int> EndedWith() const;

  // Its standard error so far.
  std::string Log() const { return ReadFile(folder_.path() / "err"); }

  // Waits until standard error has `text`, and returns the rest of that line; "" if it exits first.
  std::string AwaitLog(const std::string& text) const;

 private:
  TempFolder folder_;
  pid_t pid_ = 0;
};

// Returns a port below those that the kernel hands out, so that it stays free while its owner is
// down.
int FreePort();

// The standard output of a program that must succeed; throws if it does not.
std::string OutputOf(const Words& words, const std::string& input = "");

}  // namespace linkrec

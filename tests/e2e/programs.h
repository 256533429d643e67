// Runs the real linkrecd and linkrec.

#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/temp_folder.h"

namespace linkrec {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

// A program from the build's bin folder. Killed with the object if it still runs.
class Process {
 public:
  explicit Process(const Words& words, const std::string& input = "");
  ~Process();

  void Signal(int signal) const;
  Outcome Wait();
  // Waits until standard error has `text`, and returns the rest of that line; "" if it exits first.
  std::string AwaitLog(const std::string& text) const;

 private:
  TempFolder folder_;
  pid_t pid_ = 0;
};

// A linkrecd on a scratch folder and a free port.
class ProgramsTest : public testing::Test {
 protected:
  ProgramsTest() { Start(); }

  void Start(const Words& flags = {"--no-auto-train"});
  // Returns how it ended.
  Outcome Stop(int signal);

  Outcome Linkrec(Words words, const std::string& input = "") const;
  // The standard output, in tsv, of a command that must succeed.
  std::string Tsv(Words words, const std::string& input = "") const;

  TempFolder folder_;
  std::string data_ = folder_.path() / "data";
  std::optional<Process> server_;
  std::string address_;
};

}  // namespace linkrec

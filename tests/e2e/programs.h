// Runs the real linkrecd and linkrec.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/process.h"

namespace linkrec {

// A linkrecd on a scratch folder and a free port.
class ProgramsTest : public testing::Test {
 protected:
  ProgramsTest() { Start(); }

  void Start(const Words& flags = {"--no-auto-train"}, Words wrapper = {});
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

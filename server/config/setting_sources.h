#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace linkrec {

// One setting from the environment or a config file, as yet unchecked.
struct GivenSetting {
  std::string origin;  // This tells a message where the setting came from.
  std::string name;    // This is the name of a flag, without its leading dashes.
  std::string value;
};

// Returns the settings of all environment variables whose names start with LINKRECD_.
std::vector<GivenSetting> SettingsInEnvironment();

// The file has lines NAME = VALUE, where the value may be in quotes. A comment starts with # at the
// start of a line, or outside quotes after a blank. No message repeats a line, which may be a
// secret.
absl::StatusOr<std::vector<GivenSetting>> SettingsInFile(const std::string& path);

}  // namespace linkrec

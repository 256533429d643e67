#include "server/config/setting_sources.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/error.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

std::string FlagName(const std::string& key) {
  std::string name = absl::AsciiStrToLower(key);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string Stripped(const std::string& text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

// Returns nothing if a quote is not closed, or if anything but a comment comes after it.
std::optional<std::string> ValueOf(const std::string& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    return text.starts_with('#')
               ? ""
               : Stripped(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  }
  const size_t end = text.find(text[0], 1);
  const std::string rest = end == std::string::npos ? text : Stripped(text.substr(end + 1));
  return rest.empty() || rest.starts_with('#') ? std::optional(text.substr(1, end - 1))
                                               : std::nullopt;
}

}  // namespace

std::vector<GivenSetting> SettingsInEnvironment() {
  constexpr std::string_view kPrefix = "LINKRECD_";
  std::vector<GivenSetting> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    if (!variable.first.starts_with(kPrefix)) continue;
    settings.push_back(
        {variable.first, FlagName(variable.first.substr(kPrefix.size())), variable.second});
  }
  return settings;
}

absl::StatusOr<std::vector<GivenSetting>> SettingsInFile(const std::string& path) {
  LINKREC_ASSIGN_OR_RETURN(const std::string text, ReadSecretFile("--config", path));
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::vector<GivenSetting> settings;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string line = Stripped(lines[i]);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string origin = fmt::format("{}, line {}", path, i + 1);
    const size_t equals = line.find('=');
    const auto value =
        equals == std::string::npos ? std::nullopt : ValueOf(Stripped(line.substr(equals + 1)));
    if (!value)
      return absl::InvalidArgumentError(origin +
                                        ": expected NAME = VALUE, in UTF-8, with any quote closed");
    const std::string name = FlagName(Stripped(line.substr(0, equals)));
    if (std::ranges::count(settings, name, &GivenSetting::name) > 0) {
      return absl::InvalidArgumentError(origin + ": an earlier line has the same setting");
    }
    settings.push_back({origin, name, *value});
  }
  return settings;
}

}  // namespace linkrec

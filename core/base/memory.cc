#include "core/base/memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <optional>

#include "core/base/error.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

// Returns the number after the word `key` in a file, or the file's first number if `key` is empty.
std::optional<double> NumberIn(const fs::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string word; !key.empty() && word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

double Kilobytes(const char* path, std::string_view key) {
  return 1024 * NumberIn(path, key).value_or(HUGE_VAL);
}

// Returns the bytes left under the tightest limit. Cached files are not counted as used.
double LeftInControlGroups() {
  double left = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const fs::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (fs::path group = line.substr(line.find(":/") + 1); true; group = group.parent_path()) {
      const fs::path folder = root / group.relative_path();
      const auto limit = NumberIn(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
      const auto used = NumberIn(folder / "memory.stat", unified ? "anon" : "total_rss");
      if (limit) left = std::min(left, *limit - used.value_or(0));
      if (!group.has_relative_path()) break;
    }
  }
  return left;
}

double LeftOf(int resource, std::string_view used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return HUGE_VAL;
  return limit.rlim_cur - Kilobytes("/proc/self/status", used);
}

}  // namespace

absl::Status CheckMemory(std::string_view what, double bytes) {
  const double left = std::min({Kilobytes("/proc/meminfo", "MemAvailable:"), LeftInControlGroups(),
                                LeftOf(RLIMIT_AS, "VmSize:"), LeftOf(RLIMIT_DATA, "VmData:")});
  if (bytes <= left) return absl::OkStatus();
  return Error(Reason::kOutOfMemory,
               "{} needs about {:.0f} MB more memory, and the server has {:.0f} MB left", what,
               bytes / 1e6, std::max(left, 0.0) / 1e6);
}

}  // namespace linkrec

#include "core/base/file_limit.h"

#include <sys/resource.h>

#include <algorithm>

namespace linkrec {
namespace {

// This is Linux's default for the highest limit. It stands in for "unlimited".
constexpr rlim_t kMostFiles = 1 << 20;

}  // namespace

void RaiseFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kMostFiles));
  setrlimit(RLIMIT_NOFILE, &limit);
}

int FileLimit() {
  rlimit limit{kMostFiles, kMostFiles};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min(limit.rlim_cur, kMostFiles);
}

int ReservedFiles() { return std::min(std::clamp(FileLimit() / 4, 64, 1024), FileLimit() / 2); }

}  // namespace linkrec

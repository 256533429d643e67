#include "core/storage/revision_mark.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <tuple>

#include "fmt/core.h"

namespace linkrec {

Revision RevisionMark::Read(const std::filesystem::path& folder) {
  Revision revision = 0;
  return std::ifstream(Path(folder)) >> revision ? revision : 0;
}

RevisionMark::RevisionMark(const std::filesystem::path& folder)
    : file_(open(Path(folder).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {}

RevisionMark::~RevisionMark() {
  if (file_ >= 0) close(file_);
}

void RevisionMark::Write(Revision revision) const {
  // Always as long, so that it is replaced in place. If that fails, the note only lags.
  const std::string line = fmt::format("{:020}\n", revision);
  std::ignore = pwrite(file_, line.data(), line.size(), 0);
}

}  // namespace linkrec

#include "core/storage/revision_mark.h"

#include <fcntl.h>
#include <unistd.h>

#include <sstream>
#include <tuple>

#include "core/storage/database.h"
#include "fmt/core.h"
#include "rocksdb/env.h"

namespace linkrec {
namespace {

// The text always has the same length, so that it can be replaced in place.
std::string TextOf(RevisionMark::Reached reached) {
  return fmt::format("{:020}\n{:020} {:020} {:020}\n", reached.revision, reached.revision,
                     reached.writes, reached.revision + reached.writes);
}

}  // namespace

absl::StatusOr<RevisionMark::Reached> RevisionMark::Read(const std::filesystem::path& folder) {
  std::string text;
  const absl::Status read =
      StatusOf(ReadFileToString(rocksdb::Env::Default(), Path(folder), &text));
  if (!read.ok() && !absl::IsDataLoss(read)) return read;
  Revision first = 0;
  Reached second;
  std::istringstream(text) >> first >> second.revision >> second.writes;
  const size_t line = TextOf({}).find('\n') + 1;
  if (text.substr(0, line) != TextOf({first}).substr(0, line)) return Reached();
  const bool second_is_sound = text.substr(line) == TextOf(second).substr(line);
  return Reached{first, second_is_sound ? second.writes : 0};
}

RevisionMark::RevisionMark(const std::filesystem::path& folder)
    : file_(open(Path(folder).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {}

RevisionMark::~RevisionMark() {
  if (file_ >= 0) close(file_);
}

void RevisionMark::Write(Reached reached) const {
  // If this fails, the note only lags.
  const std::string text = TextOf(reached);
  std::ignore = pwrite(file_, text.data(), text.size(), 0);
}

}  // namespace linkrec

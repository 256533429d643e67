// The target of scripts/fuzz. The input is the file; its length picks the flags.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "client/files/edge_reader.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

FileOptions OptionsFor(size_t choice) {
  const std::vector<FileOptions> choices = {
      {},
      {.skip_bad_rows = true},
      {.source_column = "2", .target_column = "1", .time_column = "3", .header = true},
      {.source_column = "a", .target_column = "b", .time_column = "t", .skip_bad_rows = true},
      {.time_column = "none", .encoding = "windows-1252", .skip_lines = 1},
      {.time_format = "%d/%m/%Y", .separator = "semicolon", .no_header = true},
      {.adjacency_list = true, .skip_bad_rows = true},
      {.where = {"3=1", "3>5"}, .ignored_columns = {"2"}, .use = RowUse::kRules},
      {.time_column = "none", .skip_bad_rows = true, .id_list = true, .use = RowUse::kRules},
  };
  return choices[choice % choices.size()];
}

void Require(bool condition) {
  if (!condition) std::abort();
}

// Whatever the bytes, every row is one that the server accepts, and every failure names the file.
void ReadAll(const std::string& path, const FileOptions& options) {
  absl::StatusOr<EdgeReader> reader = EdgeReader::Open(path, options);
  absl::Status status = reader.status();
  while (status.ok()) {
    const auto row = reader->Next();
    status = row.status();
    if (!status.ok()) break;
    if (!*row) return;
    const EdgeRow& link = **row;
    Require(IdFault(link.source) == nullptr &&
            (options.id_list || IdFault(link.target) == nullptr));
    Require(link.time.value_or(0) >= kMinTime && link.time.value_or(0) <= kMaxTime);
  }
  Require(MessageOf(status).find(path) != std::string_view::npos);
}

}  // namespace
}  // namespace linkrec

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int file = memfd_create("edges", 0);
  linkrec::Require(write(file, data, size) == static_cast<ssize_t>(size));
  linkrec::ReadAll(fmt::format("/proc/self/fd/{}", file), linkrec::OptionsFor(size));
  close(file);
  return 0;
}

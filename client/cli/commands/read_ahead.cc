#include "client/cli/commands/read_ahead.h"

#include <cstdlib>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "client/files/spool.h"

namespace linkrec {
namespace {

constexpr size_t kMostBytesInMemory = 4 << 20;

const char* TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return folder != nullptr && *folder != 0 ? folder : "/tmp";
}

}  // namespace

absl::Status ReadBytesAhead(absl::FunctionRef<absl::Status(Client::Consumer<std::string>)> receive,
                            Client::Consumer<std::string> consume) {
  Spool spool(kMostBytesInMemory, TemporaryFolder());
  std::future<absl::Status> received = std::async(std::launch::async, [&] {
    const absl::Cleanup close = [&] { spool.Close(); };
    return receive([&](const std::string& item) {
      return spool.Push(item) ? absl::OkStatus() : absl::CancelledError();
    });
  });
  // This ends the receiving thread, before the future's destructor waits for it.
  const absl::Cleanup close = [&] { spool.Close(); };
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const std::optional<std::string> item, spool.Pop());
    if (!item) break;
    LINKREC_RETURN_IF_ERROR(consume(*item));
  }
  absl::Status status = received.get();
  if (!absl::IsCancelled(status) || spool.file_failure().ok()) return status;
  return absl::CancelledError(fmt::format("{} ({}; set TMPDIR to a folder with room)",
                                          MessageOf(status), MessageOf(spool.file_failure())));
}

absl::Status WithShortfall(const absl::Status& failure, uint64_t printed, uint64_t total,
                           std::string_view things) {
  if (printed == 0) return failure;
  return {failure.code(),
          fmt::format("stopped after {} of {} {}: {}", printed, total, things, MessageOf(failure))};
}

}  // namespace linkrec

#include "core/base/attempt.h"

#include <chrono>
#include <new>
#include <system_error>
#include <thread>
#include <utility>

#include "core/base/error.h"

namespace linkrec {
namespace {

constexpr std::chrono::milliseconds kRetryInterval(20);

thread_local OnNoMemory::Action current_action = OnNoMemory::kWait;

}  // namespace

OnNoMemory::OnNoMemory(Action action) : outer_(std::exchange(current_action, action)) {}

OnNoMemory::~OnNoMemory() { current_action = outer_; }

void WaitForMemoryOutsideAttempts() {
  // When the handler returns, operator new tries again.
  std::set_new_handler([] {
    if (current_action == OnNoMemory::kThrow) throw std::bad_alloc();
    std::this_thread::sleep_for(kRetryInterval);
  });
}

absl::Status Attempt(std::string_view what, absl::FunctionRef<absl::Status()> work) {
  try {
    const OnNoMemory throwing(OnNoMemory::kThrow);
    return work();
  } catch (const std::bad_alloc&) {
    return Error(Reason::kOutOfMemory, "the server ran out of memory for {}", what);
  } catch (const std::exception& error) {
    const auto* system = dynamic_cast<const std::system_error*>(&error);
    if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again) {
      return Error(Reason::kOutOfMemory,
                   "the server could not start a thread for {}; it is out of memory or at its "
                   "limit of threads",
                   what);
    }
    return absl::InternalError(fmt::format("{} failed unexpectedly: {}", what, error.what()));
  }
}

}  // namespace linkrec

#include "core/base/attempt.h"

#include <memory>
#include <new>
#include <system_error>

#include "core/base/error.h"

namespace linkrec {
namespace {

thread_local OnNoMemory::Action current_action = OnNoMemory::kWait;

}  // namespace

OnNoMemory::Action OnNoMemory::current() { return current_action; }

OnNoMemory::OnNoMemory(Action action) : outer_(current_action) {
  // A thread's first allocation makes jemalloc's cache for it, and must not be allowed to fail.
  thread_local const auto first_allocation = std::make_unique<char>();
  current_action = action;
}

OnNoMemory::~OnNoMemory() { current_action = outer_; }

absl::Status Attempt(std::string_view what, absl::FunctionRef<absl::Status()> work,
                     OnNoMemory::Action action) {
  try {
    const OnNoMemory throwing(action);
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

#include "core/replication/lease.h"

#include <atomic>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/ticker.h"

namespace linkrec {
namespace {

constexpr std::chrono::seconds kRenewal(1);
constexpr std::chrono::seconds kExpiry(10);
constexpr char kFree[] = "free";

}  // namespace

std::optional<absl::Status> Lease::TryToHold(
    const Progress& progress, absl::FunctionRef<absl::Status(const Progress&)> work) {
  const auto now = std::chrono::steady_clock::now();
  LINKREC_ASSIGN_OR_RETURN(const Log::Value seen, log_.GetValue(key_));
  if (std::exchange(seen_version_, seen.version) != seen.version) seen_since_ = now;
  if (!seen.bytes.empty() && seen.bytes != kFree && now - seen_since_ < kExpiry)
    return std::nullopt;
  const std::string holder = RandomName();
  const absl::Status taken = log_.SwapValue(key_, {holder, seen.version}).status();
  if (absl::IsResourceExhausted(taken)) return taken;
  if (!taken.ok()) return std::nullopt;

  std::atomic<bool> lost = false;
  // Reads first, as a swap that seemed to fail may have worked. While the log is out of reach, it
  // is as a rule for the others too.
  const auto rewrite = [&](const std::string& bytes) -> absl::Status {
    LINKREC_ASSIGN_OR_RETURN(const Log::Value value, log_.GetValue(key_));
    if (value.bytes != holder) lost = true;
    return lost ? absl::OkStatus() : log_.SwapValue(key_, {bytes, value.version}).status();
  };
  absl::Status result = Attempt("the work under a lease", [&] {
    const std::jthread renewer = Every(kRenewal, [&] { rewrite(holder).IgnoreError(); });
    return work(progress.Unless([&] { return lost.load(); }));
  });
  // If this fails, the lease expires.
  Attempt("giving up a lease", [&] { return rewrite(kFree); }).IgnoreError();
  return result;
}

}  // namespace linkrec

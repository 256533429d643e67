#include "core/replication/lease.h"

#include <atomic>

#include "absl/cleanup/cleanup.h"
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
  if (seen.version != 0 && seen.bytes != kFree && now - seen_since_ < kExpiry) return std::nullopt;
  const std::string holder = RandomName();
  if (!log_.SwapValue(key_, {holder, seen.version}).ok()) return std::nullopt;

  std::atomic<bool> lost = false;
  // Reads first, as a swap that seemed to fail may have worked. While the log is out of reach, it
  // is as a rule for the others too.
  const auto rewrite = [&](const std::string& bytes) {
    const absl::StatusOr<Log::Value> value = log_.GetValue(key_);
    if (value.ok() && value->bytes != holder) lost = true;
    if (value.ok() && !lost) log_.SwapValue(key_, {bytes, value->version}).IgnoreError();
  };
  const absl::Cleanup release = [&] { rewrite(kFree); };
  const std::jthread renewer = Every(kRenewal, [&] { rewrite(holder); });
  return work(progress.Unless([&] { return lost.load(); }));
}

}  // namespace linkrec

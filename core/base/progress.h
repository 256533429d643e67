#pragma once

#include <functional>
#include <string>
#include <utility>

#include "absl/status/status.h"

namespace linkrec {

// Long work reports its progress through this, and learns whether to stop. The default never stops.
class Progress {
 public:
  // Gets the stage and the share of the whole that is done. Returns false to cancel the work.
  // Called from any thread.
  using Listener = std::function<bool(const std::string& stage, double done)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  // Returns the progress of the part of this work that goes from share `from` to share `to`.
  Progress Part(double from, double to, const std::string& stage = "") const {
    Progress part = *this;
    part.start_ = start_ + from * length_;
    part.length_ = (to - from) * length_;
    if (!stage.empty()) part.stage_ += (stage_.empty() ? "" : ": ") + stage;
    return part;
  }

  // Returns the progress of one of `count` equal parts.
  Progress Step(size_t index, size_t count, const std::string& stage = "") const {
    return Part(1.0 * index / count, (index + 1.0) / count, stage);
  }

  // Returns a copy that also cancels the work once `stopped` returns true.
  Progress Unless(std::function<bool()> stopped) const {
    Progress both = *this;
    both.listener_ = [inner = listener_, stopped = std::move(stopped)](const std::string& stage,
                                                                       double done) {
      return !stopped() && (!inner || inner(stage, done));
    };
    return both;
  }

  // Reports that the share `done` of this part is finished. Fails once the work is cancelled.
  absl::Status Report(double done) const {
    if (!listener_ || listener_(stage_, start_ + done * length_)) return absl::OkStatus();
    return absl::CancelledError("cancelled");
  }

 private:
  Listener listener_;
  std::string stage_;
  double start_ = 0;
  double length_ = 1;
};

}  // namespace linkrec

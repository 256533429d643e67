#include "core/engine/discount_keeper.h"

#include <algorithm>
#include <ctime>

#include "core/base/error.h"
#include "core/base/priority.h"
#include "core/base/ticker.h"
#include "core/recommend/view.h"
#include "core/results/discount_fit.h"

namespace linkrec {
namespace {

constexpr std::chrono::milliseconds kRoundInterval(5000);
// It is due again after a tenth more follows, but within these bounds.
constexpr uint64_t kFewestNewFollows = 50;
constexpr uint64_t kMostNewFollows = 20'000;

uint64_t CreditedFollows(const Feedback& feedback) {
  uint64_t follows = 0;
  feedback.days.ForEachUnshared({}, [&](size_t day) {
    if (feedback.days[day] != nullptr) follows += feedback.days[day]->Total().followed;
  });
  return follows;
}

// A new discount would change the other arms in the middle of the comparison.
bool IsUnderTest(const Feedback& feedback) {
  const Experiment* running = feedback.running_experiment();
  return running != nullptr && std::ranges::any_of(running->arms, [](const Arm& arm) {
           return arm.settings.discount || arm.settings.recovery_days;
         });
}

}  // namespace

DiscountKeeper::DiscountKeeper(EngineParts state, Sequencer& sequencer, bool automatic)
    : state_(std::move(state)), sequencer_(sequencer) {
  if (automatic) thread_ = Every(kRoundInterval, [this] { LearnWhereDue(); });
}

absl::Status DiscountKeeper::Learn(const std::string& graph) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinGraph(*state_.committer.Current(), graph));
  if (IsUnderTest(*view.feedback)) return absl::OkStatus();
  std::optional<LearnedDiscount> learned = FitDiscount(view.feedback->impressions);
  if (!learned) return absl::OkStatus();
  learned->learned_at = view.feedback->learned.value_or(*learned).learned_at;
  if (learned == view.feedback->learned) return absl::OkStatus();

  learned->learned_at = std::time(nullptr);
  Command command = Command::For(graph);
  command.message.set_time(learned->learned_at);
  command.message.mutable_set_learned_discount()->set_graph_key(view.key);
  command.message.mutable_set_learned_discount()->set_learned(Encoded(*learned));
  LINKREC_RETURN_IF_ERROR(sequencer_.Write(std::move(command)).status());
  state_.log(Severity::kInfo,
             fmt::format("graph {}: {} follows give a discount of {:.2f} that halves in {} days",
                         graph, learned->follows, learned->discount, learned->recovery_days));
  return absl::OkStatus();
}

void DiscountKeeper::LearnWhereDue() {
  LowerThreadPriority();
  if (!sequencer_.TakesAllChanges() || !state_.committer.failure().ok()) return;
  const std::shared_ptr<const Catalog> catalog = state_.committer.Current();
  for (const auto& [name, entry] : catalog->graphs) {
    const uint64_t follows = CreditedFollows(*entry.feedback);
    if (follows < kFewestFollowsToLearn || IsUnderTest(*entry.feedback)) continue;
    uint64_t& attempted = attempted_[entry.key];
    // A write that fails is tried again in the next round.
    if (follows >= attempted + std::clamp(attempted / 10, kFewestNewFollows, kMostNewFollows) &&
        Learn(name).ok())
      attempted = follows;
  }
}

}  // namespace linkrec

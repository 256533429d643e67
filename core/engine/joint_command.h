// The command EditTogether, which joins edits of several kinds into one write.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/engine/comparison.h"
#include "core/engine/draft.h"

namespace linkrec {

// Collects edits in the order in which they are to be applied.
class JointCommand {
 public:
  explicit JointCommand(std::string_view graph) : command_(Command::For(graph)) { action(); }

  internal::EditTogether& action() { return *command_.message.mutable_edit_together(); }

  // The edits that are appended to this come before whatever is added next.
  Batch& links() { return command_.links; }
  void Add(const std::vector<RuleEdit>& edits);
  void Add(const std::vector<AttributeEdit>& edits);
  void Add(const AttributeDefinition& definition);
  // The command must have no links yet.
  void Add(Difference difference);
  void Delete(const std::vector<std::string>& ids);
  void Free(const std::vector<std::string>& ids);
  void RequireLive(const std::string& id);

  Command Finish() &&;

 private:
  using Step = internal::EditTogether::Step;

  void EndLinks();
  // Returns the last step if it is of that kind, and otherwise a new one.
  Step& StepFor(Step::ActionCase kind);

  Command command_;
  size_t links_in_steps_ = 0;
};

// Applies such a command. Its counts are the sums of those of its steps.
absl::StatusOr<EditCounts> EditTogether(Draft& draft, const internal::Command& command,
                                        Batch links);

}  // namespace linkrec

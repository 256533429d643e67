// The flags that shape a list of suggestions.

#pragma once

#include "client/cli/command_line.h"
#include "client/cli/commands/condition_flags.h"
#include "client/cli/commands/file_flags.h"
#include "core/base/limits.h"

namespace linkrec {

// A list of ids that are given one by one, in a file, or both.
struct IdList {
  bool given() const { return !ids.empty() || !file.empty(); }

  // `max_in_file` bounds the file alone. The server checks the sum.
  absl::StatusOr<HeldRows> Read(const FileOptions& options, size_t max_in_file) const;
  absl::Status AddTo(google::protobuf::RepeatedPtrField<std::string>& field,
                     const FileOptions& options) const;

  std::vector<std::string> ids;
  std::string file;
};

// These declare flags that fill in `settings`: those of the discount, and those of the slots for
// small accounts.
void DeclareDiscountFlags(CommandSpec& command, v1::ListSettings& settings);
void DeclareRoomFlags(CommandSpec& command, v1::ListSettings& settings);

// Sets what the flag of that name, without its dashes, would set. Returns false if there is no such
// flag, and fails if the text is no value for it.
absl::StatusOr<bool> SetListSetting(const std::string& name, const std::string& text,
                                    v1::ListSettings& settings);

// What `recommend` and `explain` share.
struct ListFlags {
  void Declare(CommandSpec& command);

  // Returns true if some flag is given that a batch cannot carry.
  bool need_one_node() const { return seeds.given() || !page.empty() || !attributes.empty(); }

  absl::StatusOr<v1::RecommendRequest> RequestFor(const Session& session,
                                                  const std::string& node) const;
  // The request has no nodes yet.
  absl::StatusOr<v1::BatchRecommendRequest> BatchRequest(const Session& session) const;
  absl::StatusOr<v1::RecommendAllRequest> RequestForAll(const Session& session) const;

  uint64_t length = kDefaultListLength;
  std::string scorer;
  uint64_t model = 0;
  bool no_follow_backs = false;
  IdList exclude;
  IdList only;
  IdList seeds;
  std::string page;
  ConditionFlags conditions;
  std::vector<std::string> attributes;
  v1::ListSettings settings;
  FileOptions file_options{.use = RowUse::kQuery};
};

}  // namespace linkrec

#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "server/access/tokens.h"

namespace linkrec {

// Each lane has limits of its own, so that a flood of one kind of call leaves room for the others.
enum class Lane {
  kList,   // scores for one node
  kBulk,   // scores for many, on all cores
  kQuick,  // looks something up
  kWrite,
  kLong,   // streams, and work on a whole graph
  kAwait,  // a read, before its own lane, until a replica has the revision that it asks for
  kCount,
};

struct Method {
  std::string_view name;
  std::optional<Role> role;  // nothing if it needs no token
  Lane lane;
  bool while_catching_up = false;  // whether a replica answers it before it is ready
};

// Every call that the server has, but for the health service's.
inline constexpr auto kMethods = std::to_array<Method>({
    {"Ping", std::nullopt, Lane::kQuick, true},

    {"Recommend", Role::kRead, Lane::kList},
    {"FindSimilar", Role::kRead, Lane::kList},
    {"BatchRecommend", Role::kRead, Lane::kBulk},
    {"Predict", Role::kRead, Lane::kBulk},
    {"GetNode", Role::kRead, Lane::kQuick},
    {"ListLinks", Role::kRead, Lane::kQuick},
    {"ListRules", Role::kRead, Lane::kQuick},
    {"ListGraphs", Role::kRead, Lane::kQuick},
    {"GetStats", Role::kRead, Lane::kQuick},
    {"SampleNodes", Role::kRead, Lane::kQuick},
    {"ListModels", Role::kRead, Lane::kQuick},
    {"ListJobs", Role::kRead, Lane::kQuick},
    {"GetReplica", Role::kRead, Lane::kQuick, true},
    {"ServerReflectionInfo", Role::kRead, Lane::kQuick},

    {"WriteLinks", Role::kWrite, Lane::kWrite},
    {"WriteRules", Role::kWrite, Lane::kWrite},
    {"DeleteNodes", Role::kWrite, Lane::kLong},

    {"CreateGraph", Role::kAdmin, Lane::kWrite},
    {"DeleteGraph", Role::kAdmin, Lane::kLong},
    {"DescribeGraph", Role::kAdmin, Lane::kLong},
    {"ImportLinks", Role::kAdmin, Lane::kLong},
    {"ExportLinks", Role::kAdmin, Lane::kLong},
    {"CreateBackup", Role::kAdmin, Lane::kLong},
    {"ListBackups", Role::kAdmin, Lane::kQuick},
    {"GetDigest", Role::kAdmin, Lane::kLong},
    {"Train", Role::kAdmin, Lane::kLong},
    {"Evaluate", Role::kAdmin, Lane::kLong},
    {"WatchJob", Role::kAdmin, Lane::kLong},
    {"CancelJob", Role::kAdmin, Lane::kQuick},
    {"UseModel", Role::kAdmin, Lane::kLong},
});

// Does not compile for a method that is missing above.
consteval size_t IndexOfMethod(std::string_view name) {
  const size_t index = std::ranges::find(kMethods, name, &Method::name) - kMethods.begin();
  return kMethods.at(index).name == name ? index : 0;
}

}  // namespace linkrec

// The config file of `linkrec sync`, which docs/postgres.md describes.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "linkrec/v1/rule_service.pb.h"

namespace linkrec::sync {

// Says which rows of one table stand for what in the graph.
struct Mapping {
  // The changes of one row are written in this order.
  enum class Part { kAttribute, kLinks, kRules, kAccounts };

  // Counts the columns of the key that hold ids.
  size_t id_count() const { return rule == v1::RULE_KIND_BLOCKED_VALUE ? 1 : key.size(); }

  // This names the mapping in messages, as in "[links]".
  std::string section;
  Part part = Part::kLinks;
  v1::RuleKind rule = v1::RULE_KIND_UNSPECIFIED;
  // This is the attribute's name, or the reason for hiding.
  std::string label;
  std::string table;
  // These columns hold the node, and then the other node or the blocked value if there is one.
  std::vector<std::string> key;
  // Both are SQL, and may be empty. The value is a link's time, or that of an attribute.
  std::string value;
  std::string condition;
  bool undirected = false;
};

struct Config {
  bool streams() const { return compare_every == 0; }

  std::string database;
  // This names both the replication slot and the graph's source.
  std::string name;
  std::string publication = "linkrec";
  uint32_t compare_every = 0;  // in seconds
  bool undirected = false;
  // They are in the order of their parts.
  std::vector<Mapping> mappings;
};

// `path` is only for messages. The default name is made from that of the graph.
absl::StatusOr<Config> ParseConfig(std::string_view text, std::string_view path,
                                   std::string_view graph);

}  // namespace linkrec::sync

#pragma once

#include <algorithm>
#include <bitset>
#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/graph/batch.h"
#include "core/graph/cow_array.h"

namespace linkrec {

// The link, the rule or the attribute of a node that a write was about. It has hashes in the place
// of ids, because a write can name an id that the graph does not have. The hashes and the kinds are
// part of the store's format.
struct Topic {
  enum Kind : uint8_t {
    kErased,
    kHeir,   // The node has gained by a merge what an older snapshot has under another id.
    kFreed,  // What an older snapshot says of this id is about a deleted node.
    kLink,
    kAttribute,  // Without a node, the whole attribute has been dropped.
    kFirstRule,  // A rule's kind is this + its RuleKind.
  };

  static uint64_t HashOf(std::string_view text);

  static Topic OfNode(Kind kind, std::string_view node) { return {HashOf(node), 0, kind}; }
  static Topic OfLink(std::string_view source, std::string_view target) {
    return {HashOf(source), HashOf(target), kLink};
  }
  static Topic OfAttribute(std::string_view node, std::string_view attribute);
  static Topic OfRule(const RuleEdit& rule);

  auto operator<=>(const Topic&) const = default;

  uint64_t node = 0;
  uint64_t other = 0;
  uint8_t kind = kErased;
};

// What a graph's latest writes were about, whether or not they changed anything. Making the graph
// equal to a snapshot of its source must leave alone what has been written since that was taken.
//
// The notes form a ring. Copies are cheap and independent, with CowArray's rule for threads.
class Journal {
 public:
  static constexpr size_t kCapacity = size_t{1} << 20;

  struct Moment {
    Revision revision = 0;
    Time time = 0;
  };

  // An erased note keeps its revision, and a slot that has never been used has none.
  struct Note {
    bool operator==(const Note&) const = default;
    Topic topic() const { return {node, other, kind}; }

    uint64_t node = 0;
    uint64_t other = 0;
    Revision revision = 0;
    uint32_t time = 0;
    uint8_t kind = Topic::kErased;
  };

  // A graph from an earlier version has no journal until its next write.
  bool is_kept() const { return is_kept_; }
  // Counts the notes that were ever made.
  uint64_t count() const { return count_; }
  // Counts those that were erased while the graph has been in memory.
  uint64_t erased_count() const { return erased_count_; }
  // No write that the journal lacks is later than this, in revision or in time.
  Moment forgotten() const { return forgotten_; }

  // Begins to keep the journal, after the writes up to that moment. A store also gives the count.
  void Start(Moment forgotten, uint64_t count = 0);
  // The revisions must not fall.
  void Add(const Topic& topic, Moment when);
  // Says that the journal lacks a write of that moment.
  void Forget(Moment when);
  // Erases the notes that name one of the ids.
  void Erase(std::span<const std::string> ids);

  // Returns a revision that all writes at that time or later come after. Like the next, it fails
  // with SNAPSHOT_TOO_OLD if some of those writes are forgotten.
  absl::StatusOr<Revision> RevisionBefore(Time time) const;
  absl::StatusOr<std::vector<Topic>> TopicsAfter(Revision revision) const;

  // The rest is for the store. It restores the slots in order, after the start.
  Note At(size_t slot) const { return slot < notes_.size() ? notes_[slot] : Note(); }
  bool Restore(size_t slot, const Note& note);

  // Visits, in ascending order, the slots that have changed since this was copied from `before`.
  template <typename Visit>
  void ForEachEditedSlot(const Journal& before, Visit visit) const {
    notes_.ForEachUnshared(before.notes_, [&](size_t slot) {
      if (notes_[slot] != before.At(slot)) visit(slot);
    });
  }

 private:
  static constexpr size_t kBlockSize = 1024;
  // A Bloom filter of the hashes in one block of slots, so that erasing an id reads few blocks.
  using Filter = std::bitset<size_t{1} << 15>;

  void FilterBlock(size_t block);

  CowArray<Note, 6> notes_;
  // A block that is being filled has none.
  CowArray<std::shared_ptr<const Filter>, 5> filters_;
  bool is_kept_ = false;
  uint64_t count_ = 0;
  uint64_t erased_count_ = 0;
  Moment forgotten_;
};

// Tells which edits of a snapshot would undo a write that has come after it.
class RecentWrites {
 public:
  RecentWrites() = default;
  RecentWrites(std::vector<Topic> topics, bool undirected);

  // A link and the rules that it is requested or unfollowed all change each other.
  bool ForbidLink(std::string_view source, std::string_view target, bool removes) const;
  bool ForbidRule(const RuleEdit& rule) const;
  bool ForbidValues(std::string_view node, std::string_view attribute, bool unsets) const;
  bool ForbidDeletion(std::string_view node) const;

 private:
  bool Has(const Topic& topic) const { return std::ranges::binary_search(topics_, topic); }
  bool HasAnyOfLink(const Topic& link) const;
  bool HasEitherEnd(Topic::Kind kind, const Topic& topic) const {
    return Has({topic.node, 0, kind}) || Has({topic.other, 0, kind});
  }

  // Both ascend.
  std::vector<Topic> topics_;
  std::vector<uint64_t> hashes_;
  bool undirected_ = false;
};

}  // namespace linkrec

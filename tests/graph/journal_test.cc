#include "core/graph/journal.h"

#include <deque>

#include "core/base/random.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

// Returns the journal as the store would load it.
Journal Reloaded(const Journal& journal) {
  Journal copy;
  copy.Start(journal.forgotten(), journal.count());
  journal.ForEachEditedSlot(
      {}, [&](size_t slot) { EXPECT_TRUE(copy.Restore(slot, journal.At(slot))); });
  return copy;
}

TEST(Journal, HashesNeverChange) { EXPECT_EQ(Topic::HashOf("alice"), 0xd201285043031f9); }

TEST(Journal, EqualsAPlainListThroughErasuresAndAFullRing) {
  Random random{7};
  const auto id = [&] { return std::to_string(random.Below(50'000)); };
  Journal journal;
  std::deque<std::pair<Revision, Topic>> naive;
  Revision forgotten = 0;
  for (Revision revision = 1; revision <= 14; ++revision) {
    for (uint64_t count = 80'000 + random.Below(1000); count > 0; --count) {
      naive.emplace_back(revision, Topic::OfLink(id(), id()));
      journal.Add(naive.back().second, {revision, static_cast<Time>(100 * revision)});
      if (naive.size() <= Journal::kCapacity) continue;
      forgotten = naive.front().first;
      naive.pop_front();
    }
    if (revision % 2 == 1) journal = Reloaded(journal);
    const std::vector<std::string> erased = {id(), id(), id()};
    journal.Erase(erased);
    for (const std::string& one : erased) {
      const uint64_t hash = Topic::HashOf(one);
      for (auto& [when, topic] : naive) {
        if (topic.node == hash || topic.other == hash) topic = {};
      }
    }
    std::vector<Topic> expected;
    for (auto note = naive.rbegin(); note != naive.rend() && note->first > forgotten; ++note) {
      if (note->second != Topic()) expected.push_back(note->second);
    }
    ASSERT_TRUE(Must(journal.TopicsAfter(forgotten)) == expected) << "revision " << revision;
    EXPECT_EQ(Must(journal.RevisionBefore(100 * revision)), revision - 1);
  }
  ASSERT_GT(forgotten, 0);
  EXPECT_THAT(journal.TopicsAfter(forgotten - 1),
              FailsWith("SNAPSHOT_TOO_OLD", "read the data anew"));
  EXPECT_THAT(journal.RevisionBefore(100 * forgotten), FailsWith("SNAPSHOT_TOO_OLD", ""));
}

}  // namespace
}  // namespace linkrec

#include "core/graph/neighbor_list.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "gtest/gtest.h"

namespace linkrec {
namespace {

using Contents = std::map<NodeId, Time>;

Contents ContentsFrom(const NeighborList& list, NodeId first) {
  Contents contents;
  list.ForEachFrom(first, [&](NodeId node, Time time) {
    EXPECT_TRUE(contents.empty() || contents.rbegin()->first < node);
    return contents.emplace(node, time).second;
  });
  return contents;
}

Contents ContentsOf(Run run) {
  Contents contents;
  for (size_t i = 0; i < run.nodes.size(); ++i) contents[run.nodes[i]] = run.TimeAt(i);
  return contents;
}

// Edits a stretch of the nodes below `range`, and `expected` with it.
std::vector<LinkEdit> RandomListEdits(std::mt19937& random, NodeId range, bool shrink,
                                      Contents& expected) {
  const NodeId length = random() % 2 == 0 ? 3 : random() % range + 1;
  const NodeId begin = shrink && length > range / 2 ? 0 : random() % range;
  std::vector<LinkEdit> edits;
  for (NodeId node = begin; node < std::min(begin + length * 2, range); ++node) {
    if (random() % 8 == 0) continue;
    if (shrink || random() % 10 == 0) {
      edits.push_back(LinkEdit::Removal(0, node));
      expected.erase(node);
    } else {
      edits.push_back({0, node, node % 5000 < 2000 ? kNoTime : static_cast<Time>(random())});
      expected[node] = edits.back().time;
    }
  }
  return edits;
}

// Grows to three levels and shrinks again, twice.
TEST(NeighborList, AgreesWithAMapAndItsDiffsRebuildItsRuns) {
  constexpr NodeId kRange = 50'000;
  std::mt19937 random(1);
  NeighborList list;
  Contents expected;
  std::map<NodeId, Contents> mirrored;
  for (int round = 0; round < 120; ++round) {
    const NeighborList before = list;
    const size_t size_before = expected.size();
    list = before.With(RandomListEdits(random, kRange, round % 60 >= 20, expected));

    ASSERT_EQ(before.size(), size_before);
    ASSERT_EQ(list.size(), expected.size());
    const NodeId probe = random() % kRange;
    ASSERT_EQ(ContentsFrom(list, probe), Contents(expected.lower_bound(probe), expected.end()));
    ASSERT_EQ(list.Contains(probe), expected.contains(probe));

    list.DiffRuns(
        before, [&](linkrec::Run run) { mirrored[run.nodes[0]] = ContentsOf(run); },
        [&](NodeId first) { EXPECT_EQ(mirrored.erase(first), 1); });
    std::map<NodeId, Contents> runs;
    list.ForEachRun([&](linkrec::Run run) {
      EXPECT_LE(run.nodes.size(), NeighborList::kMaxRun);
      runs[run.nodes[0]] = ContentsOf(run);
    });
    ASSERT_EQ(mirrored, runs) << "round " << round;
  }
}

TEST(NeighborList, OneMoreNeighborOfAMillionCopiesOneRun) {
  std::vector<NodeId> nodes(1'000'000);
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = 2 * i;
  const NeighborList before = NeighborList::Of(nodes);
  const LinkEdit edit{0, 777'777, 5};
  const NeighborList after = before.With({&edit, 1});

  size_t copied = 0;
  after.DiffRuns(
      before, [&](linkrec::Run run) { copied += run.nodes.size(); }, [](NodeId) { ADD_FAILURE(); });
  EXPECT_GT(copied, 0);
  EXPECT_LE(copied, NeighborList::kMaxRun + 1);
  EXPECT_EQ(after.Find(777'777), 5);
  EXPECT_FALSE(before.Contains(777'777));

  std::vector<NodeId> buffer;
  EXPECT_TRUE(std::ranges::equal(before.Flatten(buffer), nodes));
}

TEST(NeighborList, SamplesAndIntersectionsAgreeWithPlainLoops) {
  std::mt19937 random(4);
  const auto some = [&](size_t count) {
    std::set<NodeId> nodes;
    while (nodes.size() < count) nodes.insert(random() % 100'000);
    return std::vector(nodes.begin(), nodes.end());
  };
  for (const size_t size : {0, 1, 9, 700, 40'000}) {
    const std::vector<NodeId> own = some(size);
    std::vector<NodeId> buffer;
    const NeighborList list = NeighborList::Of(own);
    const std::span<const NodeId> sample = list.Sample(64, buffer);
    ASSERT_EQ(sample.size(), std::min<size_t>(size, 64));
    for (size_t i = 0; i < sample.size(); ++i) EXPECT_EQ(sample[i], own[i * size / sample.size()]);
    for (const size_t wanted : {0, 48, 600}) {
      buffer.assign(wanted, kNoNode);
      EXPECT_TRUE(
          std::ranges::equal(list.First(buffer), std::span(own).first(std::min(size, wanted))));
    }

    for (const size_t other_size : {0, 3, 5000, 60'000}) {
      const std::vector<NodeId> other = some(other_size);
      std::vector<NodeId> expected;
      std::ranges::set_intersection(own, other, std::back_inserter(expected));
      std::vector<NodeId> common;
      EXPECT_TRUE(list.ForEachCommon(NeighborList::Of(other),
                                     [&](NodeId node) { common.push_back(node); }));
      EXPECT_EQ(common, expected);
    }
  }
}

}  // namespace
}  // namespace linkrec

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/graph/cow_array.h"
#include "core/graph/link_changes.h"
#include "core/scorers/ranker/time_list.h"

namespace linkrec {

// A graph's newest links in the order of time, all together and for each node.
//
// The *window* is the number of links that count as recent. A link lies within it if fewer than
// that many links have its time or a later one. All those are held, and some older ones may be, so
// that removing a link seldom calls for a scan of the graph. A link without a time is never held,
// and nor is one that is dated further ahead than a write may be.
//
// Copies share memory, with CowArray's rule for threads.
class RecentLinks {
 public:
  static constexpr size_t kLeastWindow = 1 << 18;

  // Takes time in proportion to the graph's size. The window is a 32nd of the links, but at least
  // `least_window`, and at most all of them.
  explicit RecentLinks(const Graph& graph, size_t least_window = kLeastWindow);

  // Follows the changes that lead to `graph`.
  void Apply(const Graph& graph, const LinkChanges& changes);

  size_t window() const { return window_; }
  // Returns how many links can be removed before Apply has to scan the graph.
  size_t spare() const;

  // An undirected link is in this list once.
  const TimeList& all() const { return all_; }
  // Returns the time of the link of that rank, which must be below window(), or else kNoTime.
  Time TimeAt(size_t rank) const { return rank < all_.size() ? all_[rank].time : floor_; }

  // These take any number. In both lists a link's `source` is the node itself and its `target` the
  // other one. For an undirected graph the two lists are the same.
  const TimeList& Out(NodeId node) const { return ListOf(out_, node); }
  const TimeList& In(NodeId node) const { return ListOf(undirected_ ? out_ : in_, node); }

 private:
  using Lists = CowArray<TimeList, 5>;

  static const TimeList& ListOf(const Lists& lists, NodeId node) {
    static const TimeList none;
    return node < lists.size() ? lists[node] : none;
  }
  static void EditLists(Lists& lists, std::vector<LinkEdit> removed, std::vector<LinkEdit> added);

  size_t WindowOf(const Graph& graph) const;
  // An undirected link must be given once, from its lower number.
  void Edit(std::vector<LinkEdit> removed, std::vector<LinkEdit> added);
  void DropOldest();

  size_t least_window_;
  bool undirected_;
  size_t window_;
  // Exactly the links with a later time than this are held.
  Time floor_ = kNoTime;
  // The number of links that have the time floor_, unless that is kNoTime.
  size_t at_floor_ = 0;
  TimeList all_;
  Lists out_;
  Lists in_;
};

}  // namespace linkrec

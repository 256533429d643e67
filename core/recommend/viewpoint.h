#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/recommend/answerer.h"
#include "core/recommend/view.h"

namespace linkrec {

// What a request supposes about its user, without storing it. The caller owns what this points to.
struct Suppositions {
  // The user has followed these nodes at the time `now`.
  std::span<const NodeId> seeds;
  Time now = kNoTime;
  // The graph has these attributes, with these kinds.
  std::span<const AttributeValues> attributes;
};

// The graph and the model from which one user's answers are drawn. That is the public graph, but
//
//   - with the user's own follows, if those are private;
//   - without the user's links to and from those whom they shun, or whose values they have blocked;
//   - with the supposed attributes, except for a member's that the policy compares; and
//   - with follows of the seeds as its newest links, except those that the user may not be shown.
//
// For most users none of that applies, and nothing is copied. For the others, the viewpoint owns
// edited copies of the graph and the model, which cost about as much as a write. Every scorer then
// answers as if that graph were the stored one. A viewpoint is immutable.
class Viewpoint {
 public:
  // `user` is kNoNode for one that the graph has never seen. The view must outlive this.
  Viewpoint(const View& view, Answerer answerer, NodeId user, const Suppositions& supposed = {});
  Viewpoint(const Viewpoint&) = delete;
  Viewpoint& operator=(const Viewpoint&) = delete;

  // Whether the user may need a graph of their own even if nothing is supposed.
  static bool IsSpecial(const View& view, NodeId user);

  const Graph& graph() const { return own_graph_ ? *own_graph_ : public_graph_; }
  const Answerer& answerer() const { return answerer_; }

  // Returns the user's number in graph(). An unknown user has one only if something is supposed.
  NodeId user() const { return user_; }
  // Returns the number to pass to a scorer. It is kNoNode for a user that only rules have named.
  NodeId scored() const { return scored_; }

  // Whether the user keeps their follows private, and follows so many that graph() has only a
  // sample of those links.
  bool cut() const { return cut_; }

 private:
  // Makes the copy if there is none yet, with a number for the user.
  Graph& OwnGraph();
  void Suppose(std::span<const AttributeValues> supposed);

  const Graph& public_graph_;
  std::optional<Graph> own_graph_;
  Answerer answerer_;
  NodeId user_;
  NodeId scored_;
  bool cut_ = false;
};

}  // namespace linkrec

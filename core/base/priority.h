// How background work makes way for single calls.
//
// A low priority alone is not enough: Linux lets such a thread run for milliseconds at a time, and
// on a busy server gives it a quarter of a core or more. So it also naps between its small steps.
// A nap is bounded by the work before it, so that the work ends however busy the server stays. A
// thread that has had its core to itself does not nap.

#pragma once

#include <cstddef>

namespace linkrec {

// Makes the calling thread one of the background, for good.
void LowerThreadPriority();
bool HasLowPriority();

// Lets a thread of the background nap if single calls are being answered. It is cheap enough to be
// called every few microseconds. The caller must hold no lock but one that is HeldDuringNaps.
void GiveWay();

// Does the same in a loop whose steps are far shorter than that, such as one over all nodes.
inline void GiveWayAt(size_t step) {
  if (step % 256 == 255) GiveWay();
}

// Marks a single call as being answered, for as long as the object lives.
class SingleCall {
 public:
  SingleCall();
  SingleCall(const SingleCall&) = delete;
  SingleCall& operator=(const SingleCall&) = delete;
  ~SingleCall();
};

// Lets no thread begin a nap for as long as the object lives, unless it is made in the background.
class NoNaps {
 public:
  NoNaps();
  NoNaps(const NoNaps&) = delete;
  NoNaps& operator=(const NoNaps&) = delete;
  ~NoNaps();
};

}  // namespace linkrec

#include "core/graph/journal.h"

#include <algorithm>
#include <array>
#include <limits>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/sort_distinct.h"

namespace linkrec {
namespace {

// No id has a line end, so a text's hash is never taken for an id's.
uint64_t HashOfText(std::string_view attribute, std::string_view text) {
  return Topic::HashOf(fmt::format("{}\n{}", attribute, text));
}

uint8_t KindOf(RuleKind kind) { return Topic::kFirstRule + static_cast<int>(kind); }

std::array<size_t, 3> BitsOf(uint64_t hash, size_t size) {
  return {hash % size, (hash >> 20) % size, (hash >> 40) % size};
}

absl::Status TooOld(const Journal::Moment& forgotten) {
  return Error(Reason::kSnapshotTooOld,
               "snapshot: the graph remembers only the writes after revision {} (Unix time {}), so "
               "earlier ones could be lost; read the data anew",
               forgotten.revision, forgotten.time);
}

}  // namespace

// This is FNV-1a, with its bits mixed once more. Abseil's hashes differ from one run to the next.
uint64_t Topic::HashOf(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return Random{hash}();
}

Topic Topic::OfAttribute(std::string_view node, std::string_view attribute) {
  return {HashOf(node), HashOfText(attribute, ""), kAttribute};
}

Topic Topic::OfRule(const RuleEdit& rule) {
  return {HashOf(rule.node),
          IsPairRule(rule.kind) ? HashOf(rule.other) : HashOfText(rule.attribute, rule.text),
          KindOf(rule.kind)};
}

void Journal::Add(const Topic& topic, Moment when) {
  const size_t slot = count_++ % kCapacity;
  notes_.Grow(slot + 1);
  Note& note = notes_.Edit(slot);
  Forget({note.revision, note.time});
  const Time time = std::clamp<Time>(when.time, 0, std::numeric_limits<uint32_t>::max());
  note = {topic.node, topic.other, when.revision, static_cast<uint32_t>(time), topic.kind};
  if (slot % kBlockSize == 0) {
    filters_.Grow(slot / kBlockSize + 1);
    filters_.Edit(slot / kBlockSize) = nullptr;
  }
  if (count_ % kBlockSize == 0) FilterBlock(slot / kBlockSize);
}

void Journal::Forget(Moment when) {
  forgotten_ = {std::max(forgotten_.revision, when.revision), std::max(forgotten_.time, when.time)};
}

void Journal::FilterBlock(size_t block) {
  auto filter = std::make_shared<Filter>();
  for (size_t slot = block * kBlockSize; slot < (block + 1) * kBlockSize; ++slot) {
    for (const uint64_t hash : {notes_[slot].node, notes_[slot].other}) {
      for (const size_t bit : BitsOf(hash, filter->size())) filter->set(bit);
    }
  }
  filters_.Edit(block) = std::move(filter);
}

void Journal::Erase(std::span<const std::string> ids) {
  std::vector<uint64_t> hashes(ids.size());
  std::ranges::transform(ids, hashes.begin(), Topic::HashOf);
  SortDistinct(hashes);
  for (size_t block = 0; block < filters_.size(); ++block) {
    const Filter* const filter = filters_[block].get();
    const auto may_be_there = [&](uint64_t hash) {
      return std::ranges::all_of(BitsOf(hash, filter->size()),
                                 [&](size_t bit) { return (*filter)[bit]; });
    };
    if (filter != nullptr && std::ranges::none_of(hashes, may_be_there)) continue;
    const size_t end = std::min((block + 1) * kBlockSize, notes_.size());
    bool erased = false;
    for (size_t slot = block * kBlockSize; slot < end; ++slot) {
      const Note note = notes_[slot];
      if (!std::ranges::binary_search(hashes, note.node) &&
          !std::ranges::binary_search(hashes, note.other))
        continue;
      notes_.Edit(slot) = {.revision = note.revision};
      erased = true;
      ++erased_count_;
    }
    if (erased && filter != nullptr) FilterBlock(block);
  }
}

// The clocks of replicas differ, so the times need not be in order.
absl::StatusOr<Revision> Journal::RevisionBefore(Time time) const {
  if (forgotten_.revision > 0 && time <= forgotten_.time) return TooOld(forgotten_);
  Revision first = std::numeric_limits<Revision>::max();
  for (size_t slot = 0; slot < notes_.size(); ++slot) {
    const Note& note = notes_[slot];
    if (note.kind != Topic::kErased && note.time >= time) first = std::min(first, note.revision);
  }
  return first - 1;
}

absl::StatusOr<std::vector<Topic>> Journal::TopicsAfter(Revision revision) const {
  if (revision < forgotten_.revision) return TooOld(forgotten_);
  std::vector<Topic> topics;
  for (size_t back = 1; back <= notes_.size(); ++back) {
    const Note& note = notes_[(count_ - back) % kCapacity];
    if (note.revision <= revision) break;
    if (note.kind != Topic::kErased) topics.push_back(note.topic());
  }
  return topics;
}

void Journal::Start(Moment forgotten, uint64_t count) {
  is_kept_ = true;
  count_ = count;
  forgotten_ = forgotten;
  notes_.Grow(std::min<uint64_t>(count, kCapacity));
  filters_.Grow((notes_.size() + kBlockSize - 1) / kBlockSize);
}

bool Journal::Restore(size_t slot, const Note& note) {
  if (slot >= notes_.size()) return false;
  notes_.Edit(slot) = note;
  const size_t block = slot / kBlockSize;
  const bool is_being_filled = count_ % kBlockSize != 0 && block == count_ % kCapacity / kBlockSize;
  if ((slot + 1) % kBlockSize == 0 && !is_being_filled) FilterBlock(block);
  return true;
}

RecentWrites::RecentWrites(std::vector<Topic> topics, bool undirected)
    : topics_(std::move(topics)), undirected_(undirected) {
  SortDistinct(topics_);
  for (const Topic& topic : topics_) hashes_.insert(hashes_.end(), {topic.node, topic.other});
  SortDistinct(hashes_);
}

bool RecentWrites::HasAnyOfLink(const Topic& link) const {
  return std::ranges::any_of(std::array<uint8_t, 3>{Topic::kLink, KindOf(RuleKind::kUnfollowed),
                                                    KindOf(RuleKind::kRequested)},
                             [&](uint8_t kind) {
                               return Has({link.node, link.other, kind}) ||
                                      (undirected_ && Has({link.other, link.node, kind}));
                             });
}

bool RecentWrites::ForbidLink(std::string_view source, std::string_view target,
                              bool removes) const {
  if (topics_.empty()) return false;
  const Topic link = Topic::OfLink(source, target);
  return HasAnyOfLink(link) || HasEitherEnd(removes ? Topic::kHeir : Topic::kFreed, link);
}

// A rule too many is safer than one too few, so neither a merge nor a freed id keeps one out.
bool RecentWrites::ForbidRule(const RuleEdit& rule) const {
  if (topics_.empty()) return false;
  const Topic topic = Topic::OfRule(rule);
  const bool is_of_link = rule.kind == RuleKind::kUnfollowed || rule.kind == RuleKind::kRequested;
  return (is_of_link ? HasAnyOfLink(topic) : Has(topic)) ||
         (rule.undo && HasEitherEnd(Topic::kHeir, topic));
}

bool RecentWrites::ForbidValues(std::string_view node, std::string_view attribute,
                                bool unsets) const {
  if (topics_.empty()) return false;
  const Topic topic = Topic::OfAttribute(node, attribute);
  return Has(topic) || Has(Topic::OfAttribute("", attribute)) ||
         HasEitherEnd(unsets ? Topic::kHeir : Topic::kFreed, topic);
}

bool RecentWrites::ForbidDeletion(std::string_view node) const {
  return std::ranges::binary_search(hashes_, Topic::HashOf(node));
}

}  // namespace linkrec

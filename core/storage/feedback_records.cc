#include "core/storage/feedback_records.h"

#include <algorithm>
#include <vector>

#include "core/base/sort_distinct.h"

namespace linkrec::records {
namespace {

constexpr char kDay = 'd';
constexpr char kExperiment = 'e';
constexpr char kSettings = 'f';
constexpr char kHistory = 'x';

// Loading settles the index after this many impressions, so that the edits take little memory.
constexpr uint64_t kImpressionsPerSettling = 1 << 20;

std::string KeyOf(std::string prefix, char tag, uint32_t number) {
  prefix += tag;
  PutBigEndian(prefix, number);
  return prefix;
}

void VisitIfChanged(const std::string& key, const std::string& before, const std::string& after,
                    PageVisitor visit) {
  if (before != after) visit(key, before, after);
}

template <typename T>
void VisitIfChanged(const std::string& key, const T* before, const T* after, PageVisitor visit) {
  VisitIfChanged(key, before == nullptr ? "" : Encoded(*before),
                 after == nullptr ? "" : Encoded(*after), visit);
}

std::string EncodeSettings(const Feedback& feedback) {
  std::string value;
  if (feedback.list_key.empty() && feedback.policy == ListPolicy() && !feedback.learned)
    return value;
  PutString(value, feedback.list_key);
  Put(value, feedback.policy);
  if (feedback.learned) Put(value, *feedback.learned);
  return value;
}

std::string EncodeHead(const History* history) {
  std::string value;
  if (history == nullptr) return value;
  PutVarint(value, history->dropped);
  PutVarint(value, history->experiment);
  PutVarint(value, history->experiment_follows);
  return value;
}

// Runs through the lists of a history, which may be null.
class ListCursor {
 public:
  static constexpr ListId kEnd = ~ListId{0};

  explicit ListCursor(const History* history) {
    if (history == nullptr) return;
    lists_ = history->lists;
    impressions_ = history->impressions;
  }

  ListId id() const { return lists_.empty() ? kEnd : lists_[0].id; }

  bool HasSameListAs(const ListCursor& other) const {
    return id() == other.id() && lists_[0] == other.lists_[0] &&
           std::ranges::equal(shown(), other.shown());
  }

  // These two do nothing unless the cursor is at that list.
  std::string Encode(ListId at) const {
    std::string value;
    if (id() != at) return value;
    const History::List& list = lists_[0];
    PutVarint(value, list.shown_at);
    for (const uint32_t number :
         {list.rows.source, list.rows.screen, list.experiment, uint32_t{list.arm}})
      PutVarint(value, number);
    for (const Impression& impression : shown()) Put(value, impression);
    return value;
  }
  void Pass(ListId at) {
    if (id() != at) return;
    impressions_ = impressions_.subspan(lists_[0].size);
    lists_ = lists_.subspan(1);
  }

 private:
  std::span<const Impression> shown() const { return impressions_.first(lists_[0].size); }

  std::span<const History::List> lists_;
  std::span<const Impression> impressions_;
};

void VisitHistory(const std::string& key, const History* before, const History* after,
                  PageVisitor visit) {
  VisitIfChanged(key, EncodeHead(before), EncodeHead(after), visit);
  ListCursor then(before);
  ListCursor now(after);
  for (ListId id = 0; (id = std::min(then.id(), now.id())) != ListCursor::kEnd;) {
    if (!then.HasSameListAs(now)) {
      std::string list_key = key;
      PutBigEndian(list_key, id);
      visit(list_key, then.Encode(id), now.Encode(id));
    }
    then.Pass(id);
    now.Pass(id);
  }
}

const DayOutcomes* DayOf(const Feedback& feedback, size_t day) {
  return day < feedback.days.size() ? feedback.days[day].get() : nullptr;
}

const Experiment* ExperimentOf(const Feedback& feedback, uint32_t serial) {
  const auto found = std::ranges::find(feedback.experiments, serial, &Experiment::serial);
  return found == feedback.experiments.end() ? nullptr : found->get();
}

bool LoadList(NodeId user, ListId id, ByteReader& reader, size_t node_count, Feedback& feedback) {
  History::List list{id, static_cast<Time>(reader.Varint())};
  list.rows.source = reader.Varint();
  list.rows.screen = reader.Varint();
  list.experiment = reader.Varint();
  list.arm = reader.Varint();
  std::vector<Impression> shown;
  while (reader.ok() && reader.remaining() > 0) {
    Read(reader, shown.emplace_back());
    if (shown.back().account >= node_count) return false;
  }
  const DayOutcomes* day = DayOf(feedback, list.shown_at / kSecondsADay);
  if (day == nullptr || list.rows.source >= day->by_source.size() ||
      list.rows.screen >= day->by_screen.size() || shown.size() > kMaxListLength)
    return false;
  Impressions& impressions = feedback.impressions;
  impressions.Add(user, list, shown);
  if (impressions.size() % kImpressionsPerSettling < shown.size()) impressions.Settle();
  return true;
}

bool LoadHistory(ByteReader& key, ByteReader& reader, size_t node_count, Feedback& feedback) {
  const auto user = key.BigEndian<NodeId>();
  if (user >= node_count) return false;
  if (key.remaining() > 0)
    return LoadList(user, key.BigEndian<ListId>(), reader, node_count, feedback);
  History& history = feedback.impressions.Edit(user);
  history.dropped = reader.Varint();
  history.experiment = reader.Varint();
  history.experiment_follows = reader.Varint();
  return true;
}

}  // namespace

void ForEachChangedRecord(const std::string& prefix, const Feedback& before, const Feedback& after,
                          PageVisitor visit) {
  after.days.ForEachUnshared(before.days, [&](size_t day) {
    if (DayOf(before, day) != DayOf(after, day))
      VisitIfChanged(KeyOf(prefix, kDay, day), DayOf(before, day), DayOf(after, day), visit);
  });
  std::vector<uint32_t> serials;
  for (const Feedback* feedback : {&before, &after}) {
    for (const auto& experiment : feedback->experiments) serials.push_back(experiment->serial);
  }
  SortDistinct(serials);
  for (const uint32_t serial : serials) {
    const Experiment* then = ExperimentOf(before, serial);
    const Experiment* now = ExperimentOf(after, serial);
    if (then != now) VisitIfChanged(KeyOf(prefix, kExperiment, serial), then, now, visit);
  }
  VisitIfChanged(prefix + kSettings, EncodeSettings(before), EncodeSettings(after), visit);
  after.impressions.ForEachEditedUser(before.impressions, [&](NodeId user) {
    VisitHistory(KeyOf(prefix, kHistory, user), before.impressions.Of(user),
                 after.impressions.Of(user), visit);
  });
}

bool IsFeedbackTag(char tag) {
  return tag == kDay || tag == kExperiment || tag == kSettings || tag == kHistory;
}

bool LoadFeedbackRecord(char tag, ByteReader key, std::string_view value, size_t node_count,
                        Feedback& feedback) {
  ByteReader reader(value);
  if (tag == kDay) {
    const auto day = key.BigEndian<uint32_t>();
    if (day > kMaxTime / kSecondsADay) return false;
    feedback.days.Grow(size_t{day} + 1);
    Read(reader, Unshare(feedback.days.Edit(day)));
  } else if (tag == kExperiment) {
    Experiment& experiment = Unshare(feedback.experiments.emplace_back());
    Read(reader, experiment);
    if (experiment.serial != key.BigEndian<uint32_t>() || experiment.arms.empty()) return false;
  } else if (tag == kSettings) {
    feedback.list_key = reader.String();
    Read(reader, feedback.policy);
    if (reader.remaining() > 0) Read(reader, feedback.learned.emplace());
  } else if (!LoadHistory(key, reader, node_count, feedback)) {
    return false;
  }
  return key.complete() && reader.complete();
}

}  // namespace linkrec::records

#include "client/files/held_attributes.h"

#include <algorithm>
#include <cstring>

#include "absl/container/flat_hash_set.h"
#include "core/base/error.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

constexpr char kNothing = 0;
constexpr char kText = 1;
constexpr char kNumber = 2;

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <typename T>
T FromBytes(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

}  // namespace

// Keeps each short text once, after its length. A text that came later has a higher place.
class HeldAttributes::Texts {
 public:
  uint32_t PlaceOf(std::string_view text) {
    if (const auto found = places_.find(text); found != places_.end()) return *found;
    const uint16_t length = text.size();
    if (blocks_.empty() || blocks_.back().size() + sizeof(length) + length > kBlockBytes)
      blocks_.emplace_back().reserve(kBlockBytes);
    const uint32_t place = (blocks_.size() - 1) * kBlockBytes + blocks_.back().size();
    blocks_.back().append(BytesOf(length)).append(text);
    places_.insert(place);
    bytes_ += length + kOverhead;
    return place;
  }

  std::string_view At(uint32_t place) const {
    const char* start = blocks_[place / kBlockBytes].data() + place % kBlockBytes;
    return {start + sizeof(uint16_t), FromBytes<uint16_t>(start)};
  }

  size_t size() const { return places_.size(); }
  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t kBlockBytes = 1 << 20;
  static constexpr size_t kOverhead = 20;

  // Hashes and compares places by their texts.
  struct ByText {
    using is_transparent = void;

    static std::string_view Text(std::string_view text) { return text; }
    std::string_view Text(uint32_t place) const { return texts->At(place); }
    size_t operator()(auto key) const { return absl::Hash<std::string_view>()(Text(key)); }
    bool operator()(auto a, auto b) const { return Text(a) == Text(b); }

    const Texts* texts;
  };

  std::vector<std::string> blocks_;
  absl::flat_hash_set<uint32_t, ByText, ByText> places_{0, ByText{this}, ByText{this}};
  size_t bytes_ = 0;
};

HeldAttributes::HeldAttributes(Limits limits)
    : limits_(limits), nodes_(std::make_unique<Texts>()), values_(std::make_unique<Texts>()) {}
HeldAttributes::HeldAttributes(HeldAttributes&&) noexcept = default;
HeldAttributes::~HeldAttributes() = default;

absl::Status HeldAttributes::Add(std::string_view node, size_t attribute, const CellValues& values,
                                 size_t line) {
  const bool is_same = !entries_.empty() && nodes_->At(entries_.back().node) == node;
  const uint32_t place = is_same ? entries_.back().node : nodes_->PlaceOf(node);
  const auto add = [&](char form, std::string_view bytes) {
    const std::string value = std::string{static_cast<char>(attribute), form}.append(bytes);
    entries_.push_back({place, values_->PlaceOf(value), static_cast<uint32_t>(line)});
  };
  for (const std::string& text : values.texts) add(kText, text);
  if (values.number) add(kNumber, BytesOf(*values.number));
  if (values.empty()) add(kNothing, "");

  const auto beyond = [](size_t limit, const char* what) {
    return absl::InvalidArgumentError(fmt::format(
        "is beyond the {} {} that one import can have; split the file by node", limit, what));
  };
  if (entries_.size() > limits_.values) return beyond(limits_.values, "values");
  if (nodes_->bytes() + values_->bytes() > limits_.mebibytes << 20)
    return beyond(limits_.mebibytes, "MiB of different ids and values");
  return absl::OkStatus();
}

size_t HeldAttributes::nodes() const { return nodes_->size(); }

void HeldAttributes::Gather() {
  // A file that has each node's rows together is in order already.
  if (!std::ranges::is_sorted(entries_, {}, &Entry::node))
    std::ranges::sort(entries_, {}, &Entry::node);
  const auto order = [&](const Entry& entry) {
    return std::tuple(values_->At(entry.value)[0], entry.value, entry.line);
  };
  for (auto begin = entries_.begin(); begin != entries_.end();) {
    const auto end = std::find_if(begin, entries_.end(),
                                  [&](const Entry& entry) { return entry.node != begin->node; });
    std::ranges::sort(begin, end, {}, order);
    begin = end;
  }
}

absl::Status HeldAttributes::ForEach(absl::FunctionRef<absl::Status(const Group&)> visit) const {
  Group group;
  for (size_t position = 0; Next(position, group);) LINKREC_RETURN_IF_ERROR(visit(group));
  return absl::OkStatus();
}

bool HeldAttributes::Next(size_t& position, Group& group) const {
  const Entry* last = nullptr;
  for (; position < entries_.size(); ++position) {
    const Entry& entry = entries_[position];
    const std::string_view value = values_->At(entry.value);
    const size_t attribute = static_cast<uint8_t>(value[0]);
    if (last == nullptr) {
      group.node = nodes_->At(entry.node);
      group.attribute = attribute;
      group.last_line = group.count = 0;
      group.values.texts.clear();
      group.values.number.reset();
    } else if (entry.node != last->node || attribute != group.attribute) {
      break;
    } else if (entry.value == last->value) {
      continue;
    }
    last = &entry;
    if (value[1] == kNothing) continue;
    group.last_line = std::max<size_t>(group.last_line, entry.line);
    ++group.count;
    if (value[1] == kNumber && group.count == 1) group.values.number = FromBytes<double>(&value[2]);
    if (value[1] == kText && group.count <= kMaxValues)
      group.values.texts.emplace_back(value.substr(2));
  }
  return last != nullptr;
}

}  // namespace linkrec

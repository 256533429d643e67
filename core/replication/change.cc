#include "core/replication/change.h"

#include <algorithm>

#include "core/base/bytes.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

constexpr uint64_t kLayout = 1;

// Each kind names its fields once, for writing and reading alike.
template <typename Coder, typename T>
void Code(Coder& coder, T& value) {
  using Kind = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Kind, Change>) coder(value.id, value.what);
  if constexpr (std::is_same_v<Kind, Elsewhere>) coder(value.object);
  if constexpr (std::is_same_v<Kind, NewModel>) coder(value.graph, value.info, value.body);
  if constexpr (std::is_same_v<Kind, ModelChoice>) coder(value.graph, value.version);
  if constexpr (std::is_same_v<Kind, Command>) coder(value.graph, value.action);
  if constexpr (std::is_same_v<Kind, CreateGraph>) coder(value.undirected);
  if constexpr (std::is_same_v<Kind, EditLinks>)
    coder(value.batch.names, value.batch.edits, value.undirected);
  if constexpr (std::is_same_v<Kind, LinkEdit>) coder(value.source, value.target, value.time);
  if constexpr (std::is_same_v<Kind, EditRules>) coder(value.edits);
  if constexpr (std::is_same_v<Kind, RuleEdit>)
    coder(value.kind, value.node, value.other, value.until, value.undo);
  if constexpr (std::is_same_v<Kind, DeleteNodes>) coder(value.names);
}

struct Encoder {
  void operator()(const auto&... fields) { (Put(fields), ...); }

  template <typename T>
  void Put(const T& value) {
    if constexpr (std::is_class_v<T>) {
      Code(*this, value);
    } else {
      PutVarint(bytes, static_cast<uint64_t>(value));
    }
  }
  void Put(Time time) { PutVarint(bytes, time ^ kNoTime); }
  void Put(const std::string& text) { PutString(bytes, text); }
  void Put(const std::optional<bool>& flag) { PutVarint(bytes, flag ? 1 + *flag : 0); }
  void Put(const NameTable& names) {
    PutVarint(bytes, names.size());
    for (NodeId node = 0; node < names.size(); ++node) PutString(bytes, names.Name(node));
  }
  template <typename T>
  void Put(const std::vector<T>& list) {
    PutVarint(bytes, list.size());
    for (const T& item : list) Put(item);
  }
  template <typename... Kinds>
  void Put(const std::variant<Kinds...>& choice) {
    PutVarint(bytes, choice.index());
    std::visit(*this, choice);
  }

  std::string bytes;
};

struct Decoder {
  void operator()(auto&... fields) { (Take(fields), ...); }

  template <typename T>
  void Take(T& value) {
    if constexpr (std::is_class_v<T>) {
      Code(*this, value);
    } else {
      value = static_cast<T>(reader.Varint());
    }
  }
  void Take(Time& time) { time = reader.Varint() ^ kNoTime; }
  void Take(std::string& text) { text = reader.String(); }
  void Take(std::optional<bool>& flag) {
    if (const uint64_t code = reader.Varint(); code > 0) flag = code == 2;
  }
  void Take(NameTable& names) {
    for (uint64_t count = reader.Varint(); names.size() < count && sound;) {
      const std::string_view name = reader.String();
      const size_t next = names.size();
      sound = IdFault(name) == nullptr && names.Intern(name) == next;
    }
  }
  template <typename T>
  void Take(std::vector<T>& list) {
    const uint64_t count = reader.Varint();
    list.reserve(std::min(count, reader.remaining()));
    while (list.size() < count && reader.ok()) Take(list.emplace_back());
  }
  template <typename... Kinds>
  void Take(std::variant<Kinds...>& choice) {
    const uint64_t index = reader.Varint();
    sound &= index < sizeof...(Kinds);
    uint64_t at = 0;
    ((at++ == index ? Take(choice.template emplace<Kinds>()) : void()), ...);
  }

  ByteReader reader;
  bool sound = true;
};

// What the engine takes for granted.
bool IsValid(const Command& command) {
  if (const auto* links = std::get_if<EditLinks>(&command.action)) {
    return std::ranges::all_of(links->batch.edits, [&](const LinkEdit& edit) {
      return std::max(edit.source, edit.target) < links->batch.names.size() &&
             (edit.source != edit.target || edit.removes());
    });
  }
  const auto* rules = std::get_if<EditRules>(&command.action);
  return rules == nullptr || std::ranges::all_of(rules->edits, [](const RuleEdit& edit) {
           return edit.kind >= RuleKind::kDismissed && edit.kind <= RuleKind::kHidden &&
                  IdFault(edit.node) == nullptr &&
                  (edit.kind == RuleKind::kHidden || IdFault(edit.other) == nullptr);
         });
}

}  // namespace

std::string Change::Encode() const {
  Encoder encoder;
  encoder(kLayout, *this);
  return std::move(encoder.bytes);
}

std::optional<Change> Change::Decode(std::string_view bytes) {
  Decoder decoder{ByteReader(bytes)};
  if (decoder.reader.Varint() != kLayout) return std::nullopt;
  Change change;
  decoder(change);
  const auto* command = std::get_if<Command>(&change.what);
  if (!decoder.sound || !decoder.reader.complete() || (command != nullptr && !IsValid(*command)))
    return std::nullopt;
  return change;
}

std::optional<std::string> Change::ObjectNamedBy(std::string_view bytes) {
  static_assert(std::is_same_v<std::variant_alternative_t<0, What>, Elsewhere>);
  ByteReader reader(bytes);
  if (reader.Varint() != kLayout) return std::nullopt;
  reader.String();
  if (reader.Varint() != 0) return std::nullopt;
  const std::string_view object = reader.String();
  return reader.complete() ? std::optional(std::string(object)) : std::nullopt;
}

}  // namespace linkrec

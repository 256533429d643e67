#include "core/storage/attribute_records.h"

#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "core/base/sort_distinct.h"

namespace linkrec::records {
namespace {

void PutTexts(std::string& value, uint64_t head, const TextSets& sets, NodeId node) {
  const size_t count = sets.Count(node);
  if (count == 0) return;
  PutVarint(value, head);
  PutVarint(value, count);
  if (count == 1) return sets.ForEach(node, [&](TextId id) { PutString(value, sets.Text(id)); });
  for (const std::string& text : sets.TextsOf(node)) PutString(value, text);
}

bool ReadTexts(ByteReader& reader, TextSets& sets, NodeId node) {
  std::vector<std::string> texts;
  for (uint64_t count = reader.Varint(); count > 0; --count) {
    const std::string& text = texts.emplace_back(reader.String());
    if (text.empty() || text.size() > kMaxIdBytes) return false;
  }
  return sets.Set(node, texts);
}

bool ReadEntry(ByteReader& reader, NodeId node, Attributes& attributes, TextSets& hide_reasons) {
  const uint64_t head = reader.Varint();
  if (head == 0) return ReadTexts(reader, hide_reasons, node);
  const size_t slot = (head - 1) / 2;
  if (attributes.At(slot) == nullptr) return false;
  Attribute& attribute = attributes.Edit(slot);
  if (head % 2 == 0) return ReadTexts(reader, attribute.blocked, node);
  if (attribute.kind == AttributeKind::kText) return ReadTexts(reader, attribute.texts, node);
  return attribute.numbers.Set(node, NumberColumn::Decode(reader.Varint()));
}

}  // namespace

std::string EncodeDefinitions(const Attributes& attributes) {
  std::string value;
  if (attributes.empty()) return value;
  PutVarint(value, attributes.size());
  for (size_t slot = 0; slot < attributes.slot_count(); ++slot) {
    const Attribute* attribute = attributes.At(slot);
    if (attribute == nullptr) continue;
    PutVarint(value, slot);
    PutString(value, attribute->name);
    PutVarint(value, static_cast<uint64_t>(attribute->kind));
    PutVarint(value, (attribute->filter_only ? 1 : 0) + (attribute->is_public ? 2 : 0));
  }
  return value + EncodeConditions(attributes.policy());
}

bool DecodeDefinitions(std::string_view value, Attributes& attributes) {
  ByteReader reader(value);
  for (uint64_t count = reader.Varint(); count > 0; --count) {
    const uint64_t slot = reader.Varint();
    const std::string_view name = reader.String();
    const uint64_t kind = reader.Varint();
    const uint64_t marks = reader.Varint();
    if (!reader.ok() || slot < attributes.slot_count() || slot >= kMaxAttributes ||
        kind > static_cast<uint64_t>(AttributeKind::kTime))
      return false;
    Attribute& attribute = attributes.DefineAt(slot, name, static_cast<AttributeKind>(kind));
    attribute.filter_only = (marks & 1) != 0;
    attribute.is_public = (marks & 2) != 0;
  }
  std::optional<std::vector<Condition>> policy = DecodeConditions(reader.Take(reader.remaining()));
  if (!policy || !attributes.Check("policy", *policy).ok()) return false;
  attributes.SetPolicy(*std::move(policy));
  return true;
}

std::string EncodeValues(const Graph& graph, NodeId node) {
  std::string value;
  PutTexts(value, 0, graph.hide_reasons(), node);
  for (size_t slot = 0; slot < graph.attributes().slot_count(); ++slot) {
    const Attribute* attribute = graph.attributes().At(slot);
    if (attribute == nullptr) continue;
    PutTexts(value, 1 + 2 * slot, attribute->texts, node);
    if (const std::optional<double> number = attribute->numbers.Of(node)) {
      PutVarint(value, 1 + 2 * slot);
      PutVarint(value, NumberColumn::Encode(number));
    }
    PutTexts(value, 2 + 2 * slot, attribute->blocked, node);
  }
  return value;
}

bool DecodeValues(NodeId node, std::string_view value, Attributes& attributes,
                  TextSets& hide_reasons) {
  for (ByteReader reader(value); !reader.complete();) {
    if (!ReadEntry(reader, node, attributes, hide_reasons) || !reader.ok()) return false;
  }
  return true;
}

std::vector<NodeId> NodesWithEditedValues(const Graph& before, const Graph& after) {
  std::vector<NodeId> nodes;
  const auto add = [&](NodeId node) {
    // Each attribute may name the same nodes again.
    if (nodes.size() > 2 * after.node_count()) SortDistinct(nodes);
    nodes.push_back(node);
  };
  after.hide_reasons().ForEachEditedNode(before.hide_reasons(), add);
  after.attributes().ForEachEditedNode(before.attributes(), add);
  SortDistinct(nodes);
  return nodes;
}

}  // namespace linkrec::records

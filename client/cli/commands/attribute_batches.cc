#include "client/cli/commands/attribute_batches.h"

#include "core/base/limits.h"

namespace linkrec {
namespace {

// This leaves room for the graph's name and a request id.
constexpr size_t kMaxBytes = kMaxRequestBytes - 4096;
// A node's tag and length take no more than this.
constexpr size_t kFramingBytes = 5;
static_assert(kMaxAttributes * (kMaxValues + 1) <= kMaxAttributeItems &&
                  kMaxAttributes * 2 * kMaxValuesBytes <= kMaxBytes,
              "any node must fit in one message");

}  // namespace

v1::AttributeKind AttributeKindOf(ValueKind kind) {
  if (kind == ValueKind::kText) return v1::ATTRIBUTE_KIND_TEXT;
  return kind == ValueKind::kTime ? v1::ATTRIBUTE_KIND_TIME : v1::ATTRIBUTE_KIND_NUMBER;
}

AttributeBatches::AttributeBatches(const AttributeFile& file, EmptyCells empty_cells)
    : file_(file), empty_cells_(empty_cells) {
  ReadGroup();
  ReadNode();
}

void AttributeBatches::Fill(Nodes& nodes) {
  size_t items = 0;
  size_t bytes = 0;
  while (!done() && nodes.size() < static_cast<int>(kMaxBatchSize)) {
    items += node_items_;
    bytes += node_.ByteSizeLong() + kFramingBytes;
    if (items > kMaxAttributeItems || bytes > kMaxBytes) return;
    nodes.Add()->Swap(&node_);
    ReadNode();
  }
}

void AttributeBatches::ReadGroup() {
  do {
    has_group_ = file_.values.Next(position_, group_);
  } while (has_group_ && group_.values.empty() && empty_cells_ == EmptyCells::kLeftOut);
}

void AttributeBatches::ReadNode() {
  node_.mutable_node()->assign(group_.node);
  for (node_items_ = 0; has_group_ && group_.node == node_.node(); ReadGroup()) {
    const FileAttribute& known = file_.attributes[group_.attribute];
    v1::Attribute& attribute = *node_.add_attributes();
    attribute.set_name(known.name);
    v1::Values& values = *attribute.mutable_values();
    for (const std::string& text : group_.values.texts) values.add_texts(text);
    if (const auto number = group_.values.number)
      known.kind == ValueKind::kTime ? values.add_times(*number) : values.add_numbers(*number);
    node_items_ += 1 + group_.count;
  }
}

}  // namespace linkrec

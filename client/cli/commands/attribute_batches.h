#pragma once

#include "client/files/attribute_reader.h"
#include "linkrec/v1/attribute_service.pb.h"

namespace linkrec {

v1::AttributeKind AttributeKindOf(ValueKind kind);

// Cuts a file's values into as few messages as the limits allow. A node is never split between two.
class AttributeBatches {
 public:
  using Nodes = google::protobuf::RepeatedPtrField<v1::NodeAttributes>;

  // Says whether the empty cells of the file are sent, as attributes without values.
  enum class EmptyCells { kSent, kLeftOut };

  // The file must outlive this.
  AttributeBatches(const AttributeFile& file, EmptyCells empty_cells);

  bool done() const { return node_.attributes().empty(); }

  // Moves the next nodes to `nodes`, which must be empty.
  void Fill(Nodes& nodes);

 private:
  void ReadGroup();
  void ReadNode();

  const AttributeFile& file_;
  const EmptyCells empty_cells_;
  size_t position_ = 0;
  // The first node that has not been handed out, and the group that follows it.
  v1::NodeAttributes node_;
  size_t node_items_ = 0;
  HeldAttributes::Group group_;
  bool has_group_ = false;
};

}  // namespace linkrec

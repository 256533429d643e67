#pragma once

#include "absl/status/status.h"
#include "core/graph/batch.h"
#include "linkrec/v1/types.pb.h"

namespace linkrec {

// Holds the links of an import until it commits. Meanwhile, other imports take into account the
// memory that its commit will need.
class ImportBuffer {
 public:
  ImportBuffer() = default;
  ImportBuffer(const ImportBuffer&) = delete;
  ImportBuffer& operator=(const ImportBuffer&) = delete;
  ~ImportBuffer();

  // Fails if a link is invalid, or the import is past its limit or would not fit into memory.
  absl::Status Add(const google::protobuf::RepeatedPtrField<v1::Link>& links);

  uint64_t self_links() const { return self_links_; }
  Batch Take() { return std::move(batch_); }

 private:
  Batch batch_;
  uint64_t self_links_ = 0;
  uint64_t name_bytes_ = 0;
  uint64_t claimed_bytes_ = 0;
};

}  // namespace linkrec

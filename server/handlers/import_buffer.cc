#include "server/handlers/import_buffer.h"

#include <atomic>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

// Beyond the batch, a commit needs memory for a sorted copy, the graph, and RocksDB's copies.
constexpr uint64_t kBytesPerLink = 48;
constexpr uint64_t kBytesPerNode = 250;
constexpr uint64_t kCopiesOfName = 4;

std::atomic<uint64_t> all_claimed_bytes = 0;

}  // namespace

ImportBuffer::~ImportBuffer() { all_claimed_bytes -= claimed_bytes_; }

absl::Status ImportBuffer::Add(const google::protobuf::RepeatedPtrField<v1::Link>& links) {
  LINKREC_RETURN_IF_ERROR(CheckCount("links", links.size(), kMaxBatchSize));
  const size_t first = batch_.edits.size();
  if (first + links.size() > kMaxImportRows) {
    return Error(Reason::kLimitExceeded, "links: one import takes at most {}; split the data",
                 kMaxImportRows);
  }
  std::vector<std::string_view> names;
  names.reserve(2 * links.size());
  for (const v1::Link& link : links) {
    LINKREC_RETURN_IF_ERROR(InElement("links", batch_.edits.size() + self_links_, CheckLink(link)));
    if (link.source() == link.target()) {
      ++self_links_;
      continue;
    }
    names.emplace_back(link.source());
    names.emplace_back(link.target());
    batch_.edits.push_back({.time = link.has_time() ? link.time() : kNoTime});
  }
  NodeId node = batch_.names.size();
  std::vector<NodeId> nodes(names.size());
  batch_.names.InternAll(names, nodes.data());
  for (size_t i = 0; i < nodes.size() / 2; ++i) {
    batch_.edits[first + i].source = nodes[2 * i];
    batch_.edits[first + i].target = nodes[2 * i + 1];
  }
  for (; node < batch_.names.size(); ++node) name_bytes_ += batch_.names.Name(node).size();

  const uint64_t bytes = kBytesPerLink * batch_.edits.size() + kBytesPerNode * batch_.names.size() +
                         kCopiesOfName * name_bytes_;
  return CheckMemory("the import so far, with any others under way,",
                     all_claimed_bytes += bytes - std::exchange(claimed_bytes_, bytes));
}

}  // namespace linkrec

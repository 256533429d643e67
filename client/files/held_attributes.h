#pragma once

#include <deque>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/files/attribute_cells.h"

namespace linkrec {

// The values of a whole file, gathered by node. A value takes 12 bytes, and each different id or
// text is kept once. Attributes are known by their indexes, which are below 256.
class HeldAttributes {
 public:
  // The limits keep the memory below 1 GB.
  struct Limits {
    size_t values = 32'000'000;
    // This bounds the different ids and values, each of which counts 20 bytes more than it has.
    size_t mebibytes = 512;
  };

  // All that the file gives for one attribute of one node, without repeats.
  struct Group {
    std::string_view node;
    size_t attribute = 0;
    size_t last_line = 0;
    // This counts all values, but `values` has only the first number, and the first 1,000 texts.
    size_t count = 0;
    CellValues values;
  };

  explicit HeldAttributes(Limits limits);
  HeldAttributes(HeldAttributes&&) noexcept;
  ~HeldAttributes();

  // Fails, with the end of a sentence about the line, if that is beyond a limit.
  absl::Status Add(std::string_view node, size_t attribute, const CellValues& values, size_t line);

  // Must be called after the last Add, and before ForEach or Next.
  void Gather();

  // Visits the nodes in the order of their first rows, and each one's attributes in a row.
  absl::Status ForEach(absl::FunctionRef<absl::Status(const Group&)> visit) const;

  // Reads the same groups one at a time, and returns false at the end. `position` starts at 0.
  bool Next(size_t& position, Group& group) const;

  size_t nodes() const;

 private:
  class Texts;

  // `node` and `value` are places in `nodes_` and `values_`. A value's first byte is its attribute,
  // and its second says whether a text or a number follows, or nothing.
  struct Entry {
    uint32_t node, value, line;
  };

  Limits limits_;
  std::unique_ptr<Texts> nodes_;
  std::unique_ptr<Texts> values_;
  std::deque<Entry> entries_;
};

}  // namespace linkrec

#include "core/storage/paged_records.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <vector>

#include "core/base/bytes.h"
#include "core/storage/attribute_records.h"
#include "core/storage/feedback_records.h"
#include "core/storage/records.h"
#include "core/storage/sync_records.h"

namespace linkrec::records {
namespace {

using PageNumberVisitor = absl::FunctionRef<void(size_t)>;

// One part of a graph's state.
struct PagedPart {
  char tag;
  // Visits, in ascending order, at least the pages that have changed.
  void (*for_each_edited)(const CatalogEntry& before, const CatalogEntry& after,
                          PageNumberVisitor visit);
  // Takes any page, and returns an empty string for one without contents.
  std::string (*encode)(const CatalogEntry& graph, size_t page);
  bool (*load)(size_t page, std::string_view value, PagedParts& parts);
};

constexpr PagedPart kHashKey = {
    'k',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.erased_ids != after.erased_ids) visit(0);
    },
    [](const CatalogEntry& graph, size_t /*page*/) { return graph.erased_ids->key(); },
    [](size_t page, std::string_view value, PagedParts& parts) {
      parts.erased_ids.set_key(std::string(value));
      return page == 0;
    }};

// A bucket is stored as several pages, by the top bits of its entries, so a deletion writes little.
constexpr int kBucketPageBits = 4;
constexpr size_t kPagesPerBucket = 1 << kBucketPageBits;

size_t PageInBucket(uint64_t entry) { return entry >> (64 - kBucketPageBits); }

constexpr PagedPart kErasedIds = {
    't',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.erased_ids == after.erased_ids) return;
      after.erased_ids->ForEachEditedBucket(*before.erased_ids, [&](size_t bucket) {
        std::vector<uint64_t> changed;
        std::ranges::set_symmetric_difference(before.erased_ids->Bucket(bucket),
                                              after.erased_ids->Bucket(bucket),
                                              std::back_inserter(changed));
        changed.erase(std::ranges::unique(changed, {}, PageInBucket).begin(), changed.end());
        for (const uint64_t entry : changed) visit(bucket * kPagesPerBucket + PageInBucket(entry));
      });
    },
    [](const CatalogEntry& graph, size_t page) {
      const std::span<const uint64_t> bucket = graph.erased_ids->Bucket(page / kPagesPerBucket);
      std::string value;
      for (const uint64_t entry :
           std::ranges::equal_range(bucket, page % kPagesPerBucket, {}, PageInBucket))
        PutBigEndian(value, entry);
      return value;
    },
    [](size_t page, std::string_view value, PagedParts& parts) {
      const size_t bucket = page / kPagesPerBucket;
      const std::span<const uint64_t> earlier = parts.erased_ids.Bucket(bucket);
      std::vector<uint64_t> entries(earlier.size() + value.size() / sizeof(uint64_t));
      ByteReader reader(value);
      std::generate(std::ranges::copy(earlier, entries.begin()).out, entries.end(),
                    [&] { return reader.BigEndian<uint64_t>(); });
      if (!reader.complete() || bucket >= ErasedIds::kBuckets || !std::ranges::is_sorted(entries))
        return false;
      parts.erased_ids.SetBucket(bucket, std::move(entries));
      return true;
    }};

constexpr PagedPart kArrivals = {
    'v',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.graph != after.graph && after.graph->names().reuse_count() > 0)
        after.graph->names().ForEachEditedPage(before.graph->names(), visit);
    },
    [](const CatalogEntry& graph, size_t page) {
      const NameTable& names = graph.graph->names();
      const size_t end = std::min((page + 1) * NameTable::kPageSize, names.size());
      std::string value;
      for (size_t node = page * NameTable::kPageSize; node < end; ++node)
        PutVarint(value, names.Arrival(node) - node);
      // Only the varint of 0 ends in a zero byte.
      value.erase(value.find_last_not_of('\0') + 1);
      return value;
    },
    [](size_t page, std::string_view value, PagedParts& parts) {
      ByteReader reader(value);
      const size_t end = std::min((page + 1) * NameTable::kPageSize, parts.names.size());
      for (size_t node = page * NameTable::kPageSize; node < end && reader.remaining() > 0; ++node)
        parts.names.RestoreArrival(node, node + reader.Varint());
      return reader.complete();
    }};

constexpr PagedPart kAttributes = {
    'u',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.graph != after.graph &&
          !after.graph->attributes().IsDefinedAs(before.graph->attributes()))
        visit(0);
    },
    [](const CatalogEntry& graph, size_t /*page*/) {
      return EncodeDefinitions(graph.graph->attributes());
    },
    [](size_t page, std::string_view value, PagedParts& parts) {
      return page == 0 && DecodeDefinitions(value, parts.attributes);
    }};

// Loading settles the indexes after this many nodes, so that the edits take little memory.
constexpr size_t kNodesPerSettling = 1 << 16;

// A page is one node, because writes come for nodes all over the graph.
constexpr PagedPart kValues = {
    'w',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.graph == after.graph) return;
      for (const NodeId node : NodesWithEditedValues(*before.graph, *after.graph)) visit(node);
    },
    [](const CatalogEntry& graph, size_t page) { return EncodeValues(*graph.graph, page); },
    [](size_t page, std::string_view value, PagedParts& parts) {
      if (++parts.nodes_with_values % kNodesPerSettling == 0) parts.attributes.Settle();
      return page < parts.names.size() &&
             DecodeValues(page, value, parts.attributes, parts.hide_reasons);
    }};

constexpr PagedPart kJournalHead = {
    'h',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.journal != after.journal) visit(0);
    },
    [](const CatalogEntry& graph, size_t /*page*/) { return EncodeJournalHead(*graph.journal); },
    [](size_t page, std::string_view value, PagedParts& parts) {
      return page == 0 && DecodeJournalHead(value, parts.journal);
    }};

constexpr PagedPart kJournal = {
    'j',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.journal == after.journal) return;
      size_t next_page = 0;
      after.journal->ForEachEditedSlot(*before.journal, [&](size_t slot) {
        const size_t page = slot / kNotesPerPage;
        if (std::exchange(next_page, page + 1) <= page) visit(page);
      });
    },
    [](const CatalogEntry& graph, size_t page) { return EncodeJournalPage(*graph.journal, page); },
    [](size_t page, std::string_view value, PagedParts& parts) {
      return DecodeJournalPage(page, value, parts.journal);
    }};

constexpr PagedPart kSources = {
    's',
    [](const CatalogEntry& before, const CatalogEntry& after, PageNumberVisitor visit) {
      if (before.sources != after.sources) visit(0);
    },
    [](const CatalogEntry& graph, size_t /*page*/) { return EncodeSources(*graph.sources); },
    [](size_t page, std::string_view value, PagedParts& parts) {
      return page == 0 && DecodeSources(value, parts.sources);
    }};

constexpr std::array kPagedParts = {kJournalHead, kJournal,    kHashKey,  kSources,
                                    kErasedIds,   kAttributes, kArrivals, kValues};

std::string EncodeReceipt(const Receipt& receipt) {
  std::string value;
  if (receipt.result.revision == 0) return value;
  PutBigEndian(value, receipt.key.first);
  PutBigEndian(value, receipt.key.second);
  PutVarint(value, receipt.time);
  const auto& [added, removed, unchanged, skipped] = receipt.result.counts;
  for (const uint64_t number : {receipt.result.revision, added, removed, unchanged, skipped})
    PutVarint(value, number);
  return value;
}

void VisitIfChanged(std::string prefix, uint32_t page, const std::string& before,
                    const std::string& after, PageVisitor visit) {
  if (before == after) return;
  PutBigEndian(prefix, page);
  visit(prefix, before, after);
}

void ForEachChangedPage(const CatalogEntry& before, const CatalogEntry& after, PageVisitor visit) {
  for (const PagedPart& part : kPagedParts) {
    part.for_each_edited(before, after, [&](size_t page) {
      VisitIfChanged(GraphPrefix(after.key) + part.tag, page, part.encode(before, page),
                     part.encode(after, page), visit);
    });
  }
  if (before.feedback != after.feedback)
    ForEachChangedRecord(GraphPrefix(after.key), *before.feedback, *after.feedback, visit);
}

}  // namespace

void ForEachPage(const CatalogEntry& graph, PageVisitor visit) {
  ForEachChangedPage(CatalogEntry{.graph = std::make_shared<const Graph>()}, graph, visit);
}

void ForEachChangedPage(const Catalog& before, const Catalog& after, PageVisitor visit) {
  for (const auto& [name, entry] : after.graphs) {
    if (const CatalogEntry* old = SameGraph(before, name, entry.key)) {
      ForEachChangedPage(*old, entry, visit);
    } else {
      ForEachPage(entry, visit);
    }
  }
  after.receipts.ForEachEditedSlot(before.receipts, [&](size_t slot) {
    VisitIfChanged({kReceiptPrefix}, slot, EncodeReceipt(before.receipts.At(slot)),
                   EncodeReceipt(after.receipts.At(slot)), visit);
  });
}

bool LoadPage(char tag, uint32_t page, std::string_view value, PagedParts& parts) {
  const auto* part = std::ranges::find(kPagedParts, tag, &PagedPart::tag);
  return part != kPagedParts.end() && part->load(page, value, parts);
}

bool LoadReceipt(std::string_view key, std::string_view value, Receipts& receipts) {
  ByteReader key_reader(key.substr(1));
  const auto slot = key_reader.BigEndian<uint32_t>();
  ByteReader reader(value);
  const Receipt receipt{
      {reader.BigEndian<uint64_t>(), reader.BigEndian<uint64_t>()},
      static_cast<Time>(reader.Varint()),
      {reader.Varint(), {reader.Varint(), reader.Varint(), reader.Varint(), reader.Varint()}}};
  if (!key_reader.complete() || !reader.complete() ||
      slot != Receipts::SlotOf(receipt.result.revision))
    return false;
  receipts.Set(slot, receipt);
  return true;
}

}  // namespace linkrec::records

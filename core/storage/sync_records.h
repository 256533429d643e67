// The values of the records that keep a graph in step with the application's data. Numbers are
// varints unless it says otherwise. Each encoder returns an empty string if there is nothing to
// keep, and each decoder returns false if the value is malformed.

#pragma once

#include <string>
#include <string_view>

#include "core/graph/catalog.h"

namespace linkrec::records {

// The head has the count of notes, and the revision and the time of what is forgotten.
std::string EncodeJournalHead(const Journal& journal);
bool DecodeJournalHead(std::string_view value, Journal& journal);

inline constexpr size_t kNotesPerPage = 8;

// A page has the used slots from page * kNotesPerPage. Each is its revision and its kind, and
// unless it is erased its time and then its two hashes as 8 big-endian bytes each.
std::string EncodeJournalPage(const Journal& journal, size_t page);
bool DecodeJournalPage(size_t page, std::string_view value, Journal& journal);

// Each source is its name, its position, its time and its interval.
std::string EncodeSources(const Sources& sources);
bool DecodeSources(std::string_view value, Sources& sources);

}  // namespace linkrec::records

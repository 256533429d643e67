// The SQL that turns rows into facts. PostgreSQL itself evaluates a mapping's value and condition,
// for the stream too, so that the stream and a snapshot cannot disagree about them.
//
// Each query returns one row for each key that has a fact. The last column is the value, which
// is a number, or for texts JSON.

#pragma once

#include <string>

#include "client/sync/schema.h"

namespace linkrec::sync {

// Reads the whole table. The first two columns are the key.
std::string QueryOfAll(const Table& table, const BoundMapping& mapping);

// These two take a JSON array of rows as their parameter, and their first column counts those from
// 1. For the first, a row has the texts of the key's columns and then of the others, and the table
// is not read. For the second, it has only the key, which is looked up in the table.
std::string QueryOfGivenRows(const Table& table, const BoundMapping& mapping);
std::string QueryOfKeys(const Table& table, const BoundMapping& mapping);

}  // namespace linkrec::sync

// Why an account is suggested. A table says it in words, and scripts get a column for each part.

#pragma once

#include "client/cli/output/output.h"
#include "linkrec/v1/link_service.pb.h"

namespace linkrec {

// Returns the reasons in one phrase, which is empty if there are none.
std::string ReasonsInWords(const v1::Suggestion& item);

std::vector<std::string> ReasonColumns(Format format);
void AddReasons(Format format, const v1::Suggestion& item, std::vector<Cell>& cells);

// The values that the user and the candidate share come last in a row. A table has them among its
// reasons instead.
std::vector<std::string> SharedColumns(Format format);
std::vector<Cell> SharedCells(Format format, const v1::Suggestion& item);

}  // namespace linkrec

// What all HTML reports share. Text is escaped here, unless its name says that it is HTML.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace linkrec {

// Returns one page that needs no other file and runs no script.
std::string HtmlPage(std::string_view graph, std::string_view heading, std::string_view body_html);

std::string Paragraphs(const std::vector<std::string>& sentences);

// Returns the sentences in a box, with the first in large type, or "" if there are none.
std::string Headline(const std::vector<std::string>& sentences);

// The first cell of a row is its name. A narrow screen shows only the first `essential` columns.
std::string HtmlTable(const std::vector<std::string>& columns,
                      const std::vector<std::vector<std::string>>& rows_html, size_t essential);

// Fails if the folder of `path` does not take files, so that this is noticed before long work.
absl::Status CheckPagePath(const std::string& path);
absl::Status WritePage(const std::string& path, std::string_view html);

}  // namespace linkrec

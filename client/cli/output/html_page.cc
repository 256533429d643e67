#include "client/cli/output/html_page.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "client/cli/output/svg_chart.h"
#include "fmt/core.h"

namespace linkrec {
namespace {

constexpr char kStyle[] = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 1040px; margin: 2em auto;
       padding: 0 1em }
h2 { margin: 1.6em 0 .3em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .8em; text-align: right; border-bottom: 1px solid #e1e5ea }
th:first-child { text-align: left; padding-left: 0 }
tbody th { font-weight: normal }
.verdict { font-size: 17px; background: #f4f6f9; padding: .3em 1.2em; border-radius: 6px }
.verdict p:first-child { font-size: 21px; font-weight: bold }
.best { font-weight: bold; background: #e8f1fb }
svg { width: 100%; max-width: 700px; font-size: 12px; display: block; margin: 1em 0 }
h1, h3, p { overflow-wrap: anywhere }
h1 { line-height: 1.2 }
h3 { margin: 1.4em 0 .3em }
small, .aside { color: #566170 }
.rows { overflow-x: auto }
.rows td { white-space: nowrap }
.rows tbody th { overflow-wrap: anywhere; min-width: 5.5em; width: 19em }
.bar { position: relative; width: 140px; height: 14px }
.bar * { position: absolute }
.bar b { left: 0; height: 14px; background: #8fc1e3 }
.bar i { top: 6px; height: 2px; background: #1c2430 }
svg.days { max-width: 860px; font-size: 11px; margin-top: .3em }
@media (max-width: 860px) { .wide { display: none } }
@media (max-width: 560px) {
  h1 { font-size: 24px }
  th, td { padding: .2em .4em }
  .rows { font-size: 14px }
  svg.days { font-size: 21px }
}
)";

absl::Status Unwritable(const std::string& path) {
  return absl::InvalidArgumentError(
      fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
}

}  // namespace

std::string HtmlPage(std::string_view graph, std::string_view heading, std::string_view body_html) {
  return fmt::format(
      "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta name=viewport content=\"width=device-width\">\n<title>linkrec: graph {}</title>\n"
      "<style>{}</style>\n<h1>{}</h1>\n{}</html>\n",
      EscapeMarkup(graph), kStyle, EscapeMarkup(heading), body_html);
}

std::string Paragraphs(const std::vector<std::string>& sentences) {
  std::string html;
  for (const std::string& sentence : sentences)
    html += fmt::format("<p>{}</p>\n", EscapeMarkup(sentence));
  return html;
}

std::string Headline(const std::vector<std::string>& sentences) {
  return sentences.empty() ? ""
                           : fmt::format("<div class=verdict>{}</div>\n", Paragraphs(sentences));
}

std::string HtmlTable(const std::vector<std::string>& columns,
                      const std::vector<std::vector<std::string>>& rows_html, size_t essential) {
  const auto cell = [&](const char* tag, size_t column, const std::string& content) {
    return fmt::format("<{}{}>{}", tag, column < essential ? "" : " class=wide", content);
  };
  std::string html = "<div class=rows><table><thead><tr>";
  for (size_t i = 0; i < columns.size(); ++i) html += cell("th", i, EscapeMarkup(columns[i]));
  html += "<tbody>";
  for (const std::vector<std::string>& row : rows_html) {
    html += "\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) html += cell(i == 0 ? "th" : "td", i, row[i]);
  }
  return html + "</table></div>\n";
}

absl::Status CheckPagePath(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  return access(folder.c_str(), W_OK) == 0 ? absl::OkStatus() : Unwritable(path);
}

absl::Status WritePage(const std::string& path, std::string_view html) {
  std::ofstream page(path);
  page << html << std::flush;
  return page ? absl::OkStatus() : Unwritable(path);
}

}  // namespace linkrec

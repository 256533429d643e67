#include "client/cli/output/output.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/text.h"
#include "fmt/format.h"
#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

constexpr size_t kAlignedRows = 2000;

void Print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

absl::Status FlushOutput() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::UnavailableError("cannot write the output: " +
                                std::generic_category().message(errno));
}

std::string TextOf(Format format, std::monostate /*missing*/) {
  if (format == Format::kTsv) return "";
  return format == Format::kJson ? "null" : "-";
}

std::string TextOf(Format format, const std::string& text) {
  if (format == Format::kTsv) return text;
  return format == Format::kJson ? JsonOf(text) : Printable(text);
}

std::string TextOf(Format format, const Structured& value) {
  return format == Format::kTable ? Printable(value.words) : value.json;
}

std::string TextOf(Format format, double number) {
  return fmt::format("{:.{}g}", number, format == Format::kTable ? 6 : 10);
}

std::string TextOf(Format /*format*/, std::integral auto value) { return fmt::to_string(value); }

std::string Show(Format format, const Cell& cell) {
  return std::visit([&](const auto& value) { return TextOf(format, value); }, cell);
}

std::string JsonObject(const std::vector<std::string>& keys, std::span<const Cell> cells) {
  std::string text = "{";
  for (size_t i = 0; i < keys.size(); ++i) {
    text += fmt::format("{}\"{}\": {}", i == 0 ? "" : ", ", keys[i], Show(Format::kJson, cells[i]));
  }
  return text + "}";
}

}  // namespace

std::string JsonOf(const std::string& text) { return nlohmann::json(text).dump(); }

std::string JsonOf(const Record& record) {
  std::vector<std::string> members;
  for (const auto& [key, cell] : record)
    members.push_back(JsonOf(key) + ": " + Show(Format::kJson, cell));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

Structured ListOf(const std::vector<std::string>& texts) {
  return {nlohmann::json(texts).dump(), fmt::format("{}", fmt::join(texts, ", "))};
}

Structured ArrayOf(const std::vector<Record>& records) {
  std::vector<std::string> objects;
  objects.reserve(records.size());
  for (const Record& record : records) objects.push_back(JsonOf(record));
  return {fmt::format("[{}]", fmt::join(objects, ", "))};
}

RowWriter::RowWriter(Format format, std::vector<std::string> columns, int decimals)
    : format_(format),
      columns_(std::move(columns)),
      decimals_(decimals),
      waiting_{columns_},
      widths_(columns_.size()),
      numeric_(columns_.size()) {}

void RowWriter::Add(std::span<const Cell> cells) {
  const bool first = row_count_++ == 0;
  if (format_ == Format::kTable) return AddToTable(cells);
  if (format_ == Format::kJson) {
    return Print((first ? "[\n  " : ",\n  ") + JsonObject(columns_, cells));
  }
  std::string line = first ? fmt::format("{}\n", fmt::join(columns_, "\t")) : "";
  for (const Cell& cell : cells) line.append(Show(format_, cell)) += '\t';
  line.back() = '\n';
  Print(line);
}

void RowWriter::AddToTable(std::span<const Cell> cells) {
  std::vector<std::string>& row = waiting_.emplace_back();
  for (const Cell& cell : cells) {
    if (cell.index() > Cell(true).index()) numeric_[row.size()] = true;
    const double* fraction = decimals_ > 0 ? std::get_if<double>(&cell) : nullptr;
    row.push_back(fraction != nullptr ? fmt::format("{:.{}f}", *fraction, decimals_)
                                      : Show(format_, cell));
  }
  if (waiting_.size() == kAlignedRows) PrintWaitingRows();
}

void RowWriter::PrintWaitingRows() {
  for (const auto& row : waiting_) {
    for (size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], DisplayWidth(row[i]));
  }
  for (const auto& row : waiting_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - DisplayWidth(row[i]), ' ');
      line += numeric_[i] ? padding + row[i] : row[i];
      if (i + 1 < row.size()) line += (numeric_[i] ? "" : padding) + "  ";
    }
    Print(line + '\n');
  }
  waiting_.clear();
}

absl::Status RowWriter::Flush() {
  if (format_ == Format::kTable && row_count_ > 0) PrintWaitingRows();
  return FlushOutput();
}

absl::Status RowWriter::Finish() {
  if (format_ == Format::kTable) {
    PrintWaitingRows();
  } else if (format_ == Format::kJson) {
    Print(row_count_ == 0 ? "[]\n" : "\n]\n");
  } else if (row_count_ == 0) {
    Print(fmt::format("{}\n", fmt::join(columns_, "\t")));
  }
  return FlushOutput();
}

absl::Status PrintRecord(Format format, const Record& record) {
  std::vector<std::string> keys;
  std::vector<Cell> cells;
  size_t width = 0;
  for (const auto& [key, cell] : record) {
    keys.push_back(key);
    cells.push_back(cell);
    width = std::max(width, key.size());
  }
  if (format == Format::kTsv) {
    RowWriter rows(format, keys);
    rows.Add(cells);
  } else if (format == Format::kJson) {
    Print(JsonOf(record) + '\n');
  } else {
    for (const auto& [key, cell] : record) {
      Print(fmt::format("{:<{}}  {}\n", key, width, Show(format, cell)));
    }
  }
  return FlushOutput();
}

absl::Status PrintRecords(Format format, const Record& columns, const std::vector<Record>& records,
                          int decimals) {
  std::vector<std::string> keys;
  for (const auto& [key, cell] : columns) keys.push_back(key);
  RowWriter rows(format, keys, decimals);
  for (const Record& record : records) {
    std::vector<Cell> cells;
    for (const auto& [key, cell] : record) cells.push_back(cell);
    rows.Add(cells);
  }
  return rows.Finish();
}

absl::Status PrintLines(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) Print(Printable(line) + '\n');
  return FlushOutput();
}

void Note(std::string_view text) {
  std::fflush(stdout);
  std::fputs(fmt::format("linkrec: {}\n", Printable(text)).c_str(), stderr);
}

}  // namespace linkrec

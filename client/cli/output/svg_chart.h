#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace linkrec {

// Escapes text for use inside HTML or SVG.
std::string EscapeMarkup(std::string_view text);

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;  // On a logarithmic axis, they must be positive.
  bool dots = false;
};

// A linear axis starts at 0.
struct ChartStyle {
  std::string x_label;
  std::string y_label;
  bool log_x = false;
  bool log_y = false;
  bool diagonal = false;  // If true, both axes get the same range, and y = x is drawn.
};

// Returns a line chart as an <svg> element. There must be at least one point.
std::string SvgChart(const ChartStyle& style, const std::vector<Series>& series);

struct DayValue {
  int64_t day = 0;  // Days since 1970.
  double value = 0;
  double low = 0;  // This and `high` are the ends of a rate's interval.
  double high = 0;
};

// These return <svg> elements with a place for each day from the first to the last. There must be
// at least one day, and they must ascend. Rates are dots with their intervals, and counts are bars.
std::string SvgRatesByDay(std::string_view label, const std::vector<DayValue>& days);
std::string SvgCountsByDay(std::string_view label, const std::vector<DayValue>& days);

}  // namespace linkrec

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace linkrec {

// Text that stays text inside HTML or SVG.
std::string EscapeMarkup(std::string_view text);

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;  // positive on a logarithmic axis
  bool dots = false;
};

// A linear axis starts at 0.
struct ChartStyle {
  std::string x_label;
  std::string y_label;
  bool log_x = false;
  bool log_y = false;
  bool diagonal = false;  // gives both axes one range, and draws y = x
};

// A line chart as an <svg> element. There is at least one point.
std::string SvgChart(const ChartStyle& style, const std::vector<Series>& series);

}  // namespace linkrec

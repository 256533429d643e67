#pragma once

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

}  // namespace linkrec

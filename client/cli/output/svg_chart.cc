#include "client/cli/output/svg_chart.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_replace.h"
#include "fmt/core.h"

namespace linkrec {
namespace {

// These are the plot's edges, in a picture of 700 by 360.
constexpr double kLeft = 64;
constexpr double kRight = 530;
constexpr double kTop = 12;
constexpr double kBottom = 312;

// This is Okabe and Ito's palette, whose colours colour-blind readers can tell apart.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

class Axis {
 public:
  Axis(const std::vector<double>& values, bool logarithmic, double from, double to)
      : logarithmic_(logarithmic), from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax(values);
    if (logarithmic) {
      const int first = std::floor(std::log10(least));
      const int last = std::max<int>(std::ceil(std::log10(most)), first + 1);
      for (int power = first; power <= last; ++power) ticks_.push_back(std::pow(10, power));
      return;
    }
    const double top = most > 0 ? most : 1;
    double step = std::pow(10, std::floor(std::log10(top / 2)));
    if (top / step > 10) step *= 2;
    for (int i = 0; i <= std::ceil(top / step); ++i) ticks_.push_back(i * step);
  }

  const std::vector<double>& ticks() const { return ticks_; }

  double Place(double value) const {
    const double share =
        logarithmic_ ? std::log(value / ticks_.front()) / std::log(ticks_.back() / ticks_.front())
                     : value / ticks_.back();
    return from_ + share * (to_ - from_);
  }

 private:
  bool logarithmic_;
  double from_;
  double to_;
  std::vector<double> ticks_;
};

std::string Line(double x1, double y1, double x2, double y2, std::string_view attributes) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>", x1, y1, x2, y2, attributes);
}

std::string Label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>", x, y, anchor,
                     EscapeMarkup(text));
}

std::string Grid(const ChartStyle& style, const Axis& x, const Axis& y) {
  constexpr char kFaint[] = "stroke='#e1e5ea'";
  std::string svg;
  for (const double tick : x.ticks()) {
    svg += Line(x.Place(tick), kTop, x.Place(tick), kBottom, kFaint) +
           Label(x.Place(tick), kBottom + 18, "middle", fmt::format("{:g}", tick));
  }
  for (const double tick : y.ticks()) {
    svg += Line(kLeft, y.Place(tick), kRight, y.Place(tick), kFaint) +
           Label(kLeft - 8, y.Place(tick) + 4, "end", fmt::format("{:g}", tick));
  }
  if (style.diagonal)
    svg += Line(kLeft, kBottom, kRight, kTop, "stroke='#777' stroke-dasharray='5'");
  return svg + Label((kLeft + kRight) / 2, kBottom + 40, "middle", style.x_label) +
         "<g transform='rotate(-90)'>" + Label(-(kTop + kBottom) / 2, 12, "middle", style.y_label) +
         "</g>";
}

}  // namespace

std::string EscapeMarkup(std::string_view text) {
  return absl::StrReplaceAll(
      absl::string_view(text.data(), text.size()),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string SvgChart(const ChartStyle& style, const std::vector<Series>& series) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& line : series) {
    for (const auto& [x, y] : line.points) {
      xs.push_back(x);
      (style.diagonal ? xs : ys).push_back(y);
    }
  }
  const Axis x_axis(xs, style.log_x, kLeft, kRight);
  const Axis y_axis(style.diagonal ? xs : ys, style.log_y, kBottom, kTop);

  std::string svg = fmt::format("<svg viewBox='0 0 700 360' role='img' aria-label='{} by {}'>{}",
                                EscapeMarkup(style.y_label), EscapeMarkup(style.x_label),
                                Grid(style, x_axis, y_axis));
  for (size_t i = 0; i < series.size(); ++i) {
    const char* colour = kColours[i % kColours.size()];
    const std::string stroke = fmt::format("stroke='{}' stroke-width='2' fill='none'", colour);
    std::string points;
    for (const auto& [x, y] : series[i].points) {
      points += fmt::format("{:.1f},{:.1f} ", x_axis.Place(x), y_axis.Place(y));
      if (!series[i].dots) continue;
      svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='4' fill='{}'/>", x_axis.Place(x),
                         y_axis.Place(y), colour);
    }
    const double legend = kTop + 10 + 20 * i;
    svg += fmt::format("\n<polyline points='{}' {}/>", points, stroke) +
           Line(kRight + 14, legend, kRight + 34, legend, stroke) +
           Label(kRight + 40, legend + 4, "start", series[i].name);
  }
  return svg + "</svg>\n";
}

}  // namespace linkrec

#include "client/cli/output/svg_chart.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "core/base/limits.h"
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

constexpr char kFaint[] = "stroke='#e1e5ea'";

class Axis {
 public:
  Axis(const std::vector<double>& values, bool logarithmic, double from, double to,
       int most_steps = 10)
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
    for (const double factor : {2.0, 2.5, 2.0}) {
      if (top / step > most_steps) step *= factor;
    }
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

// The frame of a chart by day. It has few labels and wide margins, so that a narrow screen can
// enlarge their type.
class DayFrame {
 public:
  DayFrame(const std::vector<DayValue>& days, double most, double height)
      : first_(days.front().day),
        count_(days.back().day - first_ + 1),
        bottom_(height - 30),
        y_({most}, false, bottom_, kTop, 5) {}

  double X(int64_t day) const { return kFrom + (day - first_ + 0.5) * (kTo - kFrom) / count_; }
  // A value beyond the axis is drawn at its end.
  double Y(double value) const { return std::max(y_.Place(value), kTop); }

  std::string Bar(int64_t day, double low, double high, const char* colour) const {
    const double width = std::min(0.7 * (kTo - kFrom) / count_, 40.0);
    return Line(X(day), Y(low), X(day), Y(high),
                fmt::format("stroke='{}' stroke-width='{:.2f}'", colour, width));
  }

  std::string Around(std::string_view label, std::string (*name_of)(double tick),
                     std::string_view marks) const {
    std::string grid;
    for (const double tick : y_.ticks()) {
      grid += Line(kFrom, Y(tick), kTo, Y(tick), kFaint) +
              Label(kFrom - 8, Y(tick) + 4, "end", name_of(tick));
    }
    for (int64_t i = 0; i < count_; i += (count_ + 4) / 5) {
      grid += Label(X(first_ + i), bottom_ + 24, "middle",
                    absl::FormatTime(count_ > 300 ? "%b %Y" : "%b %e",
                                     absl::FromUnixSeconds((first_ + i) * kSecondsADay),
                                     absl::UTCTimeZone()));
    }
    return fmt::format(
        "<svg class=days viewBox='0 -6 700 {:.0f}' role='img' aria-label='{}'>{}\n{}</svg>\n",
        bottom_ + 36, EscapeMarkup(label), grid, marks);
  }

 private:
  static constexpr double kFrom = 78;
  static constexpr double kTo = 690;

  int64_t first_;
  int64_t count_;
  double bottom_;
  Axis y_;
};

std::string ShortPercent(double share) { return fmt::format("{:g}%", 100 * share); }

std::string ShortCount(double count) {
  if (count >= 1e6) return fmt::format("{:g}M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:g}k", count / 1e3) : fmt::format("{:g}", count);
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

std::string SvgRatesByDay(std::string_view label, const std::vector<DayValue>& days) {
  // The axis has room for every rate and for the usual interval. The far wider interval of a quiet
  // day is cut off, so that it does not flatten the other days.
  std::vector<DayValue> sorted = days;
  std::ranges::sort(sorted, {}, &DayValue::high);
  const double room = std::max(1.5 * std::ranges::max(days, {}, &DayValue::value).value,
                               sorted[sorted.size() / 2].high);
  const DayFrame frame(days, std::min(room, sorted.back().high), 250);
  std::string intervals;
  std::string line;
  std::string dots;
  for (size_t i = 0; i < days.size(); ++i) {
    const DayValue& day = days[i];
    const double x = frame.X(day.day);
    const double y = frame.Y(day.value);
    intervals += frame.Bar(day.day, day.low, day.high, "#cfe4f3");
    line +=
        fmt::format("{}{:.1f} {:.1f}", i > 0 && days[i - 1].day + 1 == day.day ? 'L' : 'M', x, y);
    dots +=
        fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}'/>", x, y, days.size() > 90 ? 1.5 : 3);
  }
  return frame.Around(
      label, ShortPercent,
      fmt::format(
          "{0}<path d='{1}' stroke='{3}' stroke-width='1.5' fill='none'/><g fill='{3}'>{2}</g>",
          intervals, line, dots, kColours[0]));
}

std::string SvgCountsByDay(std::string_view label, const std::vector<DayValue>& days) {
  // An axis that reaches at least 5 has no fractions on it.
  const DayFrame frame(days, std::max(std::ranges::max(days, {}, &DayValue::value).value, 5.0),
                       170);
  std::string bars;
  for (const DayValue& day : days) bars += frame.Bar(day.day, 0, day.value, "#8fa0b3");
  return frame.Around(label, ShortCount, bars);
}

}  // namespace linkrec

#include "core/report/plots.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/arrays/median.hpp"
#include "core/report/markup.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr double plot_left = 230;
constexpr double plot_span = 420;

std::string drawing_of(double height, const std::string& parts, const std::string& legend) {
  return fmt::format(
      R"(<figure><svg role="img" viewBox="0 0 860 {0}" width="860" height="{0}">{1}</svg><br>{2}</figure>)", height,
      parts, legend);
}

std::string text_at(double x, double y, std::string_view anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y + 4, anchor, escaped(text));
}

std::string box_at(double x, double y, double width, double height, std::string_view colour) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y, width, height,
                     colour);
}

}  // namespace

std::string bar_plot(const std::vector<Bar>& bars) {
  double most = 1e-300;
  for (const Bar& bar : bars) most = std::max({most, bar.value, bar.high});
  std::string parts;
  double y = 10;
  for (const Bar& bar : bars) {
    parts += text_at(plot_left - 6, y, "end", bar.name) +
             box_at(plot_left, y - 7, plot_span * bar.value / most, 14, "#56b4e9") +
             box_at(plot_left + plot_span * bar.low / most, y - 1, plot_span * (bar.high - bar.low) / most, 2, "#000") +
             text_at(plot_left + 6 + plot_span * std::max(bar.value, bar.high) / most, y, "start", bar.figure);
    y += 20;
  }
  const bool has_intervals = std::ranges::any_of(bars, [](const Bar& bar) { return bar.high > bar.low; });
  return drawing_of(y - 10, parts, has_intervals ? swatch("#56b4e9", "median") + swatch("#000", "95% interval") : "");
}

std::string lifetimes_plot(const Recording& recording) {
  constexpr double most_lanes = 24;
  constexpr double least_gap = 14;
  const StepNumber end = std::max(recording.step_count(), 2);
  const auto x_of = [&](StepNumber step) { return plot_left + plot_span * (std::max(step, 1) - 1) / (end - 1); };
  std::string parts;
  double y = 18;
  for (const RecordedObject& object : recording.objects) {
    if ((!is_memory(object.kind) && object.kind != ObjectKind::view) || object.made == 0 || y > 26 * most_lanes)
      continue;
    const bool is_kept = object.destroyed == 0;
    const double right = x_of(is_kept ? end : object.destroyed);
    parts += text_at(plot_left - 10, y, "end", object.called()) +
             box_at(x_of(object.made), y - 2, right - x_of(object.made) + 2, 5, is_kept ? "#ff6e3a" : "#0072b2");
    if (is_kept) parts += text_at(right + 8, y, "start", "never freed");
    double free_from = 0;
    for (const CountChanged& change : object.counts) {
      if (x_of(change.step) < free_from) continue;
      parts += text_at(x_of(change.step), y - 10, "middle", std::to_string(object.count_after(change.step)));
      free_from = x_of(change.step) + least_gap;
    }
    y += 26;
  }
  if (parts.empty()) return {};
  parts += box_at(plot_left, y - 10, plot_span, 1, "#999") + text_at(plot_left, y, "middle", "step 1") +
           text_at(plot_left + plot_span, y, "middle", fmt::format("step {}", end));
  return drawing_of(y + 10, parts,
                    swatch("#0072b2", "alive, with its references above") + swatch("#ff6e3a", "never freed"));
}

std::string samples_plot(const std::vector<double>& samples_ms) {
  const double most = std::max(std::ranges::max(samples_ms), 1e-9);
  const auto y_of = [&](double time) { return 100 - 90 * time / most; };
  const MedianInterval time = median_interval(samples_ms);
  constexpr double left = 70;
  std::string parts = box_at(left, y_of(time.high), plot_span, y_of(time.low) - y_of(time.high), "#bfe1f5") +
                      box_at(left, y_of(time.median), plot_span, 1, "#000") + box_at(left, 100, plot_span, 1, "#999") +
                      text_at(left - 6, y_of(most), "end", format_duration(most)) +
                      text_at(left - 6, y_of(0), "end", "0");
  for (std::size_t i = 0; i < samples_ms.size(); ++i)
    parts += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="#0072b2"/>)",
                         left + plot_span * (static_cast<double>(i) + 0.5) / static_cast<double>(samples_ms.size()),
                         y_of(samples_ms[i]));
  return drawing_of(
      108, parts,
      swatch("#0072b2", "samples, in order") + swatch("#000", "median") + swatch("#bfe1f5", "95% interval"));
}

}  // namespace bufscope

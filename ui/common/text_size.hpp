// Larger text, as for a projector.
#pragma once

#include <QSize>

namespace bufscope::ui {

/// These are percentages of the system's size.
inline constexpr int least_text_size = 50;
inline constexpr int most_text_size = 300;
inline constexpr int figure_text_size = 130;

[[nodiscard]] int text_size();
/// The largest at which all controls still fit.
[[nodiscard]] int largest_text_size_for(QSize window);
/// For every widget, now and later.
void set_text_size(int percent);
/// The same, and for later sessions too.
void choose_text_size(int percent);
[[nodiscard]] int remembered_text_size();

}  // namespace bufscope::ui

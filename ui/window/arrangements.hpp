// Where the panels stand for each task.
#pragma once

class QMainWindow;

namespace bufscope::ui {

/// Each has its own places for the panels, and remembers them. Kernel files need room for their source.
enum class Arrangement { built_ins, kernels, pitches, lesson, dump, saved_dump, capture, program };

/// Puts the window's docks where they start out.
void arrange_docks(QMainWindow& window, Arrangement arrangement);

/// A page that only lays buffers out has little to show under them.
void size_lesson_docks(QMainWindow& window, bool only_layouts);

/// Where the settings keep the user's own places.
[[nodiscard]] const char* settings_key(Arrangement arrangement);

}  // namespace bufscope::ui

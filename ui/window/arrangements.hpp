// Where the panels stand for each task.
#pragma once

class QMainWindow;
class QSize;

namespace bufscope::ui {

/// What the user is doing. The toolbar has a button for each.
enum class Task { debug, lab, pitches, learn };

/// A task has a form for each kind of thing that is open. Each remembers the user's own places.
enum class Arrangement {
  program,
  kernel,
  capture,
  dump,
  saved_dump,
  lab,
  pitches,
  program_pitches,
  lesson,
  program_lesson
};

/// Puts the window's docks where they start out.
void arrange_docks(QMainWindow& window, Arrangement arrangement);
/// A page that only lays buffers out has little to show under them.
void size_lesson_docks(QMainWindow& window, bool only_layouts);
/// Gives the docks the shares that they had of a window of that size, if the window is now much larger or smaller.
void scale_docks(QMainWindow& window, QSize earlier);

struct SettingsKeys {
  const char* places;
  const char* places_in_format_1;  ///< Those from before there were tasks. Empty if there were none.
};

[[nodiscard]] SettingsKeys settings_keys(Arrangement arrangement);

}  // namespace bufscope::ui

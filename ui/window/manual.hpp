// The manual, as Help shows it.
#pragma once

class QWidget;

namespace bufscope::ui {

/// Opens the bundled pages in a window of their own, or brings that to the front.
void show_manual(QWidget& window);

}  // namespace bufscope::ui

// Following a lesson's links.
#pragma once

#include <QString>

namespace bufscope::ui {

class MainWindow;

/// Goes where a lesson's link points, such as step:3, cell:dst/3/2 or overlay:sectors. Throws InputError.
void follow_link(MainWindow& window, const QString& link);

}  // namespace bufscope::ui

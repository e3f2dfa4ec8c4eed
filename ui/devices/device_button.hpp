// The toolbar's choice of device.
#pragma once

#include <QToolButton>
#include <functional>

namespace bufscope::ui {

class Session;

/// Names the device, and has a menu of them all. Its last entry calls `show_details`.
[[nodiscard]] QToolButton* device_button(Session& session, const std::function<void()>& show_details);

}  // namespace bufscope::ui

#include "ui/devices/device_button.hpp"

#include <QMenu>

#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

QToolButton* device_button(Session& session, const std::function<void()>& show_details) {
  QToolButton* button =
      tool_button("Device", "Where the steps run. The simulator sees every access, and a real device has times.");
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &session, show_details] {
    menu->clear();
    for (const DeviceInfo& device : session.devices().devices) {
      QAction* action = menu->addAction(qstr(device.id + "  " + device.name).replace('&', "&&"), menu,
                                        [&session, id = device.id] { session.use_device(id); });
      action->setCheckable(true);
      action->setChecked(device.id == session.shown_device());
      action->setEnabled(session.takes_any_device());
    }
    for (const UnavailableBackend& missing : session.devices().unavailable)
      menu->addAction(qstr(missing.backend) + ": unavailable")->setEnabled(false);
    menu->addSeparator();
    menu->addAction("&Details…", menu, show_details);
  });
  const auto name_it = [button, &session] {
    const std::string id = session.shown_device();
    button->setText("Device: " + (id.empty() ? "none" : qstr(id)) + "  ");
  };
  QObject::connect(&session, &Session::devices_changed, button, name_it);
  name_it();
  return button;
}

}  // namespace bufscope::ui

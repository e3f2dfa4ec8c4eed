#include "ui/devices/devices_panel.hpp"

#include "core/report/report.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

Card card_of(const DeviceInfo& device, bool chosen) {
  std::vector<std::string> facts{device.name};
  for (const auto& [label, value] : device_facts(device)) facts.push_back(fmt::format("{}: {}", label, value));
  return {
      qstr(fmt::format("{} {} ({})", chosen ? "●" : "○", device.id, device.is_simulator() ? "simulator" : device.kind)),
      device.is_simulator()
          ? "Sees every access; has no times"
          : qstr(fmt::format("{}\n{} · {} · aligns to {} B", device.name, counted(device.compute_units, "unit"),
                             format_size(device.memory_bytes), device.base_alignment_bytes)),
      qstr(join(facts, "\n"))};
}

}  // namespace

DevicesPanel::DevicesPanel(Session& session) : CardList("Devices"), session_(session) {
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  connect(&session, &Session::devices_changed, this, &DevicesPanel::refresh);
  connect(this, &CardList::chosen, this,
          [this](int row) { session_.use_device(session_.devices().devices.at(row).id); });
  refresh();
}

void DevicesPanel::refresh() {
  std::vector<Card> shown;
  int current = -1;
  for (const DeviceInfo& device : session_.devices().devices) {
    if (device.id == session_.device()) current = static_cast<int>(shown.size());
    shown.push_back(card_of(device, device.id == session_.device()));
  }
  for (const UnavailableBackend& missing : session_.devices().unavailable) {
    const QString reason = qstr(missing.reason);
    shown.push_back({.title = qstr(missing.backend) + ": unavailable",
                     .detail = reason.section(" (", 0, 0),
                     .tip = reason,
                     .enabled = false});
  }
  if (shown.empty()) shown.push_back({.title = "Looking for devices…", .enabled = false});
  set_cards(shown);
  set_current(current);
}

}  // namespace bufscope::ui

// Recordings and device lists as text for people and as JSON for scripts. docs/formats.md lists the keys.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// What the findings do not rule out.
[[nodiscard]] std::vector<std::string> not_checked(const Recording& recording);
/// That as a sentence, after one on the findings that were allowed, if any were.
[[nodiscard]] std::string describe_limits(const Recording& recording);
[[nodiscard]] std::string describe(const Comparison& comparison);
/// This and the next are a few indented lines of the text report.
[[nodiscard]] std::string describe_buffer(const Recording& recording, const RecordedObject& buffer);
[[nodiscard]] std::string describe_launch(const Recording& recording, const Launch& launch);
/// "412 µs · 14.6 GB/s · 95% interval 400 µs to 430 µs · 30 samples"
[[nodiscard]] std::string describe_time(const Recording& recording, const Timing& timing);
/// "compile 210 ms · upload 1.20 ms · download 600 µs · bitmap 90.0 µs"
[[nodiscard]] std::string describe_overheads(const Timing& timing);

[[nodiscard]] std::string report_section(std::string_view title, const std::string& lines);
[[nodiscard]] std::string findings_text(const Recording& recording);
[[nodiscard]] std::string report_text(const Recording& recording);
[[nodiscard]] std::string report_json(const Recording& recording);

[[nodiscard]] std::string devices_text(const DeviceList& list);
[[nodiscard]] std::string devices_json(const DeviceList& list);

/// A device's figures as pairs of label and value, with units.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> device_facts(const DeviceInfo& device);

}  // namespace bufscope

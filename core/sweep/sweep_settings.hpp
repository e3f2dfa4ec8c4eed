// What a sweep varies, and the settings that this gives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/lab/experiment/plan.hpp"
#include "core/recording/sweep.hpp"

namespace bufscope {

// What a sweep varies, and the experiment at each of its settings.

/// What can be swept, for menus and help.
struct SweepKey {
  std::string_view name;
  std::string_view meaning;
  std::string_view example;  ///< A list that suits most experiments.
};
[[nodiscard]] const std::vector<SweepKey>& sweep_keys();

/// As the user gave it.
struct SweepChoice {
  std::string over = "pitch=presets";  ///< KEY=LIST
  std::string series;                  ///< The same, or empty.
  std::vector<std::string> buffers;    ///< Those that `pitch` applies to; empty for all.
  std::vector<StepNumber> launches;    ///< Those that are timed; empty for all.
};

/// What repeats `sweep`, or with `point` that one setting of it.
[[nodiscard]] SweepChoice choice_of(const Sweep& sweep, std::optional<std::size_t> point = {});

/// A swept pitch such as "pad:64@dst" is for that buffer alone, and leaves the other swept ones tight.
[[nodiscard]] PitchPolicy swept_pitch_of(const std::string& value, const std::string& buffer);

class SweepSettings {
 public:
  struct Setting {
    Experiment experiment;
    std::string device;  ///< Empty unless devices are swept.
  };

  /// Throws InputError for a fault of the experiment or of a list. A value that does not suit shows in at() or its
  /// plan.
  SweepSettings(Experiment experiment, const Inputs& inputs, SweepChoice choice);

  [[nodiscard]] const SweepAxis& over() const { return over_; }
  [[nodiscard]] const SweepAxis& series() const { return series_; }
  [[nodiscard]] std::size_t count() const { return over_.values.size() * series_.values.size(); }
  [[nodiscard]] const std::vector<StepNumber>& launches() const { return choice_.launches; }
  /// In the order of Sweep::points. Throws InputError.
  [[nodiscard]] Setting at(std::size_t point) const;
  /// Settings with equal keys must give equal outputs.
  [[nodiscard]] std::string output_key(std::size_t point) const;
  /// The allocation whose pitch stands for a setting.
  [[nodiscard]] std::string leading_buffer() const;
  /// Plain numbers in the launches that will not follow the sweep.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  [[nodiscard]] SweepAxis parse_axis(const std::string& text) const;
  [[nodiscard]] std::vector<std::string> values_of(const SweepAxis& axis, const std::string& item) const;
  /// The steps that an axis changes.
  [[nodiscard]] std::vector<StepNumber> subjects_of(const SweepAxis& axis) const;
  [[nodiscard]] std::vector<Int64> pitches_at(const SweepAxis& axis, const std::string& value) const;
  [[nodiscard]] std::vector<std::string> paddings(const SweepAxis& axis) const;
  [[nodiscard]] std::vector<std::string> subject_names(const SweepAxis& axis) const;
  [[nodiscard]] std::vector<std::string> pitch_presets(const SweepAxis& axis, const std::string& name) const;
  void apply(const SweepAxis& axis, const std::string& value, Setting& setting) const;

  Experiment experiment_;
  Plan plan_;
  SweepChoice choice_;
  SweepAxis over_;
  SweepAxis series_{"", {""}};
};

}  // namespace bufscope

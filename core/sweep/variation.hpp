// Changing one size or pitch of an experiment.
#pragma once

#include "core/lab/experiment/plan.hpp"

namespace bufscope {

inline constexpr Int64 max_varied_values = 10'000;

/// Numbers and ranges with commas between them, such as "7,1990..2050:4". Throws InputError.
[[nodiscard]] std::vector<Int64> parse_values(std::string_view text, Int64 least, Int64 most);

/// One experiment at several widths, heights or pitches.
class Variation {
 public:
  /// `text` is KEY=VALUES, or NAME.KEY=VALUES for one buffer alone. Throws InputError.
  Variation(std::string_view text, Experiment experiment, const Plan& plan);

  /// As it was written, such as "width" or "src.pitch".
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Int64>& values() const { return values_; }
  [[nodiscard]] Experiment at(Int64 value) const;
  /// Plain numbers in launches that look as if they should follow the value, and will not.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  Experiment experiment_;
  std::string name_;
  std::vector<Int64> values_;
  Int64 original_ = 0;
  std::vector<std::pair<StepNumber, std::string>> fields_;  ///< What takes the value.
};

/// "1990..1999, 2001", where a range holds all of `tried` between its ends. Both ascend.
[[nodiscard]] std::string describe_values(const std::vector<Int64>& chosen, const std::vector<Int64>& tried);

}  // namespace bufscope

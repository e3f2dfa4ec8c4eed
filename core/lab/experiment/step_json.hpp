// One step to and from JSON. The header is heavy: include it from source files only.
#pragma once

#include "core/lab/experiment/experiment.hpp"
#include "core/recording/row_json.hpp"

namespace bufscope {

/// Throws InputError naming the step and the field. Checks each value by itself; make_plan checks them together.
[[nodiscard]] Step step_from_json(const OrderedJson& json, StepNumber number);
[[nodiscard]] OrderedJson step_to_json(const Step& step);

/// Reads an object's keys in any letter case.
class JsonFields {
 public:
  /// Throws InputError unless `json` is an object with each key once.
  explicit JsonFields(const OrderedJson& json);

  /// Null when the key is absent or holds null.
  [[nodiscard]] const OrderedJson* find(const std::string& key) const;
  /// Throws InputError for any key that is not in `known`.
  void allow_only(const std::vector<std::string>& known) const;

 private:
  std::map<std::string, const OrderedJson*> values_;
};

}  // namespace bufscope

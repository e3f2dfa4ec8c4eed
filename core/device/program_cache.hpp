#pragma once

#include <map>

#include "core/device/device.hpp"

namespace bufscope {

/// A device's compiled programs, kept from run to run so that a changed pitch compiles nothing.
class ProgramCache {
 public:
  explicit ProgramCache(Device& device) : device_(device) {}

  [[nodiscard]] Device& device() const { return device_; }

  /// Valid until the next call. Sources with the same main text must have the same headers.
  [[nodiscard]] const Program& get(const ProgramSource& source) {
    if (const auto found = programs_.find(source.main.text); found != programs_.end()) return *found->second;
    if (programs_.size() >= capacity) programs_.clear();
    return *programs_.emplace(source.main.text, device_.compile(source)).first->second;
  }

 private:
  static constexpr std::size_t capacity = 32;

  Device& device_;
  std::map<std::string, std::unique_ptr<Program>> programs_;
};

}  // namespace bufscope

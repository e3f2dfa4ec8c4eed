// Keeps compiled programs for the next launch.
#pragma once

#include <algorithm>
#include <list>

#include "core/device/device.hpp"

namespace bufscope {

/// PoCL keeps megabytes for each program that is alive, so only so many are kept.
inline constexpr std::size_t max_kept_programs = 8;

/// The programs that a device compiled last, kept from run to run so that a changed pitch compiles nothing.
class ProgramCache {
 public:
  explicit ProgramCache(Device& device) : device_(device) {}

  [[nodiscard]] Device& device() const { return device_; }

  /// Valid until the next call. Sources with the same main text must have the same headers.
  [[nodiscard]] const Program& get(const ProgramSource& source) {
    if (const auto found = std::ranges::find(programs_, source.main.text, &Entry::text); found != programs_.end()) {
      programs_.splice(programs_.begin(), programs_, found);
    } else {
      std::unique_ptr<Program> compiled = device_.compile(source);
      programs_.push_front({source.main.text, std::move(compiled)});
      if (programs_.size() > max_kept_programs) programs_.pop_back();
    }
    return *programs_.front().program;
  }

  /// The same for a user's kernel. Its headers are not looked at, so call forget_own() when they may have changed.
  [[nodiscard]] const OwnProgram& get(const OwnSource& source) {
    if (const auto found = std::ranges::find(own_, source, &OwnEntry::first); found != own_.end()) return found->second;
    OwnProgram compiled = device_.compile_own(source);
    if (own_.size() == max_kept_programs) own_.pop_back();
    return own_.emplace_front(source, std::move(compiled)).second;
  }

  void forget_own() { own_.clear(); }

 private:
  struct Entry {
    std::string text;
    std::unique_ptr<Program> program;
  };

  Device& device_;
  std::list<Entry> programs_;  ///< The last used comes first.
  using OwnEntry = std::pair<OwnSource, OwnProgram>;
  std::list<OwnEntry> own_;
};

}  // namespace bufscope

#include "core/lab/runner/journal.hpp"

namespace bufscope {

void Journal::begin_step(std::string_view verb, Action action, ObjectId object) {
  step_ = {.step = step() + 1, .action = action, .function = text(verb), .object = object};
  add(step_);
}

void Journal::leave_out() {
  step_.status = left_out;
  add(step_);
}

void Journal::report(std::string activity, bool in_kernel) {
  flush();
  if (listener_) listener_({step(), std::move(activity), in_kernel});
}

void Journal::add(Row row) {
  flush();
  const auto stamp = [&](auto& one) {
    if constexpr (requires { one.step; }) one.step = step();
  };
  std::visit(stamp, row);
  sink_.add(std::move(row));
}

void Journal::add_launch(Launch launch, const std::vector<LaunchArgument>& arguments) {
  for (const LaunchArgument& argument : arguments) add(argument);
  launch.first_argument = argument_count_;
  launch.arguments = static_cast<Int32>(arguments.size());
  argument_count_ += launch.arguments;
  add(launch);
}

TextId Journal::text(std::string_view words) {
  if (words.empty()) return {};
  const auto [entry, is_new] = texts_.try_emplace(std::string(words), TextId{static_cast<Int32>(texts_.size()) + 1});
  if (is_new) add(Text{entry->first});
  return entry->second;
}

Journal::Object Journal::add_object(ObjectRow row, bool driver_counts) {
  row.id = ObjectId{std::ssize(counters_) + 1};
  row.made = step();
  add(row);
  if (step_.action == Action::other) {
    step_.made = row.id;
    add(step_);
  }
  return {row.id, &counters_.emplace_back(*this, row, driver_counts)};
}

void Journal::flush() {
  for (Row& row : std::exchange(queued_, {})) sink_.add(std::move(row));
}

void Journal::Counter::changed(const HandleChange& change) noexcept {
  const bool taken = change.kind != HandleChange::Kind::released;
  count_ += taken ? 1 : -1;
  journal_.queued_.emplace_back(CountChanged{journal_.step(), row_.id, taken, std::string(change.holder), count_,
                                             driver_counts_ ? std::optional<Int64>(change.count) : std::nullopt});
  if (count_ > 0) return;
  row_.destroyed = journal_.step();
  journal_.queued_.emplace_back(row_);
}

}  // namespace bufscope

#include "core/lab/runner/guesses.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bufscope {

std::vector<Guess> guesses_about(const Experiment& experiment, const Plan& plan, StepNumber number) {
  const auto& launch = std::get<LaunchStep>(experiment.steps.at(number - 1));
  const PlannedOwnLaunch& planned = plan.own_launches.at(number);
  const auto has = [](const std::vector<std::string>& keys, const std::string& key) {
    return std::ranges::count(keys, key) > 0;
  };
  std::vector<Guess> guesses;
  const auto ask = [&](Guess::Topic topic, const std::string& buffer, const std::string& question) {
    guesses.push_back({number, topic, buffer, question});
  };
  const LaunchShape& shape = planned.shape;
  if (has(launch.guessed, "block"))
    ask(Guess::Topic::block, "", fmt::format("Is the block {} × {}?", shape.block[0], shape.block[1]));
  if (has(launch.guessed, "grid"))
    ask(Guess::Topic::block, "", fmt::format("Is the grid {} × {}?", shape.grid[0], shape.grid[1]));
  for (std::size_t i = 0; i < launch.args.size(); ++i) {
    if (has(launch.guessed, fmt::format("args.{}", i + 1)))
      ask(Guess::Topic::argument, "", fmt::format("Is argument {} {}?", i + 1, launch.args[i]));
  }
  for (const std::string& name : planned.buffers) {
    const PlannedBuffer& buffer = plan.buffers.at(plan.buffers.at(name).allocation);
    const auto& step = std::get<AllocateStep>(experiment.steps.at(buffer.step - 1));
    // One that holds a program's own bytes has its true size, whatever its rows are.
    if (step.fill.kind == Fill::Kind::file) continue;
    if (has(launch.guessed, "must_write") && has(launch.must_write, name))
      ask(Guess::Topic::output, buffer.name,
          fmt::format("Is all of {} an output, whose old contents do not matter?", name));
    if (has(step.guessed, "width") || has(step.guessed, "height") || has(step.guessed, "type"))
      ask(Guess::Topic::size, buffer.name,
          fmt::format("Is {} {} {}?", buffer.name, describe(buffer.layout.extent), name_of(buffer.layout.type)));
    if (has(step.guessed, "pitch") && buffer.layout.row_padding_bytes() > 0)
      ask(Guess::Topic::pitch, buffer.name,
          fmt::format("Is the pitch of {} {} B, and passed in the right unit?", buffer.name,
                      buffer.layout.pitch_bytes));
  }
  return guesses;
}

}  // namespace bufscope

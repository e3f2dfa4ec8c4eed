#include "core/sweep/sweep_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "core/lab/experiment/step_fields.hpp"
#include "core/support/text.hpp"
#include "core/sweep/variation.hpp"

namespace bufscope {
namespace {

/// The buffer in "src.pitch", or nothing.
std::string buffer_of(const SweepAxis& axis) {
  const auto dot = axis.name.rfind('.');
  return dot == std::string::npos ? "" : axis.name.substr(0, dot);
}

std::vector<std::string> numbers_in(const std::string& item, Int64 least, Int64 most, const std::string& prefix = {}) {
  std::vector<std::string> values;
  for (const Int64 value : parse_values(item, least, most)) values.push_back(prefix + std::to_string(value));
  return values;
}

std::string block_in(const std::string& item) {
  std::vector<std::string> sides = split(item, "x× ");
  for (std::string& side : sides) {
    const auto number = parse_number(side);
    if (!number || sides.size() > 3) refuse("\"{}\" is not a block. Write blocks as 32x8,16x16", item);
    side = std::to_string(whole_number(*number, 1, max_side));
  }
  if (sides.empty()) refuse("\"{}\" is not a block. Write blocks as 32x8,16x16", item);
  return join(sides, "x");
}

/// A grid that the user gave is rescaled, so that it still has at least its threads.
void set_block(LaunchStep& launch, const Dim3& old_block, const std::string& value) {
  launch.block = split(value, "x");
  for (std::size_t axis = 0; !launch.grid.empty() && axis < 3; ++axis) {
    const std::string side = axis < launch.block.size() ? launch.block[axis] : "1";
    if (axis == launch.grid.size() && old_block[axis] > 1) launch.grid.emplace_back("1");
    if (axis >= launch.grid.size()) break;
    launch.grid[axis] = fmt::format("(({}) * {} + {} - 1) / {}", launch.grid[axis], old_block[axis], side, side);
  }
}

}  // namespace

const std::vector<SweepKey>& sweep_keys() {
  static const std::vector<SweepKey> keys{
      {"pitch",
       "Bytes, tight, align:N, pad:N, native, FROM..TO:STEP, pad:FROM..TO:STEP, PITCH@BUFFER, or the presets aligned, "
       "padded, pow2 and "
       "presets, which is all of them.",
       "presets"},
      {"block", "Block shapes such as 32x8, or presets.", "presets"},
      {"width", "Widths in elements, or FROM..TO:STEP. Times are compared for each element.", "1000..1048:8"},
      {"origin", "Where views start in their rows, in elements, or FROM..TO:STEP. Their sizes stay.", "0..8"},
      {"density", "The percentage of elements that a random predicate turns on, or FROM..TO:STEP.", "10,50,90,100"},
      {"variant", "Variants of a built-in kernel, or presets for all that it has.", "presets"},
      {"device", "Device ids.", "opencl:0"},
  };
  return keys;
}

SweepChoice choice_of(const Sweep& sweep, std::optional<std::size_t> point) {
  const auto text = [&](const SweepAxis& axis, std::size_t index) {
    return axis.name.empty() ? "" : axis.name + "=" + (point ? axis.values[index] : join(axis.values, ","));
  };
  return {text(sweep.over, sweep.over_index(point.value_or(0))),
          text(sweep.series, sweep.series_index(point.value_or(0))), sweep.buffers, sweep.launches};
}

PitchPolicy swept_pitch_of(const std::string& value, const std::string& buffer) {
  const std::size_t at = value.find('@');
  if (at != std::string::npos && value.substr(at + 1) != buffer) return {PitchPolicy::Kind::tight};
  return parse_pitch_policy(value.substr(0, at));
}

SweepSettings::SweepSettings(Experiment experiment, const Inputs& inputs, SweepChoice choice)
    : experiment_(std::move(experiment)),
      plan_(make_plan(experiment_, inputs, any_device())),
      choice_(std::move(choice)) {
  plan_.check();
  std::vector<StepNumber> all;
  for (const auto& launch : plan_.outputs) all.push_back(launch.first);
  if (all.empty()) refuse("the experiment has no launch to time");
  for (const StepNumber step : choice_.launches) {
    if (!plan_.outputs.contains(step))
      refuse("step {} is not a launch. The launches are steps {}", step, fmt::join(all, ", "));
  }
  std::erase_if(all, [&](StepNumber step) {
    return !choice_.launches.empty() && std::ranges::count(choice_.launches, step) == 0;
  });
  choice_.launches = all;
  over_ = parse_axis(choice_.over);
  if (!choice_.series.empty()) series_ = parse_axis(choice_.series);
  if (over_.name == series_.name)
    refuse(
        "{} cannot be both swept and drawn as series. For two pitches, name the buffers, as in src.pitch and dst.pitch",
        over_.name);
  if (!choice_.buffers.empty() && over_.name != "pitch" && series_.name != "pitch")
    refuse("buffers can be named only for a sweep of pitch");
  if (count() > max_sweep_points) refuse("that is {} settings; the limit is {}", count(), max_sweep_points);
}

SweepAxis SweepSettings::parse_axis(const std::string& text) const {
  const auto equals = std::min(text.rfind('='), text.size());
  SweepAxis axis{std::string(trimmed(text.substr(0, equals)))};
  axis.name.replace(axis.name.rfind('.') + 1, std::string::npos, lower_case(axis.key()));
  const std::string key = axis.key();
  if (equals == text.size() || std::ranges::find(sweep_keys(), key, &SweepKey::name) == sweep_keys().end() ||
      (key != axis.name && key != "pitch" && key != "width" && key != "origin")) {
    refuse(
        "\"{}\" is not KEY=LIST. The keys are pitch, width and origin, each also as NAME.KEY, and block, density, "
        "variant and device",
        text);
  }
  in_field(axis.name, [&] {
    if (subjects_of(axis).empty() && key != "device") {
      refuse("{}", key == "origin"
                       ? "the experiment has no view. Add one that leaves room to move, and pass it to the kernel"
                       : "it is only for built-in kernels, and none is timed");
    }
    const bool widths_vary = lower_case(choice_.over + choice_.series).find("width=") != std::string::npos;
    for (const std::string& item : split(lower_case(text.substr(equals + 1)), ",")) {
      const std::vector<std::string> presets = key == "pitch" ? pitch_presets(axis, item) : std::vector<std::string>();
      for (const std::string& value : presets.empty() ? values_of(axis, item) : presets) {
        // A value that is written twice is compared with itself. Presets that come to the same pitches are not.
        const auto same = [&](const std::string& earlier) {
          return earlier == value || (!widths_vary && earlier != "native" && value != "native" &&
                                      pitches_at(axis, earlier) == pitches_at(axis, value));
        };
        if (presets.empty() || std::ranges::none_of(axis.values, same)) axis.values.push_back(value);
      }
      if (std::ssize(axis.values) > max_sweep_points)
        refuse("that is {} settings or more; the limit is {}", axis.values.size(), max_sweep_points);
    }
    if (const auto simulated =
            std::ranges::count_if(axis.values, [](const std::string& id) { return id.starts_with("sim"); });
        key == "device" && simulated % std::max<Int64>(std::ssize(axis.values), 1) != 0)
      refuse(
          "sim has no times to compare with a real device's. Leave it out, and ask for its sectors instead (--counts)");
    if (axis.values.empty())
      refuse("the list is empty. Try {}", std::ranges::find(sweep_keys(), key, &SweepKey::name)->example);
  });
  return axis;
}

std::vector<std::string> SweepSettings::values_of(const SweepAxis& axis, const std::string& item) const {
  const std::string key = axis.key();
  if (const std::size_t at = item.find('@'); key == "pitch" && at != std::string::npos) {
    const std::vector<std::string> names = subject_names(axis);
    const auto name = std::ranges::find(names, trimmed(item.substr(at + 1)), lower_case);
    if (name == names.end()) refuse("{} names no swept buffer. They are {}", item, join(names));
    std::vector<std::string> values = values_of(axis, item.substr(0, at));
    for (std::string& value : values) value += '@' + *name;
    return values;
  }
  if (key == "pitch" && item.find("..") == std::string::npos) return {name_of(parse_pitch_policy(item))};
  if (key == "pitch")
    return item.starts_with("pad:") ? numbers_in(item.substr(4), 0, max_allocation_bytes, "pad:")
                                    : numbers_in(item, 1, max_allocation_bytes);
  if (key == "width" || key == "origin") return numbers_in(item, key == "width" ? 1 : 0, max_side);
  if (key == "density") return numbers_in(item.substr(0, item.find_last_not_of('%') + 1), 0, 100);
  if (key == "block")
    return item == "presets" ? std::vector<std::string>{"32x8", "16x16", "8x32", "64x4", "256x1"}
                             : std::vector{block_in(item)};
  if (key == "device" || item != "presets") return {item};
  std::vector<std::string> variants;
  for (const Variant& variant : plan_.launches.at(subjects_of(axis).front()).builtin->variants)
    variants.push_back(variant.name);
  return variants;
}

std::vector<StepNumber> SweepSettings::subjects_of(const SweepAxis& axis) const {
  const std::string key = axis.key();
  std::vector<StepNumber> steps;
  if (key != "pitch" && key != "width" && key != "origin") {
    std::ranges::copy_if(choice_.launches, std::back_inserter(steps),
                         [&](StepNumber step) { return key == "block" || plan_.launches.contains(step); });
    return steps;
  }
  std::vector<std::string> suitable;
  for (const auto& [name, buffer] : plan_.buffers) {
    if ((buffer.allocation != name) == (key == "origin")) suitable.push_back(name);
  }
  const std::vector<std::string> named = key != axis.name                             ? std::vector{buffer_of(axis)}
                                         : key == "pitch" && !choice_.buffers.empty() ? choice_.buffers
                                                                                      : suitable;
  for (const std::string& name : named) {
    if (std::ranges::count(suitable, name) == 0)
      refuse("the experiment has no {} \"{}\". It has {}", key == "origin" ? "view" : "allocation", name,
             suitable.empty() ? "none" : join(suitable));
    steps.push_back(plan_.buffers.at(name).step);
  }
  std::ranges::sort(steps);
  return steps;
}

std::vector<std::string> SweepSettings::subject_names(const SweepAxis& axis) const {
  std::vector<std::string> names;
  for (const StepNumber step : subjects_of(axis)) names.push_back(*name_made_by(experiment_.steps[step - 1]));
  return names;
}

std::vector<Int64> SweepSettings::pitches_at(const SweepAxis& axis, const std::string& value) const {
  std::vector<Int64> pitches;
  for (const std::string& name : subject_names(axis))
    pitches.push_back(swept_pitch_of(value, name).pitch_for(plan_.buffers.at(name).layout.row_bytes(), 1));
  return pitches;
}

/// For all buffers together, and for each of the first few alone.
std::vector<std::string> SweepSettings::paddings(const SweepAxis& axis) const {
  constexpr std::size_t most_alone = 4;
  std::vector<std::string> names = subject_names(axis);
  std::erase_if(names, [&](const std::string& name) { return plan_.buffers.at(name).layout.height() == 1; });
  names.resize(std::min(names.size(), most_alone));
  std::vector<std::string> values{"pad:32", "pad:64", "pad:128"};
  for (const std::string& name : names)
    values.insert(values.end(), {"pad:32@" + name, "pad:64@" + name, "pad:128@" + name});
  return values;
}

std::vector<std::string> SweepSettings::pitch_presets(const SweepAxis& axis, const std::string& name) const {
  const bool all = name == "presets";
  std::vector<std::string> values;
  if (all) values.emplace_back("tight");
  for (int bytes = 32; (all || name == "aligned") && bytes <= 512; bytes *= 2)
    values.push_back(fmt::format("align:{}", bytes));
  if (all) values.emplace_back("native");
  if (all || name == "padded") std::ranges::copy(paddings(axis), std::back_inserter(values));
  // One number of bytes suits only buffers whose rows are alike.
  const auto [shortest, longest] = std::ranges::minmax(pitches_at(axis, "tight"));
  if (name != "pow2" && (!all || shortest != longest)) return values;
  // The first power of two that holds a row, and the next as well if that one has no room below it.
  constexpr Int64 beside_bytes = 64;
  const Int64 row_bytes = longest;
  const auto power =
      static_cast<Int64>(std::bit_ceil(static_cast<std::uint64_t>(std::max(row_bytes, 2 * beside_bytes))));
  std::vector<Int64> pitches{power - beside_bytes, power, power + beside_bytes};
  if (pitches.front() < row_bytes)
    pitches = {power, power + beside_bytes, 2 * power - beside_bytes, 2 * power, 2 * power + beside_bytes};
  for (const Int64 pitch : pitches) values.push_back(std::to_string(pitch));
  return values;
}

void SweepSettings::apply(const SweepAxis& axis, const std::string& value, Setting& setting) const {
  const std::string key = axis.key();
  if (key == "device") {
    setting.device = value;
    return;
  }
  if (key == "width") {
    setting.experiment = Variation(axis.name + "=" + value, setting.experiment, plan_).at(std::stoll(value));
    return;
  }
  for (const StepNumber number : subjects_of(axis)) {
    Step& step = setting.experiment.steps[number - 1];
    if (key == "origin") {
      auto& view = std::get<ViewStep>(step);
      view.x = std::stoll(value);
      view.width = plan_.buffers.at(view.name).layout.width();
    } else if (key == "pitch") {
      step = with_field(step, number, key, name_of(swept_pitch_of(value, *name_made_by(step))));
    } else if (key == "density") {
      std::get<LaunchStep>(step).predicate = {Predicate::Kind::expression,
                                              fmt::format("noise(x, y) * 100 < {}", value)};
    } else if (key == "block") {
      set_block(std::get<LaunchStep>(step),
                plan_.launches.contains(number) ? plan_.launches.at(number).coverage.shape.block
                                                : plan_.own_launches.at(number).shape.block,
                value);
    } else {
      step = with_field(step, number, key, value);
    }
  }
}

SweepSettings::Setting SweepSettings::at(std::size_t point) const {
  Setting setting{experiment_};
  std::vector<std::pair<const SweepAxis*, std::size_t>> choices{{&over_, point % over_.values.size()}};
  // The pitch of one named buffer goes over that of all.
  if (!series_.name.empty())
    choices.insert(series_.name == "pitch" ? choices.begin() : choices.end(), {&series_, point / over_.values.size()});
  for (const auto& [axis, index] : choices) apply(*axis, axis->values[index], setting);
  return setting;
}

std::string SweepSettings::output_key(std::size_t point) const {
  const auto part = [](const SweepAxis& axis, std::size_t index) {
    return axis.key() == "width" || axis.key() == "origin" || axis.key() == "density" ? axis.values[index] : "";
  };
  return part(over_, point % over_.values.size()) + "," + part(series_, point / over_.values.size());
}

std::string SweepSettings::leading_buffer() const {
  const SweepAxis all{"pitch"};
  return *name_made_by(experiment_.steps[subjects_of(over_.key() == "pitch"     ? over_
                                                     : series_.key() == "pitch" ? series_
                                                                                : all)
                                             .front() -
                                         1]);
}

std::vector<std::string> SweepSettings::warnings() const {
  std::vector<std::string> found;
  for (const SweepAxis* axis : {&over_, &series_}) {
    if (axis->key() != "pitch" && axis->key() != "width") continue;
    const std::string name = axis->key() == "pitch"
                                 ? *name_made_by(experiment_.steps[subjects_of(*axis).front() - 1]) + ".pitch"
                                 : axis->name;
    for (const std::string& warning : Variation(name + "=1", experiment_, plan_).warnings())
      found.push_back("Note that " + warning);
  }
  return found;
}

}  // namespace bufscope

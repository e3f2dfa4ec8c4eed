#include "core/lab/experiment/edits.hpp"

#include <algorithm>

#include "core/arrays/array_file.hpp"
#include "core/dumps/dump.hpp"
#include "core/lab/experiment/value_list.hpp"
#include "core/support/overloaded.hpp"

namespace bufscope {
namespace {

bool has_name(const Experiment& experiment, const std::string& name) {
  return std::ranges::any_of(
      experiment.steps, [&](const Step& step) { return name_made_by(step) != nullptr && *name_made_by(step) == name; });
}

std::string unused_name(const Experiment& experiment, const std::string& stem) {
  std::string name = stem;
  for (int number = 2; has_name(experiment, name); ++number) name = stem + std::to_string(number);
  return name;
}

/// Also inside arithmetic, as in "src.width / 2".
void rename_in(std::string& term, const std::string& from, const std::string& to) {
  if (term == from) {
    term = to;
    return;
  }
  if (std::optional<std::vector<ListItem>> items = items_of(term)) {
    for (ListItem& item : *items) rename_in(item.value, from, to);
    term = list_text(*items);
    return;
  }
  for (auto at = term.find(from + '.'); at != std::string::npos; at = term.find(from + '.', at + 1)) {
    if (at > 0 && std::string_view(" (+-*/%,=").find(term[at - 1]) == std::string_view::npos) continue;
    term.replace(at, from.size(), to);
    at += to.size();
  }
}

void rename_uses(Step& step, const std::string& from, const std::string& to) {
  std::visit(Overloaded{[&](AllocateStep& allocate) {
                          for (auto* term : {&allocate.like, &allocate.width_term, &allocate.height_term})
                            rename_in(*term, from, to);
                        },
                        [&](ViewStep& view) { rename_in(view.of, from, to); },
                        [&](CopyStep& copy) {
                          for (auto* term : {&copy.name, &copy.from, &copy.width_bytes, &copy.height, &copy.depth,
                                             &copy.src_pitch, &copy.dst_pitch})
                            rename_in(*term, from, to);
                          for (auto* terms : {&copy.src_origin, &copy.dst_origin, &copy.must_write}) {
                            for (std::string& term : *terms) rename_in(term, from, to);
                          }
                        },
                        [&](CompareStep& compare) {
                          rename_in(compare.name, from, to);
                          if (compare.with.kind == Reference::Kind::buffer) rename_in(compare.with.text, from, to);
                        },
                        [&](LaunchStep& launch) {
                          rename_in(launch.shared, from, to);
                          for (Assignment& assignment : launch.set) {
                            if (!assignment.from_file) rename_in(assignment.value, from, to);
                          }
                          for (auto* terms : {&launch.args, &launch.block, &launch.grid, &launch.global, &launch.offset,
                                              &launch.must_write}) {
                            for (std::string& term : *terms) rename_in(term, from, to);
                          }
                        },
                        [&](auto& counting) { rename_in(counting.name, from, to); }},
             step);
}

bool fits_as_output(const Builtin& builtin, const PlannedBuffer& input, const PlannedBuffer& output) {
  try {
    builtin.check_buffers(input.name, input.layout, output.name, output.layout);
    return input.allocation != output.allocation;
  } catch (const InputError&) {
    return false;
  }
}

AllocateStep new_output(const Experiment& experiment, const Builtin& builtin, const PlannedBuffer& input) {
  AllocateStep output{.name = unused_name(experiment, "out"), .like = input.name, .fill = {Fill::Kind::number, "0"}};
  if (builtin.output != OutputShape::same) {
    const Extent<2> extent = builtin.output_extent(input.layout.extent);
    output.height = extent[0];
    output.width = extent[1];
  }
  const ElementType type = input.layout.type;
  if (builtin.sums() && type.scalar != Scalar::f64)
    output.type = {is_integer(type.scalar) ? Scalar::i64 : Scalar::f32, type.channels};
  return output;
}

Edit insert_fitted(const Experiment& experiment, StepNumber after, const Builtin& builtin, const PlannedBuffer& input,
                   const PlannedBuffer* output, const Predicate& predicate) {
  Edit edit{experiment, after};
  LaunchStep launch{.kernel = builtin.name, .args = {input.name}, .predicate = predicate};
  if (builtin.buffers.size() > 1 && output != nullptr && fits_as_output(builtin, input, *output)) {
    launch.args.push_back(output->name);
  } else if (builtin.buffers.size() > 1) {
    const AllocateStep made = new_output(experiment, builtin, input);
    launch.args.push_back(made.name);
    edit = insert_step(experiment, after, made);
  }
  if (!builtin.number.empty())
    launch.args.emplace_back(builtin.reads_output ? "2" : is_integer(input.layout.type.scalar) ? "100" : "0.5");
  return insert_step(edit.experiment, edit.step, launch);
}

}  // namespace

StepNumber most_telling_step(const Experiment& experiment) {
  std::pair<int, StepNumber> best;
  StepNumber number = 0;
  for (const Step& step : experiment.steps) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    best = std::max(best, {launch == nullptr ? 0 : launch->predicate.kind == Predicate::Kind::none ? 1 : 2, ++number});
  }
  return best.second;
}

Edit insert_step(Experiment experiment, StepNumber after, Step step) {
  if (std::ssize(experiment.steps) >= max_steps) refuse("the experiment has {} steps, which is the limit", max_steps);
  experiment.steps.insert(experiment.steps.begin() + after, std::move(step));
  return {std::move(experiment), after + 1};
}

Edit remove_step(Experiment experiment, StepNumber number) {
  experiment.steps.erase(experiment.steps.begin() + number - 1);
  const StepNumber next = std::min(number, static_cast<StepNumber>(experiment.steps.size()));
  return {std::move(experiment), next};
}

Edit move_step(Experiment experiment, StepNumber from, StepNumber to) {
  Step moved = experiment.steps.at(from - 1);
  return insert_step(remove_step(std::move(experiment), from).experiment, to - 1, std::move(moved));
}

Edit replace_step(Experiment experiment, const Plan& plan, StepNumber number, const Step& step) {
  const Step old = experiment.steps.at(number - 1);
  const auto* launch = std::get_if<LaunchStep>(&step);
  if (const auto planned = plan.launches.find(number);
      launch != nullptr && launch->source.empty() && planned != plan.launches.end()) {
    const Builtin& builtin =
        in_step(number, title_of(step), [&]() -> const Builtin& { return find_builtin(launch->kernel); });
    if (&builtin != planned->second.builtin) {
      const PlannedBuffer& output = plan.buffers.at(planned->second.buffers.back());
      const PlannedBuffer& input =
          builtin.buffers.size() == 1 ? output : plan.buffers.at(planned->second.buffers.front());
      return insert_fitted(remove_step(std::move(experiment), number).experiment, number - 1, builtin, input, &output,
                           launch->predicate);
    }
  }
  if (launch != nullptr && title_of(step) != title_of(old) && std::ranges::all_of(experiment.steps, has_guesses) &&
      std::ranges::count(experiment.steps, step.index(), &Step::index) == 1) {
    return {{{LaunchStep{.kernel = launch->kernel, .source = launch->source, .options = launch->options}}}, 1};
  }
  const std::string* from = name_made_by(old);
  const std::string* to = name_made_by(step);
  if (from != nullptr && to != nullptr && *from != *to) {
    in_step(number, title_of(old), [&] {
      if (has_name(experiment, *to))
        in_field(verb_of(step), [&] { refuse("another step already uses the name {}", *to); });
    });
    for (Step& other : experiment.steps) rename_uses(other, *from, *to);
  }
  experiment.steps[number - 1] = step;
  return {std::move(experiment), number};
}

Edit insert_buffer(const Experiment& experiment, StepNumber after) {
  return insert_step(experiment, after,
                     AllocateStep{.name = unused_name(experiment, "buffer"),
                                  .width = 100,
                                  .height = 75,
                                  .type = ElementType{},
                                  .fill = {Fill::Kind::ramp}});
}

Edit insert_view(const Experiment& experiment, StepNumber after, const PlannedBuffer& parent) {
  const Extent<2> corner = parent.layout.slice(0).extent / 4;
  const Extent<2> extent = (parent.layout.slice(0).extent + 1) / 2;
  return insert_step(experiment, after,
                     ViewStep{unused_name(experiment, "roi"), parent.name, corner[1], corner[0], extent[1], extent[0]});
}

Edit insert_launch(const Experiment& experiment, StepNumber after, const Builtin& builtin, const PlannedBuffer& input) {
  return insert_fitted(experiment, after, builtin, input, nullptr, {});
}

Edit insert_copy(const Experiment& experiment, StepNumber after, const PlannedBuffer& source) {
  const AllocateStep made{
      .name = unused_name(experiment, "out"), .like = source.name, .fill = {Fill::Kind::number, "0"}};
  return insert_step(insert_step(experiment, after, made).experiment, after + 1, CopyStep{made.name, source.name});
}

StepNumber launch_to_propose_for(const Experiment& experiment) {
  const auto found = std::ranges::find_if(experiment.steps, [](const Step& step) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    return launch != nullptr && !launch->source.empty() && launch->args.empty();
  });
  return found == experiment.steps.end() ? 0 : static_cast<StepNumber>(found - experiment.steps.begin()) + 1;
}

Edit with_proposal(const Experiment& experiment, StepNumber number, Experiment proposal) {
  Edit edit{remove_step(experiment, number).experiment, number - 1};
  for (Step& step : proposal.steps) {
    if (auto* allocate = std::get_if<AllocateStep>(&step);
        allocate != nullptr && has_name(edit.experiment, allocate->name)) {
      Experiment both = edit.experiment;
      both.steps.insert(both.steps.end(), proposal.steps.begin(), proposal.steps.end());
      const std::string taken = std::exchange(allocate->name, unused_name(both, allocate->name));
      for (Step& other : proposal.steps) rename_uses(other, taken, allocate->name);
    }
    edit = insert_step(std::move(edit.experiment), edit.step, step);
  }
  return edit;
}

Edit fill_from_file(Experiment experiment, StepNumber number, const Path& file) {
  const Dump dump = open_reference(file, {});
  auto& allocate = std::get<AllocateStep>(experiment.steps.at(number - 1));
  allocate = {
      .name = allocate.name, .pitch = allocate.pitch, .fill = {Fill::Kind::file, std::filesystem::absolute(file)}};
  if (!dump.raw && dump.geometry.frames > 1) allocate.depth = dump.geometry.frames;
  if (dump.raw && dump.request.format == nullptr) {
    // A run guesses nothing, so what was guessed here stands in the step, where it can be corrected.
    const Layout& layout = dump.geometry.planes.front().layout;
    allocate.width = layout.width();
    allocate.height = layout.height();
    allocate.type = layout.type;
    allocate.file_pitch = layout.pitch_bytes;
    allocate.file_offset = layout.offset_bytes;
    if (!dump.guesses.empty()) allocate.guessed = {"width", "height", "type"};
  }
  return {std::move(experiment), number};
}

Edit with_filled_buffer(AllocateStep buffer) {
  buffer.name = "src";
  const AllocateStep output{.name = "dst", .like = "src", .pitch = buffer.pitch};
  return {{{std::move(buffer), output, LaunchStep{.kernel = "copy", .args = {"src", "dst"}}}}, 3};
}

Edit with_input_file(const Experiment& experiment, const Inputs& inputs, const Path& file) {
  const auto filled = std::ranges::find_if(experiment.steps, [](const Step& step) {
    return std::holds_alternative<AllocateStep>(step) && !files_named_by(step).empty();
  });
  if (filled != experiment.steps.end()) {
    Edit edit = fill_from_file(experiment, static_cast<StepNumber>(filled - experiment.steps.begin()) + 1, file);
    if (!make_plan(edit.experiment, inputs, any_device()).error) return edit;
  }
  const Predicate inside_ellipse{Predicate::Kind::expression, "hypot(2.0 * x / width - 1, 2.0 * y / height - 1) < 0.9"};
  return fill_from_file(
      {{AllocateStep{.name = "src"}, AllocateStep{.name = "dst", .like = "src", .fill = {Fill::Kind::number, "0"}},
        LaunchStep{.kernel = "copy", .args = {"src", "dst"}, .predicate = inside_ellipse}}},
      1, file);
}

}  // namespace bufscope

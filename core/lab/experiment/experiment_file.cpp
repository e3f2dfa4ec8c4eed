#include "core/lab/experiment/experiment_file.hpp"

#include <set>

#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/step_json.hpp"
#include "core/recording/recording.hpp"
#include "core/recording/row_json.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr int max_depth = 24;
constexpr std::size_t max_keys = 256;

OrderedJson parse_json(std::string_view text) {
  // The library would keep the last of two equal keys, silently.
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, OrderedJson::parse_event_t event, OrderedJson& parsed) {
    using Parse = OrderedJson::parse_event_t;
    if (depth > max_depth) refuse("it is nested more than {} deep, which no experiment is", max_depth);
    if (event == Parse::object_start) keys.emplace_back();
    if (event == Parse::object_end) keys.pop_back();
    if (event == Parse::key && !keys.back().insert(parsed.get<std::string>()).second) {
      refuse("the key {} appears twice in one object", json_text(parsed));
    }
    if (event == Parse::key && keys.back().size() > max_keys)
      refuse("an object has more than {} keys, which none in an experiment has", max_keys);
    return true;
  };
  try {
    return OrderedJson::parse(text, watch, true, true);
  } catch (const OrderedJson::exception& error) {
    const std::string_view what = error.what();
    refuse("it is not valid JSON in UTF-8: {}", what.substr(what.find("] ") + 2, 300));
  }
}

/// With a space after each colon and comma.
std::string one_line(const OrderedJson& json) {
  if (!json.is_structured()) return json_text(json);
  std::vector<std::string> parts;
  for (const auto& item : json.items()) {
    parts.push_back((json.is_object() ? json_text(Json(item.key())) + ": " : "") + one_line(item.value()));
  }
  return json.is_object() ? "{" + join(parts) + "}" : "[" + join(parts) + "]";
}

/// Copies `source` into `folder` under a name that holds no other contents, and returns that name.
Path copy_beside(const Path& source, const Path& folder) {
  fs::create_directories(folder);
  const MappedFile wanted(source);
  for (int attempt = 1;; ++attempt) {
    Path target = folder / ((attempt == 1 ? "" : fmt::format("{}-", attempt)) + source.filename().string());
    if (!fs::exists(target)) {
      save_atomically(target, [&](const Path& temporary) { File::create(temporary).write_at(0, wanted.bytes()); });
    }
    if (std::ranges::equal(MappedFile(target).bytes(), wanted.bytes())) return target;
  }
}

/// Copies all of `tree` into `folder`, under a name that holds no other contents, and returns that name.
Path copy_tree_beside(const Path& tree, const Path& folder) {
  for (int attempt = 1;; ++attempt) {
    Path target = folder / (attempt == 1 ? "source" : fmt::format("source-{}", attempt));
    const auto fits = [&](const fs::directory_entry& entry) {
      const Path there = target / entry.path().lexically_relative(tree);
      return entry.is_directory() || !fs::exists(there) ||
             std::ranges::equal(MappedFile(there).bytes(), MappedFile(entry).bytes());
    };
    if (!std::all_of(fs::recursive_directory_iterator(tree), {}, fits)) continue;
    fs::create_directories(target);
    fs::copy(tree, target, fs::copy_options::recursive | fs::copy_options::skip_existing);
    return target;
  }
}

/// A folder so far inside `tree` that no file's place leads out of it.
Path depth_for(const std::vector<EmbeddedFile>& files, const Path& tree) {
  Int64 depth = 0;
  for (const EmbeddedFile& file : files) {
    const Path place = Path(file.place).lexically_normal();
    depth = std::max<Int64>(depth, std::count(place.begin(), place.end(), ".."));
  }
  Path folder = tree;
  for (; depth > 0; --depth) folder /= "_";
  return folder;
}

}  // namespace

Experiment parse_experiment(std::string_view text) {
  const OrderedJson json = parse_json(text);
  const JsonFields fields(json);
  if (const OrderedJson* stated = fields.find("format")) {
    const Number format =
        parse_number(stated->is_string() ? stated->get<std::string>() : json_text(*stated)).value_or(0);
    if (format != experiment_format) {
      refuse("it has format {}, and this bufscope reads format {}{}", json_text(*stated), experiment_format,
             format > experiment_format ? ". Open it with a newer bufscope" : "");
    }
  }
  fields.allow_only({"format", "steps"});
  const OrderedJson* steps = fields.find("steps");
  if (steps == nullptr || !steps->is_array()) refuse(R"(it needs "steps", a list in square brackets)");
  if (steps->size() > max_steps) refuse("it has {} steps; the limit is {}", steps->size(), max_steps);
  Experiment experiment;
  for (const OrderedJson& step : *steps) {
    experiment.steps.push_back(step_from_json(step, static_cast<StepNumber>(experiment.steps.size()) + 1));
  }
  return experiment;
}

std::string experiment_text(const Experiment& experiment) {
  std::vector<std::string> lines;
  for (const Step& step : experiment.steps) lines.push_back("\n  " + one_line(step_to_json(step)));
  return fmt::format("{{\"format\": {}, \"steps\": [{}\n]}}\n", experiment_format, join(lines, ","));
}

LoadedExperiment load_experiment(const Path& path) {
  if (RecordingFile::recognises(path))
    refuse("{} is a recording, not an experiment. `report` reads recordings", path.string());
  if (is_kernel_file(path)) refuse("{} is a kernel file, not an experiment. `init` proposes one for it", path.string());
  const std::string text = read_text(path, max_experiment_bytes);
  try {
    return {parse_experiment(text), {fs::absolute(path).parent_path()}, !OrderedJson::accept(text)};
  } catch (const InputError& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

LoadedExperiment unpack_experiment(const Recording& recording, const Path& folder) {
  LoadedExperiment loaded;
  loaded.inputs.tree = folder / "source";
  loaded.inputs.folder = depth_for(recording.embedded_files, loaded.inputs.tree);
  fs::create_directories(loaded.inputs.folder);
  for (const EmbeddedFile& file : recording.embedded_files) {
    ContentsReader contents = recording.reader(file.contents);
    if (file.role == EmbeddedFile::Role::experiment) {
      std::string text(std::clamp<Int64>(contents.size_bytes(), 0, max_experiment_bytes), '\0');
      contents.read(0, std::as_writable_bytes(std::span(text)));
      loaded.experiment = parse_experiment(text);
    } else if (!file.place.empty()) {
      const Path target =
          (loaded.inputs.folder / Path(file.place).lexically_normal().relative_path()).lexically_normal();
      fs::create_directories(target.parent_path());
      contents.save(target);
      if (file.role == EmbeddedFile::Role::input) loaded.inputs.unpacked[file.name] = target;
    } else if (file.role == EmbeddedFile::Role::input) {
      // Only the name's last part is used, so a recording cannot place files elsewhere.
      const Path own_folder = folder / std::to_string(loaded.inputs.unpacked.size());
      fs::create_directories(own_folder);
      const Path target = own_folder / Path(file.name).filename();
      contents.save(target);
      loaded.inputs.unpacked[file.name] = target;
    }
  }
  // A run embeds every file that it reads. A name without one must not lead to a file of this machine.
  for (const Step& step : loaded.experiment.steps) {
    for (const std::string* name : files_named_by(step))
      loaded.inputs.unpacked.try_emplace(*name, folder / "not in the recording" / Path(*name).filename());
  }
  return loaded;
}

void save_experiment(Experiment experiment, const Inputs& inputs, const Path& path) {
  check_writable(path);
  const Path folder = fs::absolute(path).parent_path();
  const Path beside = folder / (path.stem().string() + "-inputs");
  const auto moved = [&](const std::string& name) -> std::string {
    const Path now = inputs.resolve(name).lexically_normal();
    if (!inputs.tree.empty() && now.string().starts_with(inputs.tree.string()))
      return (copy_tree_beside(inputs.tree, beside) / now.lexically_relative(inputs.tree)).lexically_relative(folder);
    if (inputs.unpacked.contains(name)) return copy_beside(now, beside).lexically_relative(folder);
    // An absolute path stays so, unless it lies in the new folder or below.
    const Path relative = fs::proximate(inputs.resolve(name), folder);
    return Path(name).is_relative() || !relative.string().starts_with("..") ? relative.string() : name;
  };
  for (Step& step : experiment.steps) {
    for (const std::string* file : files_named_by(step)) const_cast<std::string&>(*file) = moved(*file);
    auto* launch = std::get_if<LaunchStep>(&step);
    if (launch == nullptr) continue;
    std::vector<std::string>& options = launch->options;
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (i > 0 && options[i - 1] == "-I") options[i] = moved(options[i]);
      if (options[i].starts_with("-I") && options[i] != "-I")
        options[i] = "-I" + moved(std::string(trimmed(options[i].substr(2))));
    }
  }
  save_text(path, experiment_text(experiment));
}

}  // namespace bufscope

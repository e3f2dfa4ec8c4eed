#include "core/programs/program_sources.hpp"

#include <regex>

#include "core/compilers/kernel_names.hpp"
#include "core/findings/call_text.hpp"
#include "core/programs/layouts.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/simulator/ptx/files.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_source_file_bytes = Int64{16} << 20;
/// Regular expressions recurse once for each character.
constexpr std::size_t max_matched = 400;

using SourceTexts = std::map<std::string, std::string, std::less<>>;

/// From the start of that line on.
std::string_view from_line(std::string_view text, int line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line) text.remove_prefix(text.find('\n') + 1);
  return text;
}

/// The last name in the first argument, as `d_image` in `((void**)&d_image, size)`; empty for none.
std::string variable_in(std::string_view arguments) {
  static const std::regex variable(R"(([A-Za-z_](\w|\.|->|\[[^\]]*\])*)[\s)]*$)");
  // The first argument ends at a comma, or where its call does.
  const std::string_view rest = arguments.substr(1, max_matched);
  std::size_t end = 0;
  for (int depth = 0; end < rest.size() && (depth > 0 || (rest[end] != ',' && rest[end] != ')')); ++end) {
    if (rest[end] == '(') ++depth;
    if (rest[end] == ')') --depth;
  }
  const std::string argument(rest.substr(0, end));
  std::smatch found;
  return std::regex_search(argument, found, variable) ? found.str(1) : "";
}

/// One for each call of `function` that starts in the first line of `text`. The headers' C++ wrappers call other
/// functions than the source names, and Thrust's vectors name none.
std::vector<std::string> variables_in_calls(std::string_view text, std::string_view function) {
  static const std::regex allocating(R"(\bcuda\w*(Malloc|Alloc)\w*\s*(?=\())");
  static const std::regex vector(R"(_vector\s*<.*?>\s*(\w+)\s*[({=])");
  const std::string line(text.substr(0, std::min(text.find('\n'), max_matched)));
  std::vector<std::string> variables;
  for (std::size_t at = line.find(function); at != std::string::npos; at = line.find(function, at + 1)) {
    const std::size_t open = text.find_first_not_of(" \t", at + function.size());
    if (open != std::string_view::npos && text[open] == '(') variables.push_back(variable_in(text.substr(open)));
  }
  if (!variables.empty() || function.find("lloc") == std::string_view::npos) return variables;
  for (std::sregex_iterator call(line.begin(), line.end(), allocating), end; call != end; ++call) {
    const bool is_for_the_host = call->str().find("Host") != std::string::npos;
    if (is_for_the_host == (function.find("Host") != std::string_view::npos))
      variables.push_back(variable_in(text.substr(call->position() + call->length())));
  }
  for (std::sregex_iterator made(line.begin(), line.end(), vector), end; made != end; ++made)
    variables.push_back(made->str(1));
  return variables;
}

/// The variable in `cl_mem image = clCreateBuffer(…`, `cl::Buffer image(…` or a script's `image = …`.
std::vector<std::string> variable_assigned_in(std::string_view text) {
  static const std::regex assignment(
      R"(^\s*(?:[\w:]+\s+)*([A-Za-z_](?:\w|\.|->|\[[^\]]*\])*)\s*=[^=]|cl::\w+\s+(\w+)\s*[({])");
  const std::string line(text.substr(0, std::min(text.find('\n'), max_matched)));
  static const std::regex allocating("Buffer|Image|to_device|array|alloc|empty|zeros");
  std::vector<std::string> statements = split(line, ";");
  if (statements.size() > 1)
    std::erase_if(statements, [](const std::string& one) { return !std::regex_search(one, allocating); });
  if (statements.empty()) statements = {line};
  std::vector<std::string> variables;
  for (const std::string& statement : statements) {
    std::smatch found;
    if (std::regex_search(statement, found, assignment)) variables.push_back(found.str(1) + found.str(2));
  }
  return variables;
}

/// "d_a." for a frame in a constructor or a method whose caller reads `Array<float> d_a(n)` or `d_a.resize(n)`.
std::string owner_of(const Recording& recording, const StackFrame& frame, const SourceTexts& texts) {
  static const std::regex member(R"(::(\w+)$)");
  const std::string function(recording.text(frame.function).substr(0, max_matched));
  std::smatch found;
  if (frame.caller == FrameId{} || !std::regex_search(function, found, member)) return {};
  const StackFrame& caller = recording.frame(frame.caller);
  const auto text = texts.find(recording.text(caller.file));
  if (text == texts.end()) return {};
  const std::string_view rest = from_line(text->second, caller.line);
  const std::string line(rest.substr(0, std::min(rest.find('\n'), max_matched)));
  const std::regex use(
      fmt::format(R"(\b{0}\b\s*(?:<.*?>)?\s*(\w+)\s*[({{;](?!.*\)\s*,)|(\w+)(?:\.|->){0}\s*\()", found.str(1)));
  const std::sregex_iterator first(line.begin(), line.end(), use);
  return std::distance(first, {}) == 1 ? first->str(1) + first->str(2) + '.' : "";
}

void label_objects(Recording& recording, const SourceTexts& texts) {
  std::map<std::tuple<TextId, int, TextId>, std::vector<RecordedObject*>> made_in_line;
  for (RecordedObject& object : recording.objects) {
    const StackFrame* frame = object.kind == ObjectKind::variable ? nullptr : site_frame(recording, object.made);
    if (frame != nullptr)
      made_in_line[{frame->file, frame->line, recording.step_at(object.made)->function}].push_back(&object);
  }
  for (const auto& [place, objects] : made_in_line) {
    const auto [file, line, function] = place;
    const auto text = texts.find(recording.text(file));
    if (text == texts.end()) continue;
    const bool is_returned = is_a_script(text->first) || recording.is_opencl_call(objects.front()->made);
    if (is_returned && !is_memory(objects.front()->kind)) continue;
    const std::vector<std::string> variables =
        is_returned ? variable_assigned_in(from_line(text->second, line))
                    : variables_in_calls(from_line(text->second, line), recording.text(function));
    // Calls that share a line take turns. If some were skipped, nothing tells which.
    if (variables.empty() || objects.size() % variables.size() != 0) continue;
    std::map<FrameId, std::string> owners;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const StackFrame& frame = *site_frame(recording, objects[i]->made);
      if (!owners.contains(frame.caller)) owners[frame.caller] = owner_of(recording, frame, texts);
      const std::string& variable = variables[i % variables.size()];
      if (!variable.empty()) objects[i]->label = owners[frame.caller] + variable;
    }
  }
}

/// From declarations such as `__device__ float table[8][64]`.
void type_variables(Recording& recording, const SourceTexts& texts) {
  static const std::regex declaration(
      R"(__(?:device|constant|managed)__\s+([\w ]+?)\s+(\w+)\s*(?:\[[^\]]*\]\[(\d{1,6})\])?\s*[\[=;])");
  std::map<std::string, std::pair<ElementType, Int64>> declared;
  for (const auto& file : texts) {
    for (const std::string& line : split(file.second, "\n")) {
      std::smatch found;
      if (line.size() > max_matched || line.find("__ ") == std::string::npos ||
          !std::regex_search(line, found, declaration))
        continue;
      if (const std::optional<ElementType> type = sim::element_type_behind(found.str(1) + '*'))
        declared[found.str(2)] = {*type, found[3].matched ? std::stoi(found.str(3)) : 0};
    }
  }
  for (RecordedObject& object : recording.objects) {
    const auto found = declared.find(object.name);
    if (object.kind != ObjectKind::variable || found == declared.end() || object.basis != LayoutBasis::none) continue;
    const auto [type, columns] = found->second;
    const Int64 size = object.footprint.size_bytes;
    const Int64 pitch = columns * type.size_bytes();
    if (!object.layout || size % type.size_bytes() != 0) continue;
    object.layout = without_rows(type, size);
    if (pitch == 0 || size % pitch != 0) continue;
    object.layout = whole_rows(type, pitch, size);
    object.basis = LayoutBasis::names;
  }
}

/// The declarations of its parameters; none unless exactly one definition has that many.
std::vector<std::string> parameters_of(std::string_view kernel, Int64 count, const SourceTexts& texts) {
  kernel = kernel.substr(0, kernel.find('<'));
  kernel.remove_prefix(kernel.rfind(':') + 1);
  std::set<std::vector<std::string>> found;
  for (const auto& file : texts) {
    for (const KernelDefinition& definition : definitions_of(file.second, kernel)) {
      if (std::ssize(definition.parameters) == count) found.insert(definition.parameters);
    }
  }
  return found.size() == 1 ? *found.begin() : std::vector<std::string>();
}

/// Those of `def name(…)`; none unless exactly one script defines it.
std::vector<std::string> parameters_in_script(std::string_view name, const SourceTexts& texts) {
  const std::string start = fmt::format("def {}(", name);
  std::set<std::vector<std::string>> found;
  for (const auto& [path, text] : texts) {
    for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
      std::vector<std::string> names =
          sim::split_list(text.substr(at + start.size(), text.find(')', at) - at - start.size()));
      for (std::string& one : names) one = trimmed(one.substr(0, one.find_first_of(":=")));
      found.insert(std::move(names));
    }
  }
  return found.size() == 1 ? *found.begin() : std::vector<std::string>();
}

/// Turns a logged "#2.shape[0]" into "image.shape[0]".
void name_script_arguments(Recording& recording, const SourceTexts& texts) {
  std::map<std::pair<TextId, TextId>, TextId> named;
  for (const Launch& launch : recording.launches) {
    for (LaunchArgument& argument : std::span(recording.arguments).subspan(launch.first_argument, launch.arguments)) {
      if (!recording.text(argument.name).starts_with('#')) continue;
      TextId& name = named[{launch.name, argument.name}];
      if (name == TextId{}) {
        const std::string logged(recording.text(argument.name));
        const std::size_t dot = std::min(logged.find('.'), logged.size());
        const auto number = static_cast<std::size_t>(parse_number(logged.substr(1, dot - 1)).value_or(0));
        const std::vector<std::string> names = parameters_in_script(recording.kernel_of(launch), texts);
        recording.texts.push_back((number < names.size() ? names[number] : fmt::format("argument{}", number + 1)) +
                                  logged.substr(dot));
        name = TextId{static_cast<Int32>(recording.texts.size())};
      }
      argument.name = name;
    }
  }
}

void name_arguments(Recording& recording, const SourceTexts& texts) {
  static const std::regex declaration(R"(([\s\S]*[\s*&])(\w+)\s*(=[\s\S]*)?)");
  const auto add_text = [&](std::string_view words) {
    recording.texts.emplace_back(trimmed(words));
    return TextId{static_cast<Int32>(recording.texts.size())};
  };
  std::map<std::pair<TextId, Int32>, std::vector<LaunchArgument>> declared;
  for (const Launch& launch : recording.launches) {
    if (launch.arguments == 0 || recording.arguments[launch.first_argument].name != TextId{}) continue;
    const auto [entry, is_new] = declared.try_emplace({launch.name, launch.arguments});
    for (const std::string& parameter :
         is_new ? parameters_of(recording.kernel_of(launch), launch.arguments, texts) : std::vector<std::string>()) {
      std::smatch parts;
      const bool is_plain = parameter.size() < max_matched && std::regex_match(parameter, parts, declaration);
      entry->second.push_back(is_plain ? LaunchArgument{.name = add_text(parts.str(2)), .type = add_text(parts.str(1))}
                                       : LaunchArgument());
    }
    for (std::size_t i = 0; i < entry->second.size(); ++i) {
      LaunchArgument& argument = recording.arguments[launch.first_argument + i];
      argument.name = entry->second[i].name;
      if (argument.type == TextId{}) argument.type = entry->second[i].type;
    }
  }
}

}  // namespace

bool is_a_script(const Path& file) { return lower_case(file.extension().string()) == ".py"; }

bool is_a_program(std::string_view source) {
  static const std::regex definition(R"((^|\n)[ \t]*((int|auto)\s+)?main\s*\()");
  for (std::size_t at = source.find("main"); at != std::string_view::npos; at = source.find("main", at + 1)) {
    const std::size_t start = source.rfind('\n', at) + 1;
    if (at - start > max_matched) continue;
    const std::string line(without_byte_order_mark(source.substr(start, at - start + 20)));
    if (std::regex_search(line, definition)) return true;
  }
  return false;
}

void add_sources(Recording& recording, ContentsWriter& contents, std::set<std::string> paths,
                 const std::map<std::string, std::string>& unfiled) {
  for (const StackFrame& frame : recording.frames) {
    if (frame.line > 0 && recording.text(frame.file).starts_with('/')) paths.emplace(recording.text(frame.file));
  }
  SourceTexts texts;
  std::set<Path> embedded;
  for (const std::string& path : paths) {
    std::error_code unreadable;
    if (sim::is_library_file(path) || !std::filesystem::is_regular_file(path, unreadable)) continue;
    try {
      const std::string& text = texts[path] = read_text(path, max_source_file_bytes);
      const Path plain = Path(path).lexically_normal();
      if (embedded.insert(plain).second)
        recording.add(EmbeddedFile{EmbeddedFile::Role::source, plain.filename(),
                                   contents.add(std::as_bytes(std::span(text))), plain});
    } catch (const InputError& error) {
      recording.program->notes.push_back(fmt::format("A source file is left out: {}.", error.what()));
    }
  }
  for (const auto& [name, text] : unfiled)
    recording.add(EmbeddedFile{EmbeddedFile::Role::source, name, contents.add(std::as_bytes(std::span(text))), name});
  label_objects(recording, texts);
  type_variables(recording, texts);
  name_script_arguments(recording, texts);
  name_arguments(recording, texts);
}

}  // namespace bufscope

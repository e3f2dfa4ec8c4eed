#include "core/compilers/opencl_program.hpp"

#include <fmt/format.h>

#include <future>
#include <optional>

#include "core/compilers/clang.hpp"
#include "core/compilers/options.hpp"
#include "core/simulator/ptx/parser.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope::sim {
namespace {

/// The items of the list that `definition` refers to as `!key !N`. Strings lose their quotes, and numbers their type.
std::vector<std::string> metadata(std::string_view ir, std::string_view definition, const std::string& key) {
  const auto named = definition.find("!" + key + " ");
  if (named == std::string_view::npos) return {};
  definition.remove_prefix(named + key.size() + 2);
  const std::string start = fmt::format("\n{} = !{{", definition.substr(0, definition.find(' ')));
  std::string_view list = ir.substr(std::min(ir.find(start), ir.size() - start.size()) + start.size());
  list = list.substr(0, list.find("}\n"));
  std::vector<std::string> items;
  while (list.size() > 2) {
    const bool is_string = list.starts_with("!\"");
    list.remove_prefix(is_string ? 2 : 4);
    const std::size_t length = std::min(list.find(is_string ? '"' : ','), list.size());
    items.emplace_back(list.substr(0, length));
    list.remove_prefix(std::min(length + (is_string ? 3 : 2), list.size()));
  }
  return items;
}

/// "float4*" for "float __attribute__((ext_vector_type(4)))*"
std::string with_plain_vectors(std::string type) {
  const std::string_view attribute = " __attribute__((ext_vector_type(";
  if (const std::size_t at = type.find(attribute); at != std::string::npos)
    type.erase(type.find(")))", at), 3).erase(at, attribute.size());
  return type;
}

/// A unit as clang takes it.
struct Prepared {
  std::string text;
  std::vector<std::string> options;
};

/// Its headers go to `folder`.
Prepared prepare(const OpenclUnit& unit, const Path& folder) {
  OwnSource source{.options = usable_options(opencl_option_words(unit.options), UnknownOptions::leave_out)};
  std::string name = unit.name;
  std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
  Prepared prepared{fmt::format("{}#line {} \"{}\"\n{}\n", source.prepared_text(), unit.first_line, name,
                                without_byte_order_mark(unit.text))};
  for (const auto& [header, text] : unit.headers) {
    const Path path = folder / ("/" / Path(header)).lexically_normal().relative_path();
    std::filesystem::create_directories(path.parent_path());
    save_text(path, text);
  }
  if (!unit.headers.empty()) prepared.options.push_back("-I" + folder.string());
  prepared.options.push_back("-I" + unit.folder.string());
  for (const std::string& option : source.options) {
    if (option.starts_with("-I")) prepared.options.push_back("-I" + (unit.folder / option.substr(2)).string());
    const bool is_a_vendors = option.starts_with("-cl-nv-") || option.starts_with("-cl-intel-");
    if (option == "-w" || (option.starts_with("-cl-") && !is_a_vendors)) prepared.options.push_back(option);
  }
  return prepared;
}

}  // namespace

OpenclKernel kernel_in_ir(const std::string& ir, const Function& entry) {
  std::string_view definition;
  for (std::size_t at = ir.find(" @" + entry.name + "("); at != std::string::npos && !definition.starts_with("define");
       at = ir.find(" @" + entry.name + "(", at + 1)) {
    const std::size_t start = ir.rfind('\n', at) + 1;
    definition = std::string_view(ir).substr(start, ir.find('\n', at) - start);
  }
  const auto facts = [&](const char* key) {
    std::vector<std::string> items = metadata(ir, definition, std::string("kernel_arg_") + key);
    items.resize(entry.parameters.size());
    return items;
  };
  const auto name = facts("name");
  const auto type = facts("type");
  const auto base_type = facts("base_type");
  const auto space = facts("addr_space");
  const auto access = facts("access_qual");
  const auto qualifiers = facts("type_qual");
  OpenclKernel kernel{{entry.name}};
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    using Kind = Parameter::Kind;
    const char* memory = space[i] == "3"   ? "local"
                         : space[i] == "2" ? "constant"
                         : space[i] == "0" ? "private"
                                           : "global";
    const ParameterWords& words =
        kernel.words.emplace_back(ParameterWords{type[i], with_plain_vectors(base_type[i]), memory, qualifiers[i]});
    Parameter parameter{name[i], type[i], Kind::aggregate, std::nullopt,
                        entry.scopes[0].variables.at(entry.parameters[i]).size_bytes()};
    if (base_type[i] == "sampler_t") {
      parameter.kind = Kind::sampler;
    } else if (access[i] != "none") {
      parameter.kind = Kind::image;
      parameter.type = base_type[i];
      parameter.is_writable = access[i] != "read_only";
    } else if (words.space != "private") {
      point_into(words.space, qualifiers[i].find("const") != std::string::npos, parameter);
    } else if (opencl_scalars.contains(base_type[i])) {
      parameter.kind = Kind::number;
      parameter.scalar = opencl_scalars.at(base_type[i]);
    }
    kernel.signature.parameters.push_back(parameter);
  }
  if (const auto sides = metadata(ir, definition, "reqd_work_group_size"); sides.size() == 3)
    kernel.signature.required_block = {std::stoll(sides[0]), std::stoll(sides[1]), std::stoll(sides[2])};
  return kernel;
}

OpenclProgram build_opencl_program(const std::vector<OpenclUnit>& units, bool links) {
  const TemporaryFolder folder;
  std::vector<Prepared> prepared;
  prepared.reserve(units.size());
  for (const OpenclUnit& unit : units)
    prepared.push_back(prepare(unit, folder.path() / std::to_string(prepared.size())));

  std::future<std::vector<CompilerOutput>> describing = std::async(std::launch::async, [&] {
    std::vector<CompilerOutput> all;
    all.reserve(prepared.size());
    for (const Prepared& unit : prepared) all.push_back(describe_opencl(unit.text, unit.options));
    return all;
  });
  OpenclProgram program;
  if (links) {
    std::vector<std::string> options = prepared.front().options;
    for (std::size_t i = 1; i < prepared.size(); ++i) {
      const Path part = folder.path() / fmt::format("{}.bc", i);
      save_text(part, opencl_to_bitcode(prepared[i].text, prepared[i].options));
      options.insert(options.end(), {"-Xclang", "-mlink-bitcode-file", "-Xclang", part});
    }
    program.ptx = opencl_to_ptx(prepared.front().text, options);
  }
  const std::vector<CompilerOutput> described = describing.get();
  for (const CompilerOutput& ir : described) program.log += ir.log;
  if (!links) return program;

  const Module module = parse_ptx(program.ptx, units.front().name);
  for (const std::string& name : kernel_names_in(module)) {
    for (const CompilerOutput& ir : described) {
      const OpenclKernel kernel = kernel_in_ir(ir.text, module.functions.at(name));
      if (kernel.words.empty() || !kernel.words.front().type.empty()) program.kernels.try_emplace(name, kernel);
    }
  }
  return program;
}

}  // namespace bufscope::sim

#include "core/lab/runner/kernel_files.hpp"

#include <regex>
#include <set>

namespace bufscope {
namespace {

/// Many kernels get their types and sizes from the program that builds them.
std::string advice_on_macros(const std::string& log) {
  static const std::regex unknown(
      R"((?:unknown type name|undeclared identifier|identifier) ['"]([A-Z]\w*|\w+T\d?)['"])");
  std::set<std::string> options;
  for (std::sregex_iterator at(log.begin(), log.end(), unknown), end; at != end; ++at)
    options.insert("-D" + at->str(1) + "=…");
  return options.empty() ? ""
                         : fmt::format("if its program defines macros for it, add them to the options: {}\n",
                                       join({options.begin(), options.end()}, " "));
}

}  // namespace

const OwnProgram& compile_step(const LaunchStep& step, const Inputs& inputs, ProgramCache& programs,
                               const std::vector<std::string>& other_kernels) {
  OwnSource source = read_source(step, inputs);
  source.other_kernels = other_kernels;
  return in_field("source", [&]() -> const OwnProgram& {
    try {
      return programs.get(source);
    } catch (const InputError& error) {
      const std::string log = error.what();
      refuse("{}: {}{}", step.source, advice_on_macros(log), log);
    }
  });
}

// An OpenCL file is compiled for one kernel at a time.
std::string KernelFiles::key_of(const LaunchStep& step) const {
  return fmt::format("{}\n{}\n{}", inputs_.resolve(step.source).lexically_normal().string(), join(step.options, " "),
                     backend_for(step.source) == "cuda" ? "" : step.kernel);
}

KernelFiles::Loaded KernelFiles::load(const LaunchStep& step) {
  const std::string key = key_of(step);
  std::set<std::string> others;
  for (const Step& any : experiment_.steps) {
    const auto* launch = std::get_if<LaunchStep>(&any);
    if (launch != nullptr && launch->kernel != step.kernel && !launch->source.empty() && key_of(*launch) == key)
      others.insert(launch->kernel);
  }
  const OwnProgram& own = compile_step(step, inputs_, programs_, {others.begin(), others.end()});
  if (!own.has_variables) return {own, *own.program, own.entry, own.variables};

  if (!files_.contains(key)) files_[key] = {own.program->load_again(), own};
  const SharedFile& file = files_.at(key);
  const auto other = file.first.other_entries.find(step.kernel);
  return {own, *file.program, other == file.first.other_entries.end() ? own.entry : other->second,
          file.first.variables};
}

const FileVariable& variable_named(const std::vector<FileVariable>& variables, const std::string& name) {
  // A mangled symbol has each part of the name after its length.
  std::string mangled;
  for (const std::string& part : split(name, ":")) mangled += std::to_string(part.size()) + part;
  std::vector<const FileVariable*> found;
  std::vector<std::string> names;
  for (const FileVariable& variable : variables) {
    if (variable.symbol == name) return variable;
    if (variable.name == name.substr(name.rfind(':') + 1) && variable.symbol.find(mangled) != std::string::npos)
      found.push_back(&variable);
    names.push_back(variable.name);
  }
  if (found.size() > 1) refuse("{} variables are called {}. Put the namespace before the name", found.size(), name);
  if (found.empty())
    refuse("the file has no __device__ or __constant__ variable {}. It has {}", name,
           names.empty() ? "none" : join(names));
  return *found.front();
}

ByteMask assign(const OwnArgument& value, const FileVariable& variable, const DeviceMemory* memory,
                const BuffersByName& buffers, const Inputs& inputs) {
  try {
    if (memory == nullptr) refuse("no kernel uses it, so the compiler has left it out");
    EncodedValue encoded = value.kind == OwnArgument::Kind::file ? read_value(inputs.resolve(value.text), variable.type)
                                                                 : encode_value(value, variable.type, buffers, false);
    encoded.given.for_each_run(0, encoded.given.size(), [&](Int64 begin, Int64 end) {
      memory->write(begin, ByteView(encoded.bytes).subspan(begin, end - begin));
    });
    return std::move(encoded.given);
  } catch (const InputError& error) {
    refuse("{}: {}", variable.name, error.what());
  }
}

}  // namespace bufscope

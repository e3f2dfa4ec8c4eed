#include "core/device/opencl/shifted_kernel.hpp"

#include "core/compilers/kernel_names.hpp"
#include "core/support/error.hpp"

namespace bufscope {

OwnSource with_shifted_pointers(OwnSource source, const Signature& signature, const std::vector<std::size_t>& places) {
  std::string parameters;
  std::string statements;
  for (const std::size_t place : places) {
    const Parameter& pointer = signature.parameters[place];
    parameters += fmt::format(", long bufscope_offset_{}", place);
    statements += fmt::format(" {0} = ({1} void*)(({1} char*){0} + bufscope_offset_{2});", pointer.name,
                              pointer.type.starts_with("constant") ? "constant" : "global", place);
  }
  const std::vector<KernelDefinition> definitions = definitions_of(source.text, source.kernel);
  if (definitions.empty()) refuse("{} is defined in a header or by a macro", source.kernel);
  for (auto definition = definitions.rbegin(); definition != definitions.rend(); ++definition) {
    source.text.insert(definition->body_start, statements);
    source.text.insert(definition->parameters_end, parameters);
  }
  return source;
}

}  // namespace bufscope

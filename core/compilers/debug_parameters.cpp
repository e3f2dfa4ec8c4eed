#include "core/compilers/debug_parameters.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <memory>

namespace bufscope::cuda {
namespace {

std::string text_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text == nullptr ? "" : text;
}

/// Nothing for void.
std::optional<Dwarf_Die> type_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  return dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr ? std::nullopt
                                                                                                 : std::optional(type);
}

std::string spelling(std::optional<Dwarf_Die> type) {
  if (!type) return "void";
  const int tag = dwarf_tag(&*type);
  if (tag == DW_TAG_pointer_type) return spelling(type_of(*type)) + "*";
  if (std::string name = text_of(*type, DW_AT_name); !name.empty()) return name;
  const std::string inner = spelling(type_of(*type));
  return tag == DW_TAG_const_type && !inner.ends_with('*') ? "const " + inner : inner;
}

std::optional<Scalar> scalar_of(Dwarf_Die type, Int64 size) {
  const std::string name = text_of(type, DW_AT_name);
  if (name == "__half") return Scalar::f16;
  if (name == "__nv_bfloat16") return Scalar::bf16;
  Dwarf_Attribute attribute;
  Dwarf_Word encoding = DW_ATE_signed;
  if (dwarf_tag(&type) != DW_TAG_enumeration_type &&
      dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0)
    return std::nullopt;
  const ScalarKind kind = encoding == DW_ATE_float                                      ? ScalarKind::floating
                          : encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? ScalarKind::signed_integer
                                                                                        : ScalarKind::unsigned_integer;
  for (const Scalar scalar : all_scalars) {
    if (kind_of(scalar) == kind && size_bytes(scalar) == size) return scalar;
  }
  return std::nullopt;
}

void describe_parameter(Dwarf_Die die, Parameter& parameter) {
  std::optional<Dwarf_Die> type = type_of(die);
  Dwarf_Die plain;
  if (!type || dwarf_peel_type(&*type, &plain) != 0) return;
  parameter.name = text_of(die, DW_AT_name);
  parameter.type = spelling(type);
  if (parameter.type.ends_with("cudaTextureObject_t") || parameter.type.ends_with("cudaSurfaceObject_t")) {
    parameter.kind = Parameter::Kind::image;
  } else if (dwarf_tag(&plain) == DW_TAG_pointer_type) {
    parameter.kind = Parameter::Kind::pointer;
  } else {
    parameter.scalar = scalar_of(plain, parameter.size_bytes);
    parameter.kind = parameter.scalar ? Parameter::Kind::number : Parameter::Kind::aggregate;
  }
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent, int tag) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == tag) children.push_back(child);
  }
  return children;
}

}  // namespace

void add_debug_information(std::string cubin, const std::string& entry, Signature& signature) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(cubin.data(), cubin.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr; dwarf_get_units(dwarf.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    for (const Dwarf_Die function : children_of(unit, DW_TAG_subprogram)) {
      // Unlinked code has a prefix on the names that are private to its file.
      const std::string name = text_of(function, DW_AT_MIPS_linkage_name) + text_of(function, DW_AT_linkage_name);
      if (name != entry && !(name.starts_with("__nv_static_") && name.ends_with('_' + entry))) continue;
      const std::vector<Dwarf_Die> parameters = children_of(function, DW_TAG_formal_parameter);
      if (parameters.size() != signature.parameters.size()) continue;
      for (std::size_t i = 0; i < parameters.size(); ++i) describe_parameter(parameters[i], signature.parameters[i]);
    }
  }
}

}  // namespace bufscope::cuda

#include "core/compilers/debug_types.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <memory>
#include <span>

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

std::vector<Dwarf_Die> children_of(Dwarf_Die parent, std::initializer_list<int> tags) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (std::ranges::count(tags, dwarf_tag(&child)) > 0) children.push_back(child);
  }
  return children;
}

std::optional<Int64> number_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) != 0) return std::nullopt;
  return static_cast<Int64>(number);
}

/// Nothing for a static member. A union's members state none.
std::optional<Int64> offset_of(Dwarf_Die member, bool in_union) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_attr(&member, DW_AT_data_member_location, &attribute) == nullptr)
    return in_union ? std::optional<Int64>(0) : std::nullopt;
  if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1) return std::nullopt;
  return static_cast<Int64>(operations->number);
}

ValueType value_type_of(Dwarf_Die declaration);

ValueType array_type(Dwarf_Die array) {
  ValueType type = value_type_of(array);
  const std::vector<Dwarf_Die> sides = children_of(array, {DW_TAG_subrange_type});
  for (auto side = sides.rbegin(); side != sides.rend(); ++side) {
    const Int64 count = number_of(*side, DW_AT_count).value_or(number_of(*side, DW_AT_upper_bound).value_or(-1) + 1);
    type = {.size_bytes = count * type.size_bytes, .count = count, .members = {type}};
  }
  return type;
}

void add_members(Dwarf_Die record, ValueType& type) {
  for (Dwarf_Die member : children_of(record, {DW_TAG_inheritance, DW_TAG_member})) {
    const std::optional<Int64> offset = offset_of(member, type.is_union);
    if (!offset) continue;
    ValueType part = dwarf_hasattr(&member, DW_AT_bit_size) != 0 ? ValueType() : value_type_of(member);
    part.name = text_of(member, DW_AT_name);
    part.offset_bytes = *offset;
    // A base class's members count as the class's own.
    const bool is_base = dwarf_tag(&member) == DW_TAG_inheritance || part.name.starts_with("__b_");
    for (ValueType& inherited : is_base ? std::span(part.members) : std::span<ValueType>()) {
      inherited.offset_bytes += *offset;
      type.members.push_back(inherited);
    }
    if (!is_base && *offset + part.size_bytes <= type.size_bytes) type.members.push_back(part);
  }
}

/// Of a parameter, a variable, a member, or an array's elements.
ValueType value_type_of(Dwarf_Die declaration) {
  std::optional<Dwarf_Die> declared = type_of(declaration);
  Dwarf_Die plain;
  if (!declared || dwarf_peel_type(&*declared, &plain) != 0) return {};
  const int tag = dwarf_tag(&plain);
  if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) return {.size_bytes = 8, .is_pointer = true};
  if (tag == DW_TAG_array_type) return array_type(plain);
  ValueType type{.size_bytes = std::max(dwarf_bytesize(&plain), 0), .is_union = tag == DW_TAG_union_type};
  type.scalar = scalar_of(plain, type.size_bytes);
  if (!type.scalar) add_members(plain, type);
  return type;
}

/// Returns false for a union or a bit field, whose unused bytes the type does not tell.
bool clear_fields(const ValueType& type, Int64 offset, std::vector<bool>& padding) {
  if (type.is_union || type.size_bytes == 0 || offset + type.size_bytes > std::ssize(padding)) return false;
  if (type.scalar || type.is_pointer) std::fill_n(padding.begin() + offset, type.size_bytes, false);
  for (const ValueType& member : type.members) {
    for (Int64 i = 0; i < std::max<Int64>(type.count, 1); ++i) {
      if (!clear_fields(member, offset + member.offset_bytes + i * member.size_bytes, padding)) return false;
    }
  }
  return true;
}

/// A pointer to integers may stand for any type.
std::vector<bool> padding_behind(Dwarf_Die parameter) {
  constexpr Int64 max_struct_bytes = Int64{1} << 20;
  std::optional<Dwarf_Die> declared = type_of(parameter);
  Dwarf_Die pointer;
  if (!declared || dwarf_peel_type(&*declared, &pointer) != 0) return {};
  const ValueType pointee = value_type_of(pointer);
  if ((pointee.scalar && is_integer(*pointee.scalar)) || pointee.size_bytes <= 1 ||
      pointee.size_bytes > max_struct_bytes)
    return {};
  std::vector<bool> padding(pointee.size_bytes, true);
  const bool is_known = clear_fields(pointee, 0, padding) && std::ranges::count(padding, false) > 0;
  return is_known ? padding : std::vector<bool>();
}

void describe_parameter(Dwarf_Die die, Parameter& parameter) {
  const ValueType type = value_type_of(die);
  if (type.size_bytes == 0) return;
  parameter.name = text_of(die, DW_AT_name);
  parameter.type = spelling(type_of(die));
  parameter.scalar = type.scalar;
  const bool is_surface = parameter.type.ends_with("cudaSurfaceObject_t") || parameter.type.ends_with("CUsurfObject");
  if (is_surface || parameter.type.ends_with("cudaTextureObject_t") || parameter.type.ends_with("CUtexObject")) {
    parameter.kind = Parameter::Kind::image;
    parameter.is_writable = is_surface;
  } else if (type.is_pointer) {
    parameter.kind = Parameter::Kind::pointer;
    parameter.pointee_padding = padding_behind(die);
  } else if (type.scalar) {
    parameter.kind = Parameter::Kind::number;
  } else {
    parameter.kind = Parameter::Kind::aggregate;
    if (type.size_bytes == parameter.size_bytes) parameter.fields = type;
  }
}

/// Unlinked code has a prefix on the names that are private to its file.
bool has_symbol(Dwarf_Die die, const std::string& symbol) {
  const std::string name = text_of(die, DW_AT_MIPS_linkage_name) + text_of(die, DW_AT_linkage_name);
  return name == symbol || (name.starts_with("__nv_static_") && name.ends_with('_' + symbol));
}

void describe_all_in(Dwarf_Die scope, CompiledKernel& kernel) {
  for (const Dwarf_Die die : children_of(scope, {DW_TAG_variable})) {
    for (FileVariable& variable : kernel.variables) {
      if (!has_symbol(die, variable.symbol)) continue;
      if (const ValueType type = value_type_of(die); type.size_bytes == variable.type.size_bytes) variable.type = type;
    }
  }
  std::vector<Parameter>& parameters = kernel.signature.parameters;
  for (const Dwarf_Die die : children_of(scope, {DW_TAG_subprogram, DW_TAG_namespace, DW_TAG_lexical_block})) {
    describe_all_in(die, kernel);
    const std::vector<Dwarf_Die> declared = children_of(die, {DW_TAG_formal_parameter});
    if (!has_symbol(die, kernel.entry) || declared.size() != parameters.size()) continue;
    for (std::size_t i = 0; i < declared.size(); ++i) describe_parameter(declared[i], parameters[i]);
  }
}

}  // namespace

void add_debug_information(std::string cubin, CompiledKernel& kernel) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(cubin.data(), cubin.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr; dwarf_get_units(dwarf.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;)
    describe_all_in(unit, kernel);
}

}  // namespace bufscope::cuda

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/element_type.hpp"
#include "core/recording/device_info.hpp"

namespace bufscope {

namespace sim {
struct Function;
struct Module;
}  // namespace sim

struct Parameter {
  enum class Kind {
    pointer,
    local_pointer,
    number,
    aggregate,  ///< A struct or a vector, passed by value.
    image,      ///< Or a sampler, a texture or a surface.
    unknown,    ///< PTX gives only a size.
  };

  std::string name;
  std::string type;  ///< As the source spells it.
  Kind kind = Kind::unknown;
  std::optional<Scalar> scalar;  ///< Of a number.
  Int64 size_bytes = 0;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::optional<Dim3> required_block;  ///< The only block that it may be launched with, if it names one.
};

/// OpenCL C's scalar types by name.
inline const std::map<std::string, Scalar> opencl_scalars{
    {"uchar", Scalar::u8}, {"char", Scalar::i8},   {"ushort", Scalar::u16}, {"short", Scalar::i16},
    {"uint", Scalar::u32}, {"int", Scalar::i32},   {"ulong", Scalar::u64},  {"long", Scalar::i64},
    {"half", Scalar::f16}, {"float", Scalar::f32}, {"double", Scalar::f64}};

/// Makes it a pointer into "global", "local" or "constant" memory, and puts that before its type.
void point_into(std::string_view space, bool is_const, Parameter& parameter);
/// Throws InputError, listing `kernels`, unless `wanted` is among them.
void check_kernel_name(const std::vector<std::string>& kernels, const std::string& wanted);

[[nodiscard]] std::vector<std::string> kernel_names_in(const sim::Module& module);
/// PTX gives the parameters' sizes, and tells floating-point numbers and structs from the rest.
[[nodiscard]] Signature signature_in_ptx(const sim::Function& entry);

/// "int width"
[[nodiscard]] std::string describe(const Parameter& parameter);

[[nodiscard]] std::vector<std::string> describe_parameters(const Signature& signature);
/// "scale(global float* dst, int width)"
[[nodiscard]] std::string describe(const Signature& signature);

}  // namespace bufscope

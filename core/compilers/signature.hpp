// A kernel's parameters and a file's variables, with their types.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/element_type.hpp"
#include "core/geometry/launch_shape.hpp"

namespace bufscope {

namespace sim {
struct Function;
struct Module;
}  // namespace sim

/// How a value lies in memory. With no scalar and no members, only its size is known.
struct ValueType {
  std::string name;  ///< This and the offset are of a member.
  Int64 offset_bytes = 0;
  Int64 size_bytes = 0;
  std::optional<Scalar> scalar;
  bool is_pointer = false;
  bool is_union = false;
  Int64 count = 0;  ///< Of an array, whose one member is its element.
  std::vector<ValueType> members;
};

/// A `__device__` or `__constant__` variable that the user's file declares.
struct FileVariable {
  std::string symbol;
  std::string name;  ///< Without its namespace.
  ValueType type;
  bool starts_undefined = false;  ///< A constant without an initialiser, which its program must set.
};

struct Parameter {
  enum class Kind {
    pointer,
    local_pointer,
    number,
    aggregate,  ///< A struct or a vector, passed by value.
    image,      ///< Or a texture or a surface.
    sampler,
    unknown,  ///< PTX gives only a size.
  };

  std::string name;
  std::string type;  ///< As the source spells it.
  Kind kind = Kind::unknown;
  std::optional<Scalar> scalar;  ///< Of a number.
  Int64 size_bytes = 0;
  std::optional<ValueType> fields;    ///< Of an aggregate, where the compiler tells them.
  std::vector<bool> pointee_padding;  ///< Which bytes of what it points to are padding. Empty if that is not known.
  bool is_writable = false;           ///< Of an image.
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

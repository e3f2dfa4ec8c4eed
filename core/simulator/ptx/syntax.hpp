// PTX as it is written, before any meaning is given to its instructions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/simulator/addresses.hpp"
#include "core/simulator/counts.hpp"
#include "core/support/error.hpp"

namespace bufscope::sim {

struct Type {
  enum class Kind : std::uint8_t { untyped, unsigned_integer, signed_integer, floating, half, bfloat16, predicate };
  Kind kind = Kind::untyped;
  int bits = 32;
  bool pair = false;  ///< Two halves in 32 bits.

  [[nodiscard]] int bytes() const { return bits / 8; }
  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] bool is_integer() const { return kind <= Kind::signed_integer; }
  [[nodiscard]] bool is_short_float() const { return kind == Kind::half || kind == Kind::bfloat16; }
  [[nodiscard]] bool is_float() const { return kind == Kind::floating || is_short_float(); }
  bool operator==(const Type&) const = default;
};

/// From a name such as "u32", without its dot.
[[nodiscard]] std::optional<Type> type_named(std::string_view name);

/// "tile" from the compilers' symbols for it, such as _ZZ9transposeE4tile.
[[nodiscard]] std::string plain_name(const std::string& symbol);

struct Operand {
  enum class Kind {
    name,     ///< With `bits` as an offset from it.
    integer,  ///< In `bits`.
    single,   ///< An exact f32, in `bits`.
    real,     ///< An f64, in `bits`.
    address,  ///< `parts` in brackets.
    list,     ///< `parts` in braces or parentheses, or joined by a bar.
  };
  Kind kind = Kind::integer;
  std::string name;
  std::uint64_t bits = 0;
  bool negated = false;
  std::vector<Operand> parts;
};

struct Variable {
  std::string name;
  Space space = Space::reg;
  std::optional<Type> type;  ///< None for a texture, a surface, or a type that the simulator lacks.
  Int64 count = 1;           ///< Of scalars; 0 for an array of unknown size.
  Int64 alignment = 1;
  Int64 family = 0;  ///< N for `%r<N>`.
  std::vector<Operand> initialiser;

  [[nodiscard]] Int64 size_bytes() const { return type ? count * type->bytes() : 0; }
};

struct Instruction {
  std::string text;  ///< The opcode and its modifiers.
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  int scope = 0;
  int ptx_line = 0;
  int location = -1;  ///< In Module::locations.
};

/// The declarations between one pair of braces.
struct Scope {
  int parent = -1;
  std::map<std::string, Variable, std::less<>> variables;
  std::map<std::string, int> labels;  ///< To the instruction that follows.
  std::map<std::string, std::vector<Operand>> branch_targets;
};

struct Function {
  std::string name;
  bool is_entry = false;
  bool has_body = false;
  std::vector<std::string> results;  ///< These and the parameters are variables of scope 0.
  std::vector<std::string> parameters;
  std::vector<Scope> scopes{1};
  std::vector<Instruction> instructions;
  Int64 max_threads = 0;
  std::optional<Dim3> required_block;
};

/// A `.loc` directive.
struct Location {
  Int64 file = 0;
  int line = 0;
  int inlined_at = -1;  ///< An earlier location.
};

struct Module {
  std::map<std::string, Variable, std::less<>> variables;
  std::map<std::string, Function> functions;
  std::map<Int64, std::string> files;
  std::vector<Location> locations;
  bool is_opencl = false;  ///< Its target has OpenCL's mode for textures.
};

}  // namespace bufscope::sim

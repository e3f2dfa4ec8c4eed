// The built-in kernels: what they take and how they cover their extent. A new one is an entry in catalogue.cpp and
// a function in source/builtins.cl and source/builtins.cu.
#pragma once

#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "core/support/text.hpp"

namespace bufscope {

/// How the output's extent follows from the input's.
enum class OutputShape { same, transposed, one_per_row, one_per_column };

struct Variant {
  /// How many elements a thread takes, side by side.
  enum class Reach {
    one,
    word,           ///< The 32 of one predicate word.
    sixteen_bytes,  ///< One where the element's size does not divide 16.
    square,         ///< 16 × 16.
  };
  std::string name;
  std::string entry;   ///< The kernel's name in the source.
  bool tiled = false;  ///< A block of 32 × 8 covers 32 × 32 elements.
  Reach reach = Reach::one;

  [[nodiscard]] Extent<2> per_thread(ElementType type) const;
};

struct Builtin {
  std::string name;
  std::string summary;
  std::vector<std::string> buffers;  ///< The parameters' names. The last is the output.
  std::string number;                ///< The name of its number, if it takes one.
  OutputShape output = OutputShape::same;
  bool reads_output = false;
  bool reads_neighbours = false;  ///< Whether a thread reads what another thread's position would write.
  std::vector<Variant> variants;  ///< Each is faster than those before it, on the devices that it suits.

  [[nodiscard]] std::string signature() const;  ///< "axpy(x, y, a)"
  [[nodiscard]] bool sums() const {
    return output == OutputShape::one_per_row || output == OutputShape::one_per_column;
  }
  /// Throws InputError.
  [[nodiscard]] const Variant& variant(std::string_view wanted) const;
  /// The fastest on a CPU, or on other devices. With `own_shape`, a block or a grid that the user gave for one
  /// element a thread keeps its meaning.
  [[nodiscard]] const Variant& tuned(bool on_cpu, bool own_shape) const;
  [[nodiscard]] Extent<2> output_extent(Extent<2> input) const;
  /// Throws InputError unless the kernel can write `out` from `in`. The names are for the message.
  void check_buffers(std::string_view in_name, const Layout& in, std::string_view out_name, const Layout& out) const;
  /// The bytes that `active` elements need read and written, each counted once.
  [[nodiscard]] Int64 moved_bytes(const Layout& in, const Layout& out, Int64 active) const;
};

[[nodiscard]] const std::vector<Builtin>& builtins();
/// Letter case does not matter, nor whether words are joined by "_", "-" or a space. Throws InputError.
[[nodiscard]] const Builtin& find_builtin(std::string_view name);

/// The arguments of any built-in kernel. `value` is its number as one scalar of the input's type.
[[nodiscard]] std::vector<KernelArgument> builtin_arguments(const Builtin& builtin, const DeviceMemory& in_memory,
                                                            const Layout& in, const DeviceMemory& out_memory,
                                                            const Layout& out, const DeviceMemory* bitmap, Bytes value);
[[nodiscard]] std::vector<KernelArgument> bitmap_arguments(const DeviceMemory& memory, const Layout& layout,
                                                           const DeviceMemory& bitmap);

}  // namespace bufscope

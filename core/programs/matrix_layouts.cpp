#include "core/programs/matrix_layouts.hpp"

#include <algorithm>

#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/parameter_roles.hpp"
#include "core/programs/launch_reading.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// One launch's whole numbers by their names in lower case.
using Numbers = std::map<std::string, Int64>;

/// In elements.
struct Matrix {
  Int64 width = 0;
  Int64 height = 0;
  Int64 stride = 0;

  [[nodiscard]] bool fits(Int64 elements) const {
    return width > 0 && height > 0 && width <= stride && stride * (height - 1) + width <= elements;
  }
};

/// The first of those names that it has; 0 for none.
Int64 number_named(const Numbers& numbers, std::initializer_list<std::string> names) {
  const auto* found = std::ranges::find_if(names, [&](const std::string& name) { return numbers.contains(name); });
  return found == names.end() ? 0 : numbers.at(*found);
}

/// A kernel multiplies by the padded size of the side that is contiguous.
bool is_column_major(std::string_view source, std::string_view kernel, const std::string& name) {
  const std::string_view rest = source.substr(definition_of(source, kernel));
  const std::string_view body = rest.substr(std::min(rest.find('{'), rest.size()));
  return body.find(name + "_internal_size1") < body.find(name + "_internal_size2");
}

std::optional<Matrix> as_viennacl_has_it(const Recording& recording, const Launch& launch, const Numbers& numbers,
                                         const std::string& name) {
  const std::string stem = lower_case(name);
  const auto number = [&](const char* part) { return number_named(numbers, {stem + '_' + part}); };
  const ProgramCode* program = recording.program_of(launch.kernel);
  if (program == nullptr || number("internal_size2") == 0 || number("start1") + number("start2") > 0 ||
      std::max(number("inc1"), number("inc2")) > 1)
    return std::nullopt;
  if (is_column_major(recording.text(program->source), recording.kernel_of(launch), name))
    return Matrix{number("size1"), number("size2"), number("internal_size1")};
  return Matrix{number("size2"), number("size1"), number("internal_size2")};
}

/// Either side may be the contiguous one, so the buffer's size decides.
std::optional<Matrix> as_blas_has_it(const Numbers& numbers, const std::string& name, Int64 elements) {
  const std::string letter = matrix_letter(name);
  const Int64 stride = number_named(numbers, {"ld" + letter, letter + "_ld", "ld_" + letter, "ld"});
  const auto side = [&](const std::string& one) { return number_named(numbers, {one, "ksize" + one, "size_" + one}); };
  if (letter.empty() || number_named(numbers, {letter + "_offset", "offset_" + letter, "off" + letter}) > 0) return {};
  const bool is_a_product = side("k") > 0;
  const Int64 rows = side(is_a_product && letter == "b" ? "k" : "m");
  const Int64 columns = side(is_a_product && letter == "a" ? "k" : "n");
  std::optional<Matrix> best;
  for (const Matrix& matrix : {Matrix{rows, columns, stride}, Matrix{columns, rows, stride}}) {
    if (matrix.fits(elements) && (!best || matrix.height > best->height)) best = matrix;
  }
  return best;
}

/// A library also passes a matrix with its padding, to clear it, and parts of it.
bool is_likelier(const Layout& one, const Layout& other, Int64 size_bytes) {
  const auto rank = [&](const Layout& layout) {
    const Int64 bytes = layout.row_bytes() * layout.height();
    return bytes == size_bytes ? 0 : bytes;
  };
  return rank(one) > rank(other);
}

}  // namespace

void MatrixLayouts::read(const Launch& launch) {
  Numbers numbers;
  for (const LaunchArgument& argument : recording_.arguments_of(launch)) {
    if (const std::optional<Int64> size = argument.name == TextId{} ? std::nullopt : size_in(recording_, argument))
      numbers[lower_case(recording_.text(argument.name))] = std::min(*size, max_side);
  }
  for (const LaunchArgument& argument : recording_.arguments_of(launch)) {
    const ObjectId id = object_of(argument);
    if (id == ObjectId{} || numbers.size() < 3 || argument.offset_bytes != 0) continue;
    if (!types_.contains(argument.type))
      types_[argument.type] = element_of(std::string(recording_.text(argument.type)), true);
    const std::optional<ElementType> type = types_[argument.type];
    if (!type) continue;
    const std::string name(recording_.text(argument.name));
    const Int64 size = recording_.object(id).footprint.size_bytes;
    const std::optional<Matrix> padded = as_viennacl_has_it(recording_, launch, numbers, name);
    const std::optional<Matrix> matrix = padded ? padded : as_blas_has_it(numbers, name, size / type->size_bytes());
    if (!matrix || !matrix->fits(size / type->size_bytes())) continue;
    const Layout layout{0, Extent<2>(matrix->height, matrix->width), *type, matrix->stride * type->size_bytes()};
    Layout& known = found_.try_emplace(id, layout).first->second;
    if (padded ? is_likelier(layout, known, size) : layout.extent.size() > known.extent.size()) known = layout;
  }
}

}  // namespace bufscope

#include "core/lab/experiment/arithmetic.hpp"

#include <muParser.h>

#include <cmath>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

Int64 property(const std::string& variable, const LayoutLookup& layout_of) {
  const auto dot = variable.rfind('.');
  const std::string name = variable.substr(0, dot);
  const Layout& layout = layout_of(name);
  const std::string which = dot == std::string::npos ? "" : lower_case(variable.substr(dot + 1));
  if (which == "width") return layout.width();
  if (which == "height") return layout.slice_height();
  if (which == "depth") return layout.depth();
  if (which == "slice_pitch") return layout.slice_pitch_bytes();
  if (which == "pitch") return layout.pitch_bytes;
  if (which == "offset") return layout.offset_bytes;
  if (which != "stride" && which != "slice_stride")
    refuse(
        "{} is not a number. Use {}.width, .height, .pitch, .stride or .offset; or for a volume .depth, .slice_pitch "
        "or .slice_stride",
        variable, name);
  if (layout.pitch_bytes % layout.type.size_bytes() != 0) {
    refuse("{} has no stride: its pitch of {} B is not a whole number of {} B elements", name, layout.pitch_bytes,
           layout.type.size_bytes());
  }
  return (which == "stride" ? layout.pitch_bytes : layout.slice_pitch_bytes()) / layout.type.size_bytes();
}

/// muparser's own operators cannot be replaced one by one, and it has no remainder.
void define_operators(mu::Parser& parser, bool whole) {
  parser.EnableBuiltInOprt(false);
  parser.DefineOprt(
      "+", [](double a, double b) { return a + b; }, mu::prADD_SUB);
  parser.DefineOprt(
      "-", [](double a, double b) { return a - b; }, mu::prADD_SUB);
  parser.DefineOprt(
      "*", [](double a, double b) { return a * b; }, mu::prMUL_DIV);
  parser.DefineOprt(
      "%", [](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
  const mu::fun_type2 exact = [](double a, double b) { return a / b; };
  const mu::fun_type2 truncating = [](double a, double b) {
    return a == std::trunc(a) && b == std::trunc(b) ? std::trunc(a / b) : a / b;
  };
  parser.DefineOprt("/", whole ? truncating : exact, mu::prMUL_DIV);
}

}  // namespace

Number evaluate(const std::string& text, const LayoutLookup& layout_of, bool whole) {
  if (const auto number = parse_number(text)) return *number;
  try {
    mu::Parser parser;
    parser.DefineNameChars("0123456789_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    parser.DefineOprtChars("+-*/%");
    define_operators(parser, whole);
    parser.SetExpr(text);
    const mu::varmap_type variables = parser.GetUsedVar();
    for (const auto& variable : variables)
      parser.DefineConst(variable.first, static_cast<double>(property(variable.first, layout_of)));
    const double result = parser.Eval();
    if (parser.GetNumResults() != 1) refuse("\"{}\" has a comma. Write decimals with a point", text);
    if (!std::isfinite(result)) refuse("\"{}\" has no finite value", text);
    return result;
  } catch (const mu::Parser::exception_type& error) {
    refuse("\"{}\" is not a buffer's name, a number or arithmetic: {}", text, error.GetMsg());
  }
}

std::optional<Dim3> evaluate_sizes(const std::vector<std::string>& terms, const LayoutLookup& layout_of, Int64 least) {
  if (terms.empty()) return std::nullopt;
  Dim3 sizes{least, least, least};
  if (terms.size() > sizes.size()) refuse("it has {} sizes; the limit is 3: x, y and z", terms.size());
  for (std::size_t axis = 0; axis < terms.size(); ++axis)
    sizes[axis] = whole_number(evaluate(terms[axis], layout_of, true), least, max_side);
  return sizes;
}

}  // namespace bufscope

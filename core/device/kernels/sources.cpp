#include "core/device/kernels/sources.hpp"

#include <algorithm>

#include "core/support/embedded.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

bool is_short_float(Scalar scalar) { return scalar == Scalar::f16 || scalar == Scalar::bf16; }

std::string definitions(const Specialisation& wanted) {
  const Scalar in = wanted.in.scalar;
  std::string text;
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  const auto flag = [&](std::string_view name, bool value) { define(name, value ? 1 : 0); };
  define("IN", name_of(in));
  define("OUT", name_of(wanted.out));
  define("VALUE", is_short_float(in) ? "f32" : name_of(in));
  define("SUM", wanted.out == Scalar::f64 ? "f64" : "f32");
  define("DECODE(stored)", is_short_float(in) ? fmt::format("decode_{}(stored)", name_of(in)) : "(stored)");
  define("ENCODE(value)",
         is_short_float(wanted.out) ? fmt::format("encode_{}(value)", name_of(wanted.out)) : "((OUT)(value))");
  define("CHANNELS", wanted.in.channels);
  flag("INTEGER", is_integer(in));
  flag("SIGNED", kind_of(in) == ScalarKind::signed_integer);
  flag("ALIGNED", wanted.aligned);
  flag("HAS_F64", wanted.has_f64);
  return text;
}

std::string part(std::string_view name) { return fmt::format("#line 1 \"{}\"\n{}", name, embedded_text(name)); }

/// `middle` goes between the common parts and the file `stem` of the language.
ProgramSource assemble(const Specialisation& wanted, const std::string& middle, const std::string& stem) {
  const std::string ending = wanted.language == Language::cuda ? ".cu" : ".cl";
  ProgramSource source{{stem + ending, definitions(wanted) + part("scalars.h") + part("access" + ending) + middle +
                                           part(stem + ending)}};
  if (wanted.language == Language::cuda) {
    for (const std::string header : {"portable.hpp", "extent.hpp", "glob_ptr.hpp", "predicate_vector.hpp"}) {
      source.headers.push_back({"bufscope/" + header, std::string(embedded_text(header))});
    }
  }
  return source;
}

}  // namespace

ProgramSource builtin_source(const Specialisation& wanted) {
  return assemble(wanted, part("arithmetic.h") + part("spans.h"), "builtins");
}

void check_predicate(std::string_view expression) {
  if (trimmed(expression).empty()) refuse("it is empty. Leave it out to run on every element");
  if (expression.size() > max_predicate_bytes)
    refuse("it has {} characters; the limit is {}", expression.size(), max_predicate_bytes);
  if (const auto at = expression.find_first_of(std::string_view(";{}#\"\\\0", 7)); at != std::string_view::npos) {
    refuse("it must be one C expression, but has '{}' at character {}", expression[at], at + 1);
  }
  // C would read 0,5 as two expressions and keep the second.
  std::vector<bool> is_call;
  char previous = ' ';
  for (std::size_t at = 0; at < expression.size() && expression.substr(at, 2) != "//"; ++at) {
    if (expression.substr(at, 2) == "/*") at = std::min(expression.find("*/", at + 2), expression.size() - 2) + 1;
    const char c = expression[at];
    if (c == '(') is_call.push_back((previous >= 'a' && previous <= 'z') || (previous >= '0' && previous <= '9'));
    if (c == ')' && !is_call.empty()) is_call.pop_back();
    if (c == ',' && (is_call.empty() || !is_call.back())) {
      refuse("it has a comma at character {}. Write decimals with a point, and join conditions with && or ||", at + 1);
    }
    if (c != ' ') previous = c;
  }
}

ProgramSource bitmap_source(const Specialisation& wanted, std::string_view expression) {
  check_predicate(expression);
  const std::string function = fmt::format(
      "FUNCTION bool predicate(const i64 x, const i64 y, const i64 width, const i64 height, const VALUE v) {{ return "
      "(\n"
      "#line 1 \"predicate\"\n{}\n) != 0; }}\n",
      expression);
  return assemble(wanted, part("predicate.h") + function, "bitmap");
}

}  // namespace bufscope

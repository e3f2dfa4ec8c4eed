#include "core/simulator/ptx/operands.hpp"

#include <bit>
#include <charconv>

namespace bufscope::sim {
namespace {

constexpr int max_depth = 16;

template <class T, class... Base>
T digits_as(std::string_view digits, const Tokens& tokens, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  if (error != std::errc{} || end != digits.data() + digits.size()) tokens.expected("a number");
  return value;
}

Operand read_digits(Tokens& tokens, bool negative) {
  if (!tokens.at(Token::Kind::number)) tokens.expected("a number");
  std::string_view text = tokens.peek().text;
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  Operand number;
  if (prefix == 'f' || prefix == 'd') {
    number = {.kind = prefix == 'f' ? Operand::Kind::single : Operand::Kind::real,
              .bits = digits_as<std::uint64_t>(text.substr(2), tokens, 16)};
  } else if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    number = {.kind = Operand::Kind::real, .bits = std::bit_cast<std::uint64_t>(digits_as<double>(text, tokens))};
  } else {
    if (text.ends_with('U')) text.remove_suffix(1);
    const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
    number.bits = digits_as<std::uint64_t>(text.substr(base == 16 || base == 2 ? 2 : 0), tokens, base);
  }
  tokens.take();
  const std::uint64_t sign = std::uint64_t{1} << (number.kind == Operand::Kind::single ? 31 : 63);
  if (negative) number.bits = number.kind == Operand::Kind::integer ? 0 - number.bits : number.bits ^ sign;
  return number;
}

Operand read_number(Tokens& tokens) { return read_digits(tokens, tokens.take_if("-")); }

Operand read_parts(Tokens& tokens, Operand::Kind kind, std::string_view closer, int depth) {
  Operand whole{kind};
  while (!tokens.take_if(closer)) {
    if (!whole.parts.empty()) tokens.expect(",");
    whole.parts.push_back(read_operand(tokens, depth + 1));
  }
  return whole;
}

Operand read_name(Tokens& tokens) {
  Operand named{.kind = Operand::Kind::name, .negated = tokens.take_if("!")};
  named.name = tokens.word();
  // An address is the same in its own space and in the generic one.
  if (named.name == "generic" && tokens.take_if("(")) {
    named.name = tokens.word();
    tokens.expect(")");
  }
  if (tokens.take_if("[")) tokens.fail("an array's element cannot be named by an index here. Write name+OFFSET");
  if (tokens.take_if("+") || tokens.at("-")) named.bits = read_number(tokens).bits;
  return named;
}

}  // namespace

Operand read_operand(Tokens& tokens, int depth) {
  if (depth > max_depth) tokens.fail("brackets nest too deeply");
  if (tokens.take_if("[")) return read_parts(tokens, Operand::Kind::address, "]", depth);
  if (tokens.take_if("{")) {
    Operand list = read_parts(tokens, Operand::Kind::list, "}", depth);
    if (tokens.take_if("|")) list.parts.push_back(read_name(tokens));  // A fetch's predicate.
    return list;
  }
  if (tokens.take_if("(")) return read_parts(tokens, Operand::Kind::list, ")", depth);
  const bool negative = tokens.take_if("-");
  if (negative && tokens.at(Token::Kind::word))
    return {.kind = Operand::Kind::name, .name = '-' + tokens.word()};  // In vmad.
  if (negative || tokens.at(Token::Kind::number)) {
    Operand number = read_digits(tokens, negative);
    // In an initialiser, 0xFF00(name) is that byte of an address.
    if (tokens.take_if("(")) number.parts = read_parts(tokens, Operand::Kind::list, ")", depth).parts;
    return number;
  }
  Operand named = read_name(tokens);
  if (!tokens.take_if("|")) return named;
  return {.kind = Operand::Kind::list, .parts = {named, read_name(tokens)}};
}

Int64 read_count(Tokens& tokens, Int64 most) {
  const Operand number = read_number(tokens);
  if (number.kind != Operand::Kind::integer || number.bits > static_cast<std::uint64_t>(most))
    tokens.fail(fmt::format("a whole number of at most {} is needed here", most));
  return static_cast<Int64>(number.bits);
}

}  // namespace bufscope::sim

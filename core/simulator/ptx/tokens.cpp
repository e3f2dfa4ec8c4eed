#include "core/simulator/ptx/tokens.hpp"

#include <algorithm>

#include "core/support/error.hpp"

namespace bufscope::sim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%'; }

std::size_t name_length(std::string_view text, bool with_dots) {
  std::size_t length = 1;
  while (length < text.size()) {
    if (text.substr(length, 2) == "::") {
      length += 2;
    } else if (is_letter(text[length]) || is_digit(text[length]) || (with_dots && text[length] == '.')) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

std::size_t number_length(std::string_view text) {
  const std::size_t length = name_length(text, true);
  const bool has_signed_exponent = text.find_first_not_of("0123456789.") == length - 1 &&
                                   (text[length - 1] | 0x20) == 'e' && text.substr(length, 1).find_first_of("+-") == 0;
  return has_signed_exponent ? length + name_length(text.substr(length), false) : length;
}

}  // namespace

Tokens::Tokens(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) { advance(); }

void Tokens::skip_space() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = rest_.find("*/", 2);
      if (length == std::string_view::npos) fail("a comment does not end");
      length += 2;
    } else if (static_cast<unsigned char>(rest_.front()) > ' ') {
      return;
    }
    next_.line += static_cast<int>(std::ranges::count(rest_.substr(0, length), '\n'));
    rest_.remove_prefix(length);
  }
}

void Tokens::advance() {
  skip_space();
  std::size_t length = 1;
  if (rest_.empty()) {
    next_.kind = Token::Kind::end;
    length = 0;
  } else if (is_digit(rest_.front())) {
    next_.kind = Token::Kind::number;
    length = number_length(rest_);
  } else if (is_letter(rest_.front()) || rest_.front() == '.') {
    next_.kind = rest_.front() == '.' ? Token::Kind::directive : Token::Kind::word;
    length = name_length(rest_, rest_.front() != '.');
  } else if (rest_.front() == '"') {
    next_.kind = Token::Kind::string;
    while (length < rest_.size() && rest_[length] != '"' && rest_[length] != '\n')
      length += rest_[length] == '\\' ? 2 : 1;
    if (length >= rest_.size() || rest_[length++] != '"') fail("a string does not end");
  } else {
    next_.kind = Token::Kind::mark;
  }
  next_.text = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

bool Tokens::at_label() const {
  const auto after = rest_.find_first_not_of(" \t");
  return at(Token::Kind::word) && after != std::string_view::npos && rest_[after] == ':';
}

Token Tokens::take() {
  if (at(Token::Kind::end)) fail("the file ends too early");
  const Token taken = next_;
  advance();
  return taken;
}

bool Tokens::take_if(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!take_if(text)) expected(fmt::format("'{}'", text));
}

std::string Tokens::word() {
  if (!at(Token::Kind::word)) expected("a name");
  return std::string(take().text);
}

std::string Tokens::string() {
  if (!at(Token::Kind::string)) expected("a string");
  const std::string_view quoted = take().text;
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\') ++i;
    const std::string_view octal = quoted.substr(i, 3);
    const bool is_code =
        quoted[i - 1] == '\\' && octal.size() == 3 && octal.find_first_not_of("01234567") == std::string_view::npos;
    text += is_code ? static_cast<char>(std::stoi(std::string(octal), nullptr, 8)) : quoted[i];
    if (is_code) i += 2;
  }
  return text;
}

void Tokens::fail(std::string_view problem) const { refuse("{}:{}: {}", name_, next_.line, problem); }

void Tokens::expected(std::string_view what) const {
  fail(fmt::format("expected {}, but found {}", what,
                   at(Token::Kind::end) ? "the end of the file" : fmt::format("'{}'", next_.text.substr(0, 40))));
}

}  // namespace bufscope::sim

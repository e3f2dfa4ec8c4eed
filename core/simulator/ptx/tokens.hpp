// Splitting PTX text into tokens.
#pragma once

#include <string>
#include <string_view>

namespace bufscope::sim {

struct Token {
  enum class Kind { end, word, directive, number, string, mark };
  Kind kind = Kind::end;
  std::string_view text;
  int line = 1;
};

/// Reads PTX a token at a time. An opcode with its modifiers is one word, and so is `%tid.x`.
class Tokens {
 public:
  /// `text` must outlive this. `name` is for messages.
  Tokens(std::string_view text, std::string name);

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }
  [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }
  /// Whether the next token is a word with a colon after it.
  [[nodiscard]] bool at_label() const;
  Token take();
  bool take_if(std::string_view text);
  void expect(std::string_view text);
  std::string word();
  /// Without its quotes and escapes.
  std::string string();

  /// Throws InputError with the place of the next token.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void expected(std::string_view what) const;

 private:
  void skip_space();
  void advance();

  std::string_view rest_;
  std::string name_;
  Token next_;
};

}  // namespace bufscope::sim

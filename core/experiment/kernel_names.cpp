#include "core/experiment/kernel_names.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

using Tokens = std::vector<std::string_view>;

constexpr std::string_view word_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";

/// Words and single signs, without comments and strings.
Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  const auto skip_past = [&](std::string_view end, std::size_t from) {
    const auto at = text.find(end, from);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
  };
  while (!text.empty()) {
    if (static_cast<unsigned char>(text.front()) <= ' ') {
      text.remove_prefix(1);
    } else if (text.starts_with("//")) {
      skip_past("\n", 2);
    } else if (text.starts_with("/*")) {
      skip_past("*/", 2);
    } else if (text.starts_with('"')) {
      skip_past("\"", 1);
    } else {
      tokens.push_back(text.substr(0, std::max<std::size_t>(text.find_first_not_of(word_characters), 1)));
      text.remove_prefix(tokens.back().size());
    }
  }
  return tokens;
}

/// The word before the parameter list of the declaration at `at`, past any attributes.
std::string_view declared_name(const Tokens& tokens, std::size_t at) {
  for (int depth = 0; at + 1 < tokens.size() && tokens[at] != ";" && tokens[at] != "{"; ++at) {
    depth += tokens[at] == "(" ? 1 : tokens[at] == ")" ? -1 : 0;
    const bool attribute = tokens[at] == "__attribute__" || tokens[at] == "__launch_bounds__";
    if (depth == 0 && tokens[at + 1] == "(" && !attribute) return tokens[at];
  }
  return {};
}

/// For the `template <` at `at`.
std::string guessed_arguments(const Tokens& tokens, std::size_t at) {
  std::vector<std::string> arguments;
  for (++at; at + 1 < tokens.size() && tokens[at] != ">"; ++at) {
    if (tokens[at] == "<" || tokens[at] == ",")
      arguments.emplace_back(tokens[at + 1] == "class" || tokens[at + 1] == "typename" ? "float" : "16");
  }
  return "<" + join(arguments) + ">";
}

}  // namespace

std::size_t definition_of(std::string_view text, std::string_view kernel) {
  kernel = kernel.substr(0, kernel.find('<'));
  kernel.remove_prefix(kernel.rfind(':') + 1);
  const Tokens tokens = tokens_of(text);
  const Tokens call{kernel, "("};
  const auto found = std::search(tokens.begin(), tokens.end(), call.begin(), call.end());
  return found == tokens.end() ? 0 : found->data() - text.data();
}

bool reads_through(std::string_view text, std::string_view name) {
  const Tokens tokens = tokens_of(text);
  bool after_equals = false;
  std::size_t at = std::ranges::find(tokens, "{") - tokens.begin() + 1;
  for (int depth = 1; depth > 0 && at + 3 < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    const bool assigns =
        token == "=" && tokens[at + 1] != "=" && tokens[at - 1].find_first_of("=<>!") == std::string_view::npos;
    after_equals = assigns || (after_equals && token != ";");
    if (token.starts_with("atom") && tokens[at + 1] == "(" && tokens[at + (tokens[at + 2] == "&" ? 3 : 2)] == name)
      return true;
    if (token != name || tokens[at + 1] != "[" || tokens[at - 1] == "&") continue;
    std::size_t end = at + 2;
    for (int open = 1; open > 0 && end + 2 < tokens.size(); ++end)
      open += tokens[end] == "[" ? 1 : tokens[end] == "]" ? -1 : 0;
    if (tokens[end] == "=") continue;
    if (after_equals ||
        (tokens[end].find_first_of("+-*/|&^") == 0 && (tokens[end + 1] == "=" || tokens[end + 1] == tokens[end])))
      return true;
  }
  return false;
}

std::string type_cast_to(std::string_view text, std::string_view name) {
  const Tokens tokens = tokens_of(text);
  for (std::size_t at = 2; at + 4 < tokens.size(); ++at) {
    if (tokens[at] != "*" || (tokens[at + 1] != ")" && tokens[at + 1] != ">")) continue;
    std::size_t next = at + 2;
    while (next + 1 < tokens.size() && (tokens[next] == "(" || tokens[next] == "&")) ++next;
    if (tokens[next] == name) return std::string(tokens[at - 2] == "unsigned" ? "u" : "").append(tokens[at - 1]);
  }
  return {};
}

std::vector<std::string> kernel_names_in(std::string_view text) {
  const Tokens tokens = tokens_of(text);
  std::vector<std::string> names;
  std::vector<std::string> scopes;  // For each open brace, "name::" or nothing.
  std::string arguments;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == "{")
      scopes.push_back(at >= 2 && tokens[at - 2] == "namespace" ? std::string(tokens[at - 1]) + "::" : "");
    if (token == "}" && !scopes.empty()) scopes.pop_back();
    if (token == "{" || token == ";") arguments.clear();
    if (token == "template" && tokens[at + 1] == "<") arguments = guessed_arguments(tokens, at);
    const bool opencl =
        (token == "kernel" || token == "__kernel") && (tokens[at + 1] == "void" || tokens[at + 1] == "__attribute__");
    if (!opencl && token != "__global__" && !(token == "entry" && at > 0 && tokens[at - 1] == ".")) continue;
    const std::string_view bare = declared_name(tokens, at + 1);
    const std::string name = join(scopes, "").append(bare).append(arguments);
    if (!bare.empty() && std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names;
}

}  // namespace bufscope

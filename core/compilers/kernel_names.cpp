#include "core/compilers/kernel_names.hpp"

#include <algorithm>
#include <optional>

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

/// The place of the word before the parameter list of the declaration at `at`, past any attributes.
std::optional<std::size_t> declared_name(const Tokens& tokens, std::size_t at) {
  for (int depth = 0; at + 1 < tokens.size() && tokens[at] != ";" && tokens[at] != "{"; ++at) {
    depth += tokens[at] == "(" ? 1 : tokens[at] == ")" ? -1 : 0;
    const bool attribute = tokens[at].starts_with("__") && tokens[at].ends_with("__");
    if (depth == 0 && tokens[at + 1] == "(" && !attribute) return at;
  }
  return std::nullopt;
}

std::string text_between(const Tokens& tokens, std::size_t first, std::size_t last) {
  return {tokens[first].data(), tokens[last].data() + tokens[last].size()};
}

/// The items between the bracket at `at` and its partner, where `at` then stands.
std::vector<std::string> items_in_brackets(const Tokens& tokens, std::size_t& at) {
  std::vector<std::string> items;
  std::size_t first = at + 1;
  for (int depth = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at] == "(" || tokens[at] == "<" || tokens[at] == "[") ++depth;
    if (tokens[at] == ")" || tokens[at] == ">" || tokens[at] == "]") --depth;
    if (depth > 1 || (depth == 1 && tokens[at] != ",")) continue;
    if (at > first) items.push_back(text_between(tokens, first, at - 1));
    if (depth <= 0) break;
    first = at + 1;
  }
  return items;
}

/// "a::b::" if the brace at `at` opens `namespace a::b`.
std::string namespace_opened_at(const Tokens& tokens, std::size_t at) {
  std::size_t first = at;
  while (first >= 3 && tokens[first - 2] == ":" && tokens[first - 3] == ":") first -= 3;
  return first >= 2 && tokens[first - 2] == "namespace" ? text_between(tokens, first - 1, at - 1) + "::" : "";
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

bool starts_kernel(const Tokens& tokens, std::size_t at) {
  const std::string_view token = tokens[at];
  const bool opencl =
      (token == "kernel" || token == "__kernel") && (tokens[at + 1] == "void" || tokens[at + 1] == "__attribute__");
  return opencl || token == "__global__" || (token == "entry" && at > 0 && tokens[at - 1] == ".");
}

/// A mere declaration has a `body_start` of 0.
std::vector<KernelDefinition> kernels_in(std::string_view text) {
  const Tokens tokens = tokens_of(text);
  std::vector<KernelDefinition> kernels;
  std::vector<std::string> scopes;  // For each open brace, "name::" or nothing.
  std::size_t template_at = std::string_view::npos;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == "{") scopes.push_back(namespace_opened_at(tokens, at));
    if (token == "}" && !scopes.empty()) scopes.pop_back();
    if (token == "{" || token == ";") template_at = std::string_view::npos;
    if (token == "template" && tokens[at + 1] == "<") template_at = std::min(template_at, at);
    const std::optional<std::size_t> name = starts_kernel(tokens, at) ? declared_name(tokens, at + 1) : std::nullopt;
    if (!name) continue;

    KernelDefinition& kernel = kernels.emplace_back(KernelDefinition{.scope = join(scopes, "")});
    kernel.name = kernel.scope + std::string(tokens[*name]);
    if (template_at != std::string_view::npos) {
      std::size_t bracket = template_at + 1;
      kernel.template_head = "template <" + join(items_in_brackets(tokens, bracket)) + ">";
      kernel.name += guessed_arguments(tokens, template_at);
    }
    at = *name + 1;
    kernel.parameters = items_in_brackets(tokens, at);
    kernel.parameters_end = tokens[at].data() - text.data();
    while (at + 1 < tokens.size() && tokens[at + 1] != "{" && tokens[at + 1] != ";") ++at;
    if (at + 1 < tokens.size() && tokens[at + 1] == "{") kernel.body_start = tokens[at + 1].data() + 1 - text.data();
  }
  return kernels;
}

/// Without namespaces, a template's arguments and parameters.
std::string_view bare_name(std::string_view kernel) {
  kernel = kernel.substr(0, kernel.find_first_of("<("));
  return trimmed(kernel.substr(kernel.rfind(':') + 1));
}

}  // namespace

std::size_t definition_of(std::string_view text, std::string_view kernel) {
  const Tokens tokens = tokens_of(text);
  const Tokens call{bare_name(kernel), "("};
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

std::vector<KernelDefinition> definitions_of(std::string_view text, std::string_view kernel) {
  std::vector<KernelDefinition> found = kernels_in(text);
  std::erase_if(found, [&](const KernelDefinition& one) {
    return one.body_start == 0 || bare_name(one.name) != bare_name(kernel) || !kernel.starts_with(one.scope);
  });
  return found;
}

std::vector<std::string> kernel_names_in(std::string_view text) {
  std::vector<std::string> names;
  for (const KernelDefinition& kernel : kernels_in(text)) {
    if (std::ranges::count(names, kernel.name) == 0) names.push_back(kernel.name);
  }
  return names;
}

}  // namespace bufscope

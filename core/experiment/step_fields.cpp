#include "core/experiment/step_fields.hpp"

#include <regex>

#include "core/experiment/step_json.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

std::string text_of(const OrderedJson& value) {
  if (value.is_object()) return fmt::format("{}: {}", value.begin().key(), text_of(value.front()));
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::vector<std::string> items;
  for (const OrderedJson& item : value) items.push_back(text_of(item));
  return join(items);
}

/// Splits at the commas that are outside parentheses.
std::vector<std::string> list_of(std::string_view text) {
  std::string marked(text);
  int depth = 0;
  for (char& c : marked) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == ',' && depth == 0) c = '\n';
  }
  return split(marked, "\n");
}

/// People also write a block as "32 × 8", "32x8" or "32 8".
std::vector<std::string> sizes_of(std::string_view text) {
  const std::vector<std::string> numbers = split(text, ", xX×");
  const bool plain =
      std::ranges::all_of(numbers, [](const std::string& item) { return parse_number(item).has_value(); });
  return plain ? numbers : list_of(text);
}

/// Each option starts with a dash, after a space or a comma.
std::vector<std::string> options_of(std::string_view text) {
  return split(std::regex_replace(std::string(text), std::regex(",? +(-[-A-Za-z])"), "\n$1"), "\n");
}

OrderedJson value_of(const std::string& key, std::string_view text) {
  if (key == "block" || key == "grid" || key == "global" || key == "offset") return sizes_of(text);
  if (key == "options") return options_of(text);
  if (key == "args" || key == "must_write" || key == "allow") return list_of(text);
  for (const std::string form : {"file", "bits"}) {
    if ((key == "fill" || key == "predicate") && lower_case(text).starts_with(form + ":")) {
      return {{form, text.substr(form.size() + 1)}};
    }
  }
  return text;
}

}  // namespace

std::string field_text(const Step& step, const std::string& key) {
  const OrderedJson json = step_to_json(step);
  return json.contains(key) ? text_of(json[key]) : "";
}

Step with_field(const Step& step, StepNumber number, const std::string& key, std::string_view text) {
  OrderedJson json = step_to_json(step);
  text = trimmed(text);
  if (text.empty() && key != verb_of(step)) {
    json.erase(key);
  } else {
    json[key] = value_of(key, text);
  }
  return step_from_json(json, number);
}

}  // namespace bufscope

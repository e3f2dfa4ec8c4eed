#include "core/lab/experiment/step_fields.hpp"

#include <regex>

#include "core/lab/experiment/step_json.hpp"
#include "core/lab/experiment/value_list.hpp"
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

std::vector<std::string> list_of(std::string_view text) {
  std::vector<std::string> terms;
  for (const ListItem& item : split_list(text))
    terms.push_back(item.name.empty() ? item.value : item.name + " = " + item.value);
  return terms;
}

/// "gain = 2, taps = {1, 2, 1}, table = file: table.npy"
std::string text_of(const std::vector<Assignment>& assignments) {
  std::vector<std::string> parts;
  parts.reserve(assignments.size());
  for (const Assignment& one : assignments)
    parts.push_back(fmt::format("{} = {}{}", one.variable, one.from_file ? "file: " : "", one.value));
  return join(parts);
}

OrderedJson assignments_in(std::string_view text) {
  OrderedJson json = OrderedJson::object();
  for (const ListItem& item : split_list(text)) {
    if (item.name.empty())
      refuse("\"{}\" is not NAME = VALUE. Several values stand in braces: taps = {{1, 2, 1}}", item.value);
    const bool from_file = lower_case(item.value).starts_with("file:");
    json[item.name] = from_file ? OrderedJson{{"file", item.value.substr(5)}} : OrderedJson(item.value);
  }
  return json;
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
  if (key == "block" || key == "grid" || key == "global" || key == "offset" || key.ends_with("_origin"))
    return sizes_of(text);
  if (key == "options") return options_of(text);
  if (key == "set") return assignments_in(text);
  if (key == "args" || key == "must_write" || key == "allow") return list_of(text);
  for (const std::string form : {"file", "bits", "run"}) {
    if ((key == "fill" || key == "predicate" || key == "with") && lower_case(text).starts_with(form + ":")) {
      return {{form, text.substr(form.size() + 1)}};
    }
  }
  return text;
}

/// For "args.2", the step's second argument; null for other keys, and if there is none.
OrderedJson* argument_in(OrderedJson& json, const std::string& key) {
  if (!key.starts_with("args.") || !json.contains("args")) return nullptr;
  const std::size_t index = std::stoul(key.substr(5)) - 1;
  return index < json["args"].size() ? &json["args"][index] : nullptr;
}

}  // namespace

std::string field_text(const Step& step, const std::string& key) {
  OrderedJson json = step_to_json(step);
  if (const auto* launch = std::get_if<LaunchStep>(&step)) {
    if (key == "set") return text_of(launch->set);
    if (key == "args") return join(launch->args);
    if (const OrderedJson* argument = argument_in(json, key)) return launch->args[argument - &json["args"][0]];
  }
  return json.contains(key) ? text_of(json[key]) : "";
}

Step with_field(const Step& step, StepNumber number, const std::string& key, std::string_view text) {
  OrderedJson json = step_to_json(step);
  text = trimmed(text);
  if (const std::vector<std::string>* guesses = guesses_in(step)) {
    std::vector<std::string> left = *guesses;
    std::erase_if(left, [&](const std::string& guess) { return guess == key || guess.starts_with(key + '.'); });
    json["guessed"] = left;
  }
  if (OrderedJson* argument = argument_in(json, key)) {
    *argument = text;
  } else if (text.empty() && key != verb_of(step)) {
    json.erase(key);
  } else {
    json[key] = in_step(number, title_of(step), [&] { return in_field(key, [&] { return value_of(key, text); }); });
  }
  return step_from_json(json, number);
}

}  // namespace bufscope

#include "core/lab/experiment/step_json.hpp"

#include <cmath>

#include "core/lab/experiment/own_launch.hpp"
#include "core/lab/experiment/value_list.hpp"
#include "core/recording/row_json.hpp"
#include "core/support/overloaded.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

using Value = const OrderedJson&;

constexpr std::size_t max_name_bytes = 64;

std::string shown(Value value) {
  return value.is_structured() ? fmt::format("an {}", value.type_name()) : json_text(value);
}

/// A text or a number, as text.
std::string term(Value value) {
  if (value.is_string()) return std::string(trimmed(value.get_ref<const std::string&>()));
  if (!value.is_number()) refuse("expected a text or a number, not {}", shown(value));
  return value.is_number_float() ? format_number(value.get<double>()) : value.dump();
}

std::vector<std::string> terms(Value value) {
  if (!value.is_array()) return {term(value)};
  std::vector<std::string> list;
  for (Value item : value) list.push_back(term(item));
  return list;
}

std::string argument(Value value) {
  if (value.is_null()) return "null";
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (!value.is_structured()) return term(value);
  std::vector<ListItem> items;
  for (const auto& item : value.items()) items.push_back({value.is_object() ? item.key() : "", argument(item.value())});
  const std::string form = items.size() == 1 ? lower_case(trimmed(items.front().name)) : "";
  return form == "local" || form == "bytes" ? form + ": " + items.front().value : list_text(items);
}

std::vector<Assignment> assignments(Value value) {
  if (!value.is_object()) refuse(R"(expected variables by name, as in {{"taps": [1, 2, 1]}}, not {})", shown(value));
  std::vector<Assignment> all;
  for (const auto& item : value.items()) {
    const bool from_file =
        item.value().is_object() && item.value().size() == 1 && lower_case(item.value().begin().key()) == "file";
    all.push_back(
        {std::string(trimmed(item.key())), from_file ? term(item.value().front()) : argument(item.value()), from_file});
  }
  return all;
}

std::vector<std::string> arguments(Value value) {
  if (!value.is_array()) return {argument(value)};
  std::vector<std::string> list;
  for (Value item : value) list.push_back(argument(item));
  return list;
}

auto whole(Int64 least, Int64 most) {
  return [=](Value value) {
    const auto number = parse_number(term(value));
    if (!number) refuse("expected a whole number, not {}", shown(value));
    return whole_number(*number, least, most);
  };
}

bool truth(Value value) {
  if (value.is_boolean()) return value.get<bool>();
  const std::string text = lower_case(term(value));
  if (text != "true" && text != "false") refuse("expected true or false, not {}", shown(value));
  return text == "true";
}

std::string name(Value value) {
  std::string text = term(value);
  const bool plain = std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == ','; });
  if (text.empty() || text.size() > max_name_bytes || !plain || parse_number(text)) {
    refuse("{} cannot be a name. A name has 1 to {} bytes, has no comma, and is not a number", shown(value),
           max_name_bytes);
  }
  return text;
}

Fill fill(Value value) {
  if (value.is_object()) {
    const JsonFields fields(value);
    fields.allow_only({"file"});
    if (const OrderedJson* file = fields.find("file")) return {Fill::Kind::file, term(*file)};
  } else {
    const std::string text = lower_case(term(value));
    if (text == "ramp") return {Fill::Kind::ramp};
    if (text == "random") return {Fill::Kind::random};
    if (const auto number = parse_number(text)) return {Fill::Kind::number, format_number(*number)};
  }
  refuse(R"({} is not a fill. Use a number with a decimal point, ramp, random, or a file as {{"file": "a.npy"}})",
         shown(value));
}

SlicePitch slice_pitch(Value value) {
  const std::string text = lower_case(term(value));
  if (text == "tight") return {};
  const bool counts_rows = text.starts_with("rows:");
  const std::optional<Number> amount = parse_number(trimmed(std::string_view(text).substr(counts_rows ? 5 : 0)));
  if (!amount) refuse("{} is not a slice pitch. Use bytes, rows:N or tight", shown(value));
  return {whole_number(*amount, 1, counts_rows ? max_side : max_allocation_bytes), counts_rows};
}

Predicate predicate(Value value) {
  if (value.is_boolean()) return {Predicate::Kind::expression, value.get<bool>() ? "1" : "0"};
  if (!value.is_object()) return {Predicate::Kind::expression, term(value)};
  const JsonFields fields(value);
  fields.allow_only({"file", "bits"});
  if (value.size() == 1) {
    if (const OrderedJson* file = fields.find("file")) return {Predicate::Kind::file, term(*file)};
    if (const OrderedJson* bits = fields.find("bits")) return {Predicate::Kind::bits, join(terms(*bits), " ")};
  }
  refuse(R"(use an expression, {{"file": "mask.npy"}} or {{"bits": "1100 0011"}})");
}

Reference reference(Value value) {
  if (!value.is_object()) return {Reference::Kind::buffer, name(value)};
  const JsonFields fields(value);
  if (const OrderedJson* file = fields.find("file"); file != nullptr && value.size() == 1)
    return {Reference::Kind::file, term(*file)};
  if (const OrderedJson* run = fields.find("run");
      run != nullptr && value.size() == 1 && lower_case(term(*run)) == "previous")
    return {Reference::Kind::previous_run};
  refuse(R"(use a buffer's name, {{"file": "expected.npy"}} or {{"run": "previous"}})");
}

double tolerance(Value value) {
  const Number number = parse_number(term(value)).value_or(-1);
  if (!(number >= 0) || !std::isfinite(number))
    refuse("{} is not a number of 0 or more, such as 0.001 or 1e-5", shown(value));
  return static_cast<double>(number);
}

std::vector<FindingKind> kinds(Value value) {
  std::vector<FindingKind> list;
  for (const std::string& kind : terms(value)) list.push_back(parse_finding_kind(kind));
  return list;
}

/// Reads keys into members, and in the end refuses the keys that were not asked for.
class StepReader {
 public:
  explicit StepReader(const JsonFields& fields) : fields_(fields) {}

  template <class Member, class Parse>
  StepReader& operator()(const std::string& key, Member& member, Parse parse) {
    known_.push_back(key);
    if (const OrderedJson* value = fields_.find(key)) member = in_field(key, [&] { return parse(*value); });
    return *this;
  }
  void finish() const { fields_.allow_only(known_); }

 private:
  const JsonFields& fields_;
  std::vector<std::string> known_;
};

/// A number, or arithmetic on earlier buffers' sizes.
std::pair<std::optional<Int64>, std::string> side(Value value) {
  const std::string text = term(value);
  if (!parse_number(text) && text.find('.') != std::string::npos) return {std::nullopt, text};
  return {whole(1, max_side)(value), {}};
}

Step read_allocate(StepReader& read) {
  AllocateStep step;
  auto width = std::tie(step.width, step.width_term);
  auto height = std::tie(step.height, step.height_term);
  read("allocate", step.name, name);
  read("like", step.like, name);
  read("width", width, side);
  read("height", height, side);
  read("depth", step.depth, whole(1, max_side));
  read("type", step.type, [](Value value) { return parse_element_type(term(value)); });
  read("pitch", step.pitch, [](Value value) { return parse_pitch_policy(term(value)); });
  read("slice_pitch", step.slice_pitch, slice_pitch);
  read("fill", step.fill, fill);
  read("file_pitch", step.file_pitch, whole(1, max_allocation_bytes));
  read("file_offset", step.file_offset, whole(0, max_allocation_bytes));
  read("keep_padding", step.keep_padding, truth);
  read("guessed", step.guessed, terms);
  read("seed", step.seed, whole(0, std::numeric_limits<Int64>::max())).finish();
  return step;
}

Step read_view(StepReader& read) {
  ViewStep step;
  read("view", step.name, name);
  read("of", step.of, name);
  read("x", step.x, whole(0, max_side));
  read("y", step.y, whole(0, max_side));
  read("z", step.z, whole(0, max_side));
  read("width", step.width, whole(1, max_side));
  read("height", step.height, whole(1, max_side)).finish();
  return step;
}

Step read_launch(StepReader& read) {
  LaunchStep step;
  read("launch", step.kernel, term);
  read("source", step.source, [](Value value) {
    static_cast<void>(backend_for(term(value)));
    return term(value);
  });
  read("options", step.options, terms);
  read("args", step.args, arguments);
  read("global", step.global, terms);
  read("offset", step.offset, terms);
  read("shared", step.shared, term);
  read("cooperative", step.cooperative, truth);
  read("set", step.set, assignments);
  read("variant", step.variant, term);
  read("predicate", step.predicate, predicate);
  read("block", step.block, terms);
  read("grid", step.grid, terms);
  read("must_write", step.must_write, terms);
  read("guessed", step.guessed, terms);
  read("allow", step.allow, kinds).finish();
  return step;
}

Step read_copy(StepReader& read) {
  CopyStep step;
  read("copy2d", step.name, name);
  read("from", step.from, name);
  read("width_bytes", step.width_bytes, term);
  read("height", step.height, term);
  read("depth", step.depth, term);
  read("src_pitch", step.src_pitch, term);
  read("dst_pitch", step.dst_pitch, term);
  read("src_origin", step.src_origin, terms);
  read("dst_origin", step.dst_origin, terms);
  read("must_write", step.must_write, terms);
  read("allow", step.allow, kinds).finish();
  return step;
}

Step read_compare(StepReader& read) {
  CompareStep step;
  read("compare", step.name, name);
  read("with", step.with, reference);
  read("tolerance", step.tolerance.absolute, tolerance);
  read("relative", step.tolerance.relative, tolerance).finish();
  return step;
}

template <class Counting>
Step read_counting(StepReader& read) {
  Counting step;
  read(std::string(verb_of(step)), step.name, name).finish();
  return step;
}

const std::vector<std::pair<std::string, Step (*)(StepReader&)>> readers{{"allocate", read_allocate},
                                                                         {"view", read_view},
                                                                         {"launch", read_launch},
                                                                         {"copy2d", read_copy},
                                                                         {"compare", read_compare},
                                                                         {"retain", read_counting<RetainStep>},
                                                                         {"release", read_counting<ReleaseStep>}};

/// JSON has no NaN or infinity, so those stay text.
OrderedJson term_json(const std::string& text) {
  const auto number = parse_number(text);
  return number && std::isfinite(*number) ? OrderedJson::parse(format_number(*number)) : OrderedJson(text);
}

OrderedJson argument_json(const std::string& text) {
  if (text == "null") return nullptr;
  if (text.starts_with("local: ")) return {{"local", term_json(text.substr(7))}};
  if (text.starts_with("bytes: ")) return {{"bytes", text.substr(7)}};
  const std::vector<ListItem> items = items_of(text).value_or(std::vector<ListItem>());
  const bool is_named = !items.empty() && !items.front().name.empty();
  OrderedJson json;
  for (const ListItem& item : items) {
    // JSON cannot mix the two, or name a field twice, so the text stays for the plan to refuse.
    if (item.name.empty() == is_named || json.contains(item.name)) return text;
    if (is_named) json[item.name] = argument_json(item.value);
    if (!is_named) json.push_back(argument_json(item.value));
  }
  return items.empty() ? term_json(text) : json;
}

/// This and the next leave out what is empty.
void put(OrderedJson& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = term_json(text);
}

void put(OrderedJson& json, const char* key, const std::vector<std::string>& items) {
  for (const std::string& item : items) json[key].push_back(term_json(item));
}

void write_allocate(const AllocateStep& step, OrderedJson& json) {
  if (!step.like.empty()) json["like"] = step.like;
  if (step.width) json["width"] = *step.width;
  if (!step.width_term.empty()) json["width"] = step.width_term;
  if (!step.height_term.empty()) json["height"] = step.height_term;
  if (step.height) json["height"] = *step.height;
  if (step.depth) json["depth"] = *step.depth;
  if (step.type) json["type"] = name_of(*step.type);
  json["pitch"] = term_json(name_of(step.pitch));
  if (const auto [amount, counts_rows] = step.slice_pitch; amount > 0)
    json["slice_pitch"] = term_json((counts_rows ? "rows:" : "") + std::to_string(amount));
  if (step.fill.kind == Fill::Kind::number) json["fill"] = term_json(step.fill.text);
  if (step.fill.kind == Fill::Kind::ramp) json["fill"] = "ramp";
  if (step.fill.kind == Fill::Kind::random) json["fill"] = "random";
  if (step.fill.kind == Fill::Kind::file) json["fill"]["file"] = step.fill.text;
  if (step.file_pitch) json["file_pitch"] = *step.file_pitch;
  if (step.file_offset) json["file_offset"] = *step.file_offset;
  if (step.keep_padding) json["keep_padding"] = true;
  if (step.seed) json["seed"] = *step.seed;
}

void write_view(const ViewStep& step, OrderedJson& json) {
  if (!step.of.empty()) json["of"] = step.of;
  json["x"] = step.x;
  json["y"] = step.y;
  if (step.z > 0) json["z"] = step.z;
  if (step.width) json["width"] = *step.width;
  if (step.height) json["height"] = *step.height;
}

void write_launch(const LaunchStep& step, OrderedJson& json) {
  if (!step.source.empty()) json["source"] = step.source;
  put(json, "options", step.options);
  for (const std::string& text : step.args) json["args"].push_back(argument_json(text));
  if (!step.variant.empty()) json["variant"] = step.variant;
  if (step.predicate.kind == Predicate::Kind::expression) json["predicate"] = step.predicate.text;
  if (step.predicate.kind == Predicate::Kind::bits) json["predicate"]["bits"] = step.predicate.text;
  if (step.predicate.kind == Predicate::Kind::file) json["predicate"]["file"] = step.predicate.text;
  put(json, "block", step.block);
  put(json, "grid", step.grid);
  put(json, "global", step.global);
  put(json, "offset", step.offset);
  put(json, "shared", step.shared);
  if (step.cooperative) json["cooperative"] = true;
  for (const Assignment& one : step.set)
    json["set"][one.variable] = one.from_file ? OrderedJson{{"file", one.value}} : argument_json(one.value);
  put(json, "must_write", step.must_write);
  for (const FindingKind kind : step.allow) json["allow"].push_back(name_of(kind));
}

void write_copy(const CopyStep& step, OrderedJson& json) {
  put(json, "from", step.from);
  put(json, "width_bytes", step.width_bytes);
  put(json, "height", step.height);
  put(json, "depth", step.depth);
  put(json, "src_pitch", step.src_pitch);
  put(json, "dst_pitch", step.dst_pitch);
  put(json, "src_origin", step.src_origin);
  put(json, "dst_origin", step.dst_origin);
  put(json, "must_write", step.must_write);
  for (const FindingKind kind : step.allow) json["allow"].push_back(name_of(kind));
}

void write_compare(const CompareStep& step, OrderedJson& json) {
  if (step.with.kind == Reference::Kind::buffer) put(json, "with", step.with.text);
  if (step.with.kind == Reference::Kind::file) json["with"]["file"] = step.with.text;
  if (step.with.kind == Reference::Kind::previous_run) json["with"]["run"] = "previous";
  if (step.tolerance.absolute > 0) json["tolerance"] = step.tolerance.absolute;
  if (step.tolerance.relative > 0) json["relative"] = step.tolerance.relative;
}

}  // namespace

JsonFields::JsonFields(const OrderedJson& json) {
  if (!json.is_object()) refuse("expected an object in braces, not {}", shown(json));
  for (const auto& item : json.items()) {
    if (!values_.emplace(lower_case(trimmed(item.key())), &item.value()).second)
      refuse("the key \"{}\" appears twice", item.key());
  }
}

const OrderedJson* JsonFields::find(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() || found->second->is_null() ? nullptr : found->second;
}

void JsonFields::allow_only(const std::vector<std::string>& known) const {
  for (const auto& entry : values_) {
    if (std::ranges::find(known, entry.first) == known.end())
      refuse("unknown key \"{}\". The keys are {}", entry.first, join(known));
  }
}

Step step_from_json(const OrderedJson& json, StepNumber number) {
  const JsonFields fields = in_step(number, "", [&] { return JsonFields(json); });
  std::vector<std::string> verbs;
  for (const auto& reader : readers) {
    if (const OrderedJson* subject = fields.find(reader.first)) {
      const std::string title =
          reader.first + (subject->is_string() ? " " + term(*subject).substr(0, max_name_bytes) : "");
      StepReader read(fields);
      return in_step(number, title, [&] { return reader.second(read); });
    }
    verbs.push_back(reader.first);
  }
  std::vector<std::string> keys;
  for (const auto& item : json.items()) keys.push_back(item.key());
  return in_step(number, "", [&]() -> Step {
    refuse("it needs one of the keys {}, with a name. It has {}", join(verbs), keys.empty() ? "none" : join(keys));
  });
}

OrderedJson step_to_json(const Step& step) {
  const std::string verb(verb_of(step));
  OrderedJson json{{verb, title_of(step).substr(verb.size() + 1)}};
  std::visit(Overloaded{[&](const AllocateStep& allocate) { write_allocate(allocate, json); },
                        [&](const ViewStep& view) { write_view(view, json); },
                        [&](const LaunchStep& launch) { write_launch(launch, json); },
                        [&](const CopyStep& copy) { write_copy(copy, json); },
                        [&](const CompareStep& compare) { write_compare(compare, json); }, [](const auto&) {}},
             step);
  if (const std::vector<std::string>* guessed = guesses_in(step)) put(json, "guessed", *guessed);
  return json;
}

}  // namespace bufscope

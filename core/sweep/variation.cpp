#include "core/sweep/variation.hpp"

#include <algorithm>
#include <set>

#include "core/lab/experiment/step_fields.hpp"

namespace bufscope {

std::vector<Int64> parse_values(std::string_view text, Int64 least, Int64 most) {
  const auto number = [&](const std::string& digits, Int64 lowest) {
    const auto value = parse_number(digits);
    if (!value) refuse("\"{}\" is not a number. Write values as 1990..2050, 64..512:32 or 7,9", digits);
    return whole_number(*value, lowest, most);
  };
  std::set<Int64> values;
  for (const std::string& item : split(text, ",")) {
    const auto colon = std::min(item.find(':'), item.size());
    const auto dots = std::min(item.find(".."), colon);
    const Int64 first = number(item.substr(0, dots), least);
    const Int64 last = dots == colon ? first : number(item.substr(dots + 2, colon - dots - 2), least);
    const Int64 step = colon == item.size() ? 1 : number(item.substr(colon + 1), 0);
    if (step == 0) refuse("{} has a step of 0", item);
    if (last < first) refuse("{} runs backwards", item);
    if (const Int64 count = std::ssize(values) + (last - first) / step + 1; count > max_varied_values)
      refuse("that is {} values; the limit is {}", count, max_varied_values);
    for (Int64 value = first; value <= last; value += step) values.insert(value);
  }
  if (values.empty()) refuse("it has no values. Write them as 1990..2050");
  return {values.begin(), values.end()};
}

Variation::Variation(std::string_view text, Experiment experiment, const Plan& plan)
    : experiment_(std::move(experiment)) {
  const auto equals = std::min(text.rfind('='), text.size());
  name_ = trimmed(text.substr(0, equals));
  const auto dot = name_.rfind('.');
  const std::string key = lower_case(name_.substr(dot + 1));
  if (equals == text.size() || (key != "width" && key != "height" && key != "pitch"))
    refuse("\"{}\" is not width, height or pitch with values, such as width=1990..2050 or src.pitch=4000,4096", text);
  values_ = parse_values(text.substr(equals + 1), 1, max_side);

  const int axis = key == "height" ? 0 : 1;
  std::optional<Extent<2>> first;
  for (const Step& step : experiment_.steps) {
    const auto* allocate = std::get_if<AllocateStep>(&step);
    if (allocate == nullptr || (dot != std::string::npos && allocate->name != name_.substr(0, dot))) continue;
    const PlannedBuffer& buffer = plan.buffers.at(allocate->name);
    const Extent<2> extent = buffer.layout.slice(0).extent;
    if (!first) {
      first = extent;
      original_ = key == "pitch" ? buffer.layout.pitch_bytes : extent[axis];
    }
    if (key == "pitch" || extent[axis] == (*first)[axis]) {
      fields_.emplace_back(buffer.step, key);
    } else if (extent == Extent<2>((*first)[1], (*first)[0])) {
      fields_.emplace_back(buffer.step, axis == 0 ? "width" : "height");
    }
  }
  if (!first)
    refuse("the experiment allocates no buffer {}", dot == std::string::npos ? "at all" : name_.substr(0, dot));
}

Experiment Variation::at(Int64 value) const {
  Experiment varied = experiment_;
  for (const auto& [number, key] : fields_)
    varied.steps[number - 1] = with_field(varied.steps[number - 1], number, key, std::to_string(value));
  return varied;
}

std::vector<std::string> Variation::warnings() const {
  std::vector<std::string> found;
  StepNumber number = 0;
  for (const Step& step : experiment_.steps) {
    ++number;
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch == nullptr) continue;
    if (std::ranges::count(launch->args, std::to_string(original_)) > 0)
      found.push_back(fmt::format("step {} passes the number {}, which does not vary. NAME.{} would.", number,
                                  original_, fields_.front().second));
    const std::vector<std::string>& sizes = launch->grid.empty() ? launch->global : launch->grid;
    const auto plain = [](const std::string& term) { return parse_number(term).has_value(); };
    if (!sizes.empty() && fields_.front().second != "pitch" && std::ranges::all_of(sizes, plain))
      found.push_back(
          fmt::format("step {} has a fixed grid. Arithmetic such as (NAME.width + 31) / 32 would vary.", number));
  }
  return found;
}

std::string describe_values(const std::vector<Int64>& chosen, const std::vector<Int64>& tried) {
  std::vector<std::string> ranges;
  for (auto first = chosen.begin(); first != chosen.end();) {
    const auto end = std::mismatch(first, chosen.end(), std::ranges::lower_bound(tried, *first), tried.end()).first;
    ranges.push_back(end - first == 1 ? std::to_string(*first) : fmt::format("{}..{}", *first, *(end - 1)));
    first = end;
  }
  return join(ranges);
}

}  // namespace bufscope

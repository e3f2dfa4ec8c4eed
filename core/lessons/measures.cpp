#include "core/lessons/measures.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/arrays/export.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/recording/recorded_elements.hpp"
#include "core/support/text.hpp"
#include "core/sweep/row_starts.hpp"
#include "core/trace/warps.hpp"

namespace bufscope {
namespace {

/// A measure's words, read against a recording.
struct Asked {
  const Recording& recording;
  std::vector<std::string> words;

  [[nodiscard]] Int64 number(std::size_t word, Int64 most = max_side) const {
    return parse_whole(words[word], 0, most);
  }

  [[nodiscard]] const RecordedObject& buffer() const {
    const RecordedObject* found = recording.find_buffer(words[1]);
    if (found == nullptr) refuse("the run has no buffer {}", words[1]);
    return *found;
  }

  [[nodiscard]] const Layout& layout() const { return *buffer().layout; }
  [[nodiscard]] Index<2> cell() const {
    return Index<2>(number(3, layout().height() - 1), number(2, layout().width() - 1));
  }

  [[nodiscard]] const Launch& launch() const {
    const Launch* found = recording.launch_up_to(static_cast<StepNumber>(number(1)));
    if (found == nullptr || found->step != number(1)) refuse("step {} of the run is no launch", words[1]);
    return *found;
  }

  [[nodiscard]] const Tiling& tiling() const {
    const Tiling* found = recording.tiling_at(launch().step);
    if (found == nullptr) refuse("step {} is given no buffer", words[1]);
    return *found;
  }

  [[nodiscard]] const Trace& trace() const {
    const Trace* found = recording.trace_at(launch().step);
    if (found == nullptr) refuse("only the device sim counts that");
    return *found;
  }

  [[nodiscard]] Number cost_per_request(const Traffic& traffic) const {
    const std::string kind = lower_case(words[2]);
    if (kind != "load" && kind != "store") refuse("{} is neither load nor store", kind);
    const Counts& counts = kind == "load" ? traffic.load : traffic.store;
    return static_cast<Number>(counts.cost) / std::max<Int64>(counts.requests, 1);
  }
};

Number value_in_cell(const Asked& asked) {
  Bytes element(asked.layout().type.size_bytes());
  RecordedElements(asked.recording, asked.words[1])
      .read(asked.cell()[0] * asked.layout().width() + asked.cell()[1], element);
  return read_scalar(asked.layout().type.scalar, element.data());
}

Number bytes_found(const Asked& asked) {
  const FindingKind kind = parse_finding_kind(asked.words[1]);
  Int64 bytes = 0;
  for (const Finding& finding : asked.recording.findings) bytes += finding.kind == kind ? finding.bytes : 0;
  return bytes;
}

Number divergent_warps(const Asked& asked) {
  const Tiling* tiling = asked.recording.tiling_at(asked.launch().step);
  if (tiling != nullptr && tiling->built_in())
    return count_warps(asked.recording.bitmap(*tiling), tiling->covered, tiling->lanes, tiling->per_lane).divergent;
  Int64 visits = 0;
  for (const Branch& branch : asked.trace().branches) visits += branch.guards ? 0 : branch.divergent;
  return visits;
}

Number first_word(const Asked& asked) {
  if (!asked.tiling().built_in()) refuse("step {} has no bitmap", asked.words[1]);
  return asked.recording.bitmap(asked.tiling()).row(0)[0];
}

Number cache_sets_used(const Asked& asked) {
  const CacheSets sets(asked.recording.device);
  if (sets.count == 0)
    refuse("{} reports no cache sets. Choose an OpenCL device on the CPU", asked.recording.device.id);
  return std::ranges::count_if(sets.lines_of_column(asked.layout(), 0), [](Int64 lines) { return lines > 0; });
}

struct Measure {
  std::string_view form;
  Number (*take)(const Asked&);
};

constexpr auto measures = std::to_array<Measure>({
    {"offset BUFFER X Y", [](const Asked& asked) -> Number { return asked.layout().offset_of(asked.cell()); }},
    {"value BUFFER X Y", value_in_cell},
    {"pitch BUFFER", [](const Asked& asked) -> Number { return asked.layout().pitch_bytes; }},
    {"padding BUFFER", [](const Asked& asked) -> Number { return asked.layout().padding_bytes(); }},
    {"cache-sets BUFFER", cache_sets_used},
    {"references BUFFER STEP",
     [](const Asked& asked) -> Number { return asked.buffer().count_after(static_cast<StepNumber>(asked.number(2))); }},
    {"bytes KIND", bytes_found},
    {"blocks STEP", [](const Asked& asked) -> Number { return volume(asked.launch().shape().grid); }},
    {"active STEP", [](const Asked& asked) -> Number { return asked.tiling().active; }},
    {"word STEP", first_word},
    {"divergent STEP", divergent_warps},
    {"sectors STEP load|store", [](const Asked& asked) { return asked.cost_per_request(asked.trace().global); }},
    {"wavefronts STEP load|store", [](const Asked& asked) { return asked.cost_per_request(asked.trace().shared); }},
    {"errors", nullptr},
});

const Measure& measure_named(const std::string& text) {
  const std::vector<std::string> words = split(lower_case(text), " \t");
  std::vector<std::string> forms;
  for (const Measure& measure : measures) {
    const std::vector<std::string> wanted = split(measure.form, " ");
    if (words.size() == wanted.size() && words[0] == wanted[0]) return measure;
    forms.emplace_back(measure.form);
  }
  refuse("the answer \"{}\" is none of: {}", text, join(forms));
}

std::string kinds_of_error(const Recording& recording) {
  std::set<std::string> kinds;
  for (const Finding& finding : recording.findings) {
    if (finding.is_error()) kinds.emplace(name_of(finding.kind));
  }
  return kinds.empty() ? "none" : join({kinds.begin(), kinds.end()}, " and ");
}

}  // namespace

bool measure_is_a_word(const std::string& measure) { return measure_named(measure).take == nullptr; }

std::string take_measure(const std::string& measure, const Recording& recording) {
  const auto take = measure_named(measure).take;
  if (take == nullptr) return kinds_of_error(recording);
  const Number value = take({recording, split(measure, " \t")});
  return take == first_word ? fmt::format("0x{:08X}", static_cast<std::uint32_t>(value))
                            : format_number(std::round(value * 1000) / 1000);
}

std::string typed_prediction(const std::string& text, const std::string& unit) {
  std::string number(trimmed(text));
  if (!parse_number(number) && lower_case(number).ends_with(lower_case(unit)))
    number = std::string(trimmed(number.substr(0, number.size() - unit.size())));
  // A comma before three digits may separate thousands, so it stays and is refused.
  if (const auto comma = number.find(','); comma != std::string::npos && number.size() - comma != 4)
    number[comma] = '.';
  if (!std::isfinite(parse_number(number).value_or(NAN)))
    refuse("\"{}\" is not a plain number, such as 1024, 4.5 or 0xFF", text);
  return number;
}

bool prediction_holds(const std::string& prediction, const std::string& measured) {
  const std::optional<Number> guess = parse_number(prediction);
  const std::optional<Number> truth = parse_number(measured);
  if (!guess || !truth) return prediction == measured;
  return std::abs(*guess - *truth) <= (*truth == std::round(*truth) ? 0 : 0.0501L);
}

}  // namespace bufscope

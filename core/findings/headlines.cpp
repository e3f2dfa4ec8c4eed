#include "core/findings/headlines.hpp"

#include <fmt/format.h>

#include "core/findings/call_text.hpp"
#include "core/support/text.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

/// What a kernel or a copy did: the verb, and what stands between the bytes and the memory's name.
struct Deed {
  FindingKind kind;
  const char* verb;
  const char* place;  ///< {} stands for the padding's name.
};

constexpr auto deeds = std::to_array<Deed>({
    {FindingKind::padding_write, "wrote", "into the {} of"},
    {FindingKind::padding_read, "read", "from the {} of"},
    {FindingKind::out_of_bounds_write, "wrote", "outside"},
    {FindingKind::out_of_bounds_read, "read", "outside"},
    {FindingKind::outside_view_write, "wrote", "outside the part that it was given of"},
    {FindingKind::uninitialized_read, "used", "that nothing had written in"},
    {FindingKind::misaligned_access, "touched", "at misaligned addresses in"},
    {FindingKind::poison_reaches_output, "computed", "from padding or unwritten bytes, for"},
});

const Deed* deed_of(const Finding& finding) {
  const auto* found = std::ranges::find(deeds, finding.kind, &Deed::kind);
  return found == deeds.end() ? nullptr : found;
}

std::string place_of(const Deed& deed, const Recording& recording, const Finding& finding) {
  const bool is_a_buffer = finding.allocation != ObjectId{};
  return fmt::format(fmt::runtime(deed.place),
                     padding_name(is_a_buffer ? recording.object(finding.allocation).layout : std::nullopt));
}

/// Empty if the finding is about no known memory.
std::string memory_of(const Recording& recording, const Finding& finding) {
  if (finding.allocation == ObjectId{}) return finding.memory;
  // A name such as "in" or "a" would read as a part of the sentence.
  const std::string name = recording.object(finding.allocation).called();
  const bool is_a_word = name.size() <= 2 || name == "out";
  return is_a_word ? "the buffer " + name : name;
}

std::string doer_of(const Recording& recording, const Finding& finding) {
  if (const Launch* launch = recording.launch_at(finding.step)) return std::string(recording.kernel_of(*launch));
  return recording.transfer_at(finding.step) != nullptr ? "A copy" : fmt::format("Step {}", finding.step);
}

/// Up to the details of the place and the thread.
std::string start_of(const std::string& message) {
  return message.substr(0, std::min({message.find(", first at"), message.find(", most of all"), message.find('\n')}));
}

std::string statement_of(const Recording& recording, const Finding& finding) {
  const std::string memory = memory_of(recording, finding);
  const std::string doer = doer_of(recording, finding);
  if (memory.empty() || finding.bytes == 0) return start_of(finding.message);
  if (const Deed* deed = deed_of(finding))
    return fmt::format("{} {} {} B {} {}", doer, deed->verb, finding.bytes, place_of(*deed, recording, finding),
                       memory);
  if (finding.kind == FindingKind::race && finding.other)
    return fmt::format("In {}, one thread's {} at line {} races with another's {} at line {}, in {}", doer,
                       name_of(finding.other->access), finding.other->at.line, name_of(finding.access), finding.at.line,
                       memory);
  if (finding.kind != FindingKind::unwritten) return start_of(finding.message);
  if (recording.is_check())
    return fmt::format("{} B of {} that nothing wrote were copied to the host", finding.bytes, memory);
  return fmt::format("{} left {} B of {} unwritten", doer, finding.bytes, memory);
}

/// "pitch = 400, width = 100"
std::string numbers_passed(const Recording& recording, const Launch& launch) {
  constexpr std::size_t most = 8;
  std::vector<std::string> numbers;
  for (const LaunchArgument& argument : recording.arguments_of(launch)) {
    if (argument.name == TextId{}) continue;
    // Of the parts that Numba makes of an array, such as a.meminfo and a.shape[0], only shape and strides explain
    // anything.
    const std::string_view name = recording.text(argument.name);
    const bool is_telling = name.find('.') == std::string_view::npos || name.ends_with(']');
    if (is_telling && scalar_of(recording, argument) && numbers.size() < most)
      numbers.push_back(fmt::format("{} = {}", name, argument_value(recording, argument)));
  }
  return join(numbers);
}

void add_kernel_lines(const Recording& recording, const Finding& finding, std::vector<CitedLine>& lines) {
  const Trace* trace = recording.trace_at(finding.step);
  std::optional<ThreadId> by;
  if (trace != nullptr && finding.block && finding.thread)
    by = {flatten(*finding.block, trace->shape.grid), static_cast<int>(flatten(*finding.thread, trace->shape.block))};
  if (finding.other && by) {
    for (const auto& [at, access, thread] :
         {std::tuple(finding.other->at, finding.other->access, finding.other->by), {finding.at, finding.access, *by}})
      lines.push_back(
          {at,
           fmt::format("racing {} by {}", name_of(access), describe_thread(thread.block, thread.thread, trace->shape)),
           thread});
    return;
  }
  lines.push_back({finding.at, remark_on(recording, finding), by});
  if (finding.use && finding.use->at != finding.at) lines.push_back({finding.use->at, "the value is used here"});
}

}  // namespace

std::string_view padding_name(const std::optional<Layout>& layout) {
  if (!layout || layout->spare_rows == 0) return "row padding";
  return layout->pitch_bytes > layout->row_bytes() ? "row or slice padding" : "slice padding";
}

std::string headline_of(const Recording& recording, const Finding& finding) {
  std::string sentence = statement_of(recording, finding);
  if (sentence.ends_with('.')) sentence.pop_back();
  if (finding.count > 1 && finding.kind != FindingKind::leak) sentence += fmt::format(", {} times", finding.count);
  return finding.question.empty() ? sentence + '.' : fmt::format("{} If so, {}.", finding.question, sentence);
}

std::string remark_on(const Recording& recording, const Finding& finding) {
  const std::string memory = memory_of(recording, finding);
  if (const Deed* deed = deed_of(finding); deed != nullptr && !memory.empty())
    return fmt::format("{} bytes {} {}", deed->verb, place_of(*deed, recording, finding), memory);
  if (finding.kind == FindingKind::unwritten && !memory.empty())
    return fmt::format(
        fmt::runtime(recording.is_check() ? "copied bytes of {} that nothing wrote" : "left bytes of {} unwritten"),
        memory);
  if (finding.kind == FindingKind::uncoalesced) return fmt::format("scattered accesses to {} waste sectors", memory);
  std::string kind(name_of(finding.kind));
  std::ranges::replace(kind, '-', ' ');
  return memory.empty() ? kind : fmt::format("{}: {}", kind, memory);
}

std::vector<CitedLine> lines_of(const Recording& recording, const Finding& finding) {
  std::vector<CitedLine> lines;
  if (finding.at.line > 0) add_kernel_lines(recording, finding, lines);
  const auto add_call = [&](StepNumber step, const std::string& role) {
    const SourceLine at = host_line_of(recording, step);
    if (at.line > 0 && std::ranges::count(lines, at, &CitedLine::at) == 0) lines.push_back({at, role});
  };
  if (const Launch* launch = recording.launch_at(finding.step); launch != nullptr && !lines.empty()) {
    const std::string numbers = numbers_passed(recording, *launch);
    add_call(finding.step, numbers.empty() ? "launched here" : "launched with " + numbers);
  } else {
    add_call(finding.step, remark_on(recording, finding));
  }
  for (const CitedCall& call : finding.cited) add_call(call.step, lower_case(call.role));
  return lines;
}

}  // namespace bufscope

#include "core/experiment/fill_file.hpp"

#include <algorithm>
#include <deque>

#include "core/dumps/dump.hpp"
#include "core/dumps/name_hints.hpp"

namespace bufscope {

namespace {

/// Each edit makes a new plan, and a guess takes longer than an edit may. So the last few are remembered.
DumpRequest settled(const Path& path, const DumpRequest& raw) {
  using Question = std::tuple<Path, std::filesystem::file_time_type, Int64, DumpRequest>;
  thread_local std::deque<std::pair<Question, DumpRequest>> answers;
  const Int64 size = File::open(path).size();
  const Question question(path, std::filesystem::last_write_time(path), size, raw);
  if (const auto known = std::ranges::find(answers, question, [](const auto& answer) { return answer.first; });
      known != answers.end())
    return known->second;
  if (answers.size() == 16) answers.pop_front();
  return answers.emplace_back(question, settle_input(path, raw)).second;
}

}  // namespace

std::unique_ptr<ArrayFile> open_fill_file(const AllocateStep& step, const Inputs& inputs,
                                          const std::optional<ArrayShape>& shape) {
  const Path path = inputs.resolve(step.fill.text);
  DumpRequest raw{.type = step.type,
                  .width = step.width,
                  .height = step.height,
                  .pitch_bytes = step.file_pitch,
                  .offset_bytes = step.file_offset};
  if (shape) raw.add(request_for(*shape));
  if (raw.type) raw.big_endian = hints_in(path.filename().string()).big_endian.value_or(false);
  if (!raw.pitch_bytes && raw.type && raw.width && raw.height && step.pitch.kind != PitchPolicy::Kind::native) {
    // A file of just the buffer's size is a dump of such a buffer.
    Layout layout{0, Extent<2>(*raw.height, *raw.width), *raw.type};
    layout.pitch_bytes = step.pitch.pitch_for(layout.row_bytes(), 1);
    check_layout(layout);
    const Int64 size = File::open(path).size() - raw.offset_bytes.value_or(0);
    if (size == layout.size_bytes() || size == layout.end_bytes()) raw.pitch_bytes = layout.pitch_bytes;
  }
  return open_input(path, raw.pitch_bytes ? raw : settled(path, raw));
}

}  // namespace bufscope

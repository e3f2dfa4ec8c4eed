#include "core/findings/questions.hpp"

#include <set>

namespace bufscope {
namespace {

using Topic = Guess::Topic;

/// A thread reads what another of its block stores elsewhere in the code. No size or argument mends that, unless the
/// block is too large for the kernel.
bool lacks_a_barrier(const Finding& finding) {
  return finding.kind == FindingKind::race && finding.inner_address != 0 && finding.other &&
         finding.other->at != finding.at && finding.other->access != finding.access;
}

bool overruns_a_kernels_array(const Finding& finding) {
  return finding.allocation == ObjectId{} &&
         (finding.kind == FindingKind::out_of_bounds_read || finding.kind == FindingKind::out_of_bounds_write);
}

/// The likeliest first.
std::vector<Topic> possible_causes(const Finding& finding) {
  if (finding.kind == FindingKind::crash || finding.kind == FindingKind::timeout)
    return {Topic::argument, Topic::block};
  if (finding.allocation == ObjectId{} || finding.kind == FindingKind::race) return {Topic::block, Topic::argument};
  switch (finding.kind) {
    case FindingKind::unwritten:
    case FindingKind::uninitialized_read:
    case FindingKind::poison_reaches_output: return {Topic::output, Topic::size, Topic::argument, Topic::block};
    case FindingKind::padding_read:
    case FindingKind::padding_write:
    case FindingKind::misaligned_access: return {Topic::pitch, Topic::size, Topic::argument, Topic::block};
    default: return {Topic::size, Topic::pitch, Topic::argument, Topic::block};
  }
}

std::string question_for(const Recording& recording, const Finding& finding) {
  const std::string buffer = finding.allocation == ObjectId{} ? "" : recording.name(finding.allocation);
  for (const Topic topic : possible_causes(finding)) {
    for (const Guess& guess : all_at(recording.guesses, finding.step)) {
      if (guess.topic == topic && (guess.buffer.empty() || guess.buffer == buffer)) return guess.question;
    }
  }
  return {};
}

}  // namespace

void ask_about_guesses(const Recording& recording, std::vector<Finding>& findings) {
  std::set<StepNumber> overrunning;
  for (const Finding& finding : findings) {
    if (overruns_a_kernels_array(finding)) overrunning.insert(finding.step);
  }
  for (Finding& finding : findings) {
    const bool is_certain = lacks_a_barrier(finding) && !overrunning.contains(finding.step);
    if (finding.is_error() && !is_certain) finding.question = question_for(recording, finding);
  }
}

}  // namespace bufscope

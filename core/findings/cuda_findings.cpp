#include "core/findings/cuda_findings.hpp"

#include "core/findings/call_text.hpp"
#include "core/findings/program_hints.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

/// "the launch of scale", "cudaMemcpyAsync"
std::string work_of(const Recording& recording, StepNumber step) {
  if (const Launch* launch = recording.launch_at(step))
    return fmt::format("the launch of {}", recording.kernel_of(*launch));
  return std::string(recording.text(recording.step_at(step)->function));
}

/// A kernel's access that OpenCL forbids whatever the order of the commands.
void describe_forbidden(const Recording& recording, const Trespass& trespass, Finding& finding) {
  const RecordedObject& buffer = recording.object(trespass.allocation);
  const bool is_mapped = trespass.rule == Trespass::Rule::mapped;
  const char* flag = trespass.writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY";
  finding.kind = is_mapped ? FindingKind::stream_race : FindingKind::forbidden_access;
  finding.message =
      fmt::format("{}: {} {} {} B from byte {} on, {}", buffer.called(), work_of(recording, trespass.step),
                  trespass.writes ? "writes" : "reads", trespass.bytes, trespass.offset,
                  is_mapped ? "while the host has them mapped" : fmt::format("though it is {}", flag));
  finding.hint = is_mapped ? fmt::format("The map at {} lasts until clEnqueueUnmapMemObject.",
                                         describe(host_line_of(recording, trespass.pending)))
                           : "Its flags say what kernels may do, not the host. Make it CL_MEM_READ_WRITE.";
  finding.cited = {{"Touched", trespass.step},
                   {is_mapped ? "Mapped" : "Made", is_mapped ? trespass.pending : buffer.made}};
  const std::vector<SourceLine> lines = lines_that_touch(recording, trespass.step, buffer.id, trespass.writes);
  if (!lines.empty()) finding.at = lines.front();
}

void describe_misused_map(const Recording& recording, const Trespass& trespass, Finding& finding) {
  const bool is_past_it = trespass.rule == Trespass::Rule::end_of_map;
  finding.kind = is_past_it ? FindingKind::out_of_bounds_write : FindingKind::forbidden_access;
  finding.message = fmt::format("{}: the host wrote {}", recording.object(trespass.allocation).called(),
                                is_past_it ? "past the end of its map" : "to a map that was only for reading");
  finding.hint = is_past_it ? "Its size counts bytes." : "Such writes may be lost. Add CL_MAP_WRITE.";
  finding.cited = {{"Unmapped", trespass.step}, {"Mapped", trespass.pending}};
}

Finding finding_of(const Recording& recording, const Trespass& trespass) {
  const RecordedObject& buffer = recording.object(trespass.allocation);
  Finding finding{.step = trespass.step,
                  .kind = FindingKind::device_pointer_on_host,
                  .allocation = buffer.id,
                  .object = buffer.id,
                  .bytes = trespass.bytes,
                  .offset = trespass.offset};
  if (trespass.rule >= Trespass::Rule::map_for_reading) {
    describe_misused_map(recording, trespass, finding);
    return finding;
  }
  if (trespass.rule != Trespass::Rule::order) {
    describe_forbidden(recording, trespass, finding);
    return finding;
  }
  if (trespass.pending == 0) {
    finding.message = fmt::format("{}: the host's own code touched byte {} of device memory, which crashed it",
                                  buffer.called(), trespass.offset);
    finding.hint =
        "Only kernels and CUDA's calls can follow this pointer. Copy the data to the host, or use cudaMallocManaged.";
    constexpr Int64 heap_header_bytes = 16;
    if (trespass.offset < 0 && trespass.offset >= -heap_header_bytes)
      finding.hint = "free and delete read just before their pointer. Device memory takes cudaFree.";
    finding.cited = {{"Touched", trespass.step}, {"Made", buffer.made}};
    return finding;
  }
  const RecordedStep& step = *recording.step_at(trespass.step);
  const bool by_host = recording.text(step.function) == "host access";
  finding.kind = FindingKind::stream_race;
  finding.message =
      fmt::format("{}: {} {} byte {} while {} at {} may still be {} it", buffer.called(),
                  by_host ? "the host" : work_of(recording, trespass.step), trespass.writes ? "writes" : "reads",
                  trespass.offset, work_of(recording, trespass.pending),
                  describe(host_line_of(recording, trespass.pending)), trespass.pending_writes ? "writing" : "reading");
  finding.hint =
      by_host ? "That call returns before its work is done. Wait for it first, with cudaStreamSynchronize or "
                "cudaDeviceSynchronize."
              : "They are in different streams. Use one stream, or make this one wait for an event of the other.";
  if (recording.is_opencl_call(trespass.step))
    finding.hint =
        "They are in different queues, or in one that is out of order. Put the other's event in this command's wait "
        "list.";
  finding.cited = {{"Touched", trespass.step}, {"Not waited for", trespass.pending}};
  return finding;
}

std::optional<Finding> mismatch_in(const Recording& recording, const Transfer& copy, const TransferSide& side) {
  if (side.object == ObjectId{}) return std::nullopt;
  const RecordedObject& buffer = recording.object(side.object);
  if (!buffer.layout || is_guess(buffer.basis)) return std::nullopt;
  const Layout& layout = *buffer.layout;
  const bool is_flat = side.row_pitch == 0;
  // A flat copy of just as many bytes as the rows hold takes them to lie back to back.
  const bool takes_rows =
      is_flat ? layout.height() > 1 && copy.region[0] == layout.row_bytes() * layout.height() : copy.region[1] > 1;
  const Int64 row_pitch = is_flat ? layout.row_bytes() : side.row_pitch;
  const bool in_rows = takes_rows && row_pitch != layout.pitch_bytes;
  const bool in_slices = copy.region[2] > 1 && layout.is_volume() && side.slice_pitch != layout.slice_pitch_bytes();
  if (!in_rows && !in_slices) return std::nullopt;
  return Finding{
      .step = copy.step,
      .kind = FindingKind::pitch_mismatch,
      .allocation = buffer.id,
      .object = buffer.id,
      .message = fmt::format("{}: {} takes its {} {} B apart, but they lie {} B apart", buffer.called(),
                             work_of(recording, copy.step), in_rows ? "rows" : "slices",
                             in_rows ? row_pitch : side.slice_pitch,
                             in_rows ? layout.pitch_bytes : layout.slice_pitch_bytes()),
      .hint = !copy.moves_bytes() ? "Give the texture the pitch that the allocation returned."
              : in_rows
                  ? "Pass the pitch that the allocation returned, to the call's 2D or 3D form."
                  : fmt::format("The pitched pointer's ysize is the allocation's height, {}, not that of the box.",
                                layout.slice_rows),
      .cited = {{copy.moves_bytes() ? "Copied" : "Created", copy.step}, {"Made", buffer.made}}};
}

std::string cause_of_refusal(const Transfer& copy, const RecordedObject& buffer, std::string_view reason) {
  if (reason.find("direction") != std::string_view::npos || !buffer.layout) return {};
  const Layout& layout = *buffer.layout;
  const Int64 element = copy.region[0] / layout.height();
  if (layout.height() > 1 && copy.region[0] % layout.height() == 0 && copy.region[1] * element == layout.row_bytes())
    return " Its width and height seem swapped.";
  const bool has_an_array = buffer.type.starts_with("cudaArray");
  return has_an_array ? " With an array, cudaMemcpy3D's width counts elements. Those of 2D copies count bytes."
                      : " Sizes, widths and pitches count bytes.";
}

}  // namespace

Finding refusal_at(const Recording& recording, StepNumber step) {
  const RecordedStep& call = *recording.step_at(step);
  Finding finding{.kind = FindingKind::failed_call,
                  .object = call.object,
                  .message = fmt::format("{} was refused with {}: {}", work_of(recording, step),
                                         status_name(call.status), recording.text(call.note)),
                  .cited = {{"Called", step}}};
  if (const Launch* launch = recording.launch_at(step)) {
    const LaunchShape shape = launch->shape();
    const bool may_be_swapped = volume_within(shape.grid, 1024) && !volume_within(shape.block, 1024);
    finding.kind = FindingKind::invalid_launch;
    finding.hint = fmt::format("{}The kernel did not run. Only cudaGetLastError tells a program so.",
                               may_be_swapped ? "The grid comes first in <<<grid, block>>>. " : "");
    if (recording.is_opencl_call(step)) finding.hint = "The kernel did not run.";
  } else if (const Transfer* copy = recording.transfer_at(step)) {
    const bool is_a_part = copy->kind == Transfer::Kind::sub_buffer;
    finding.kind = is_a_part ? FindingKind::invalid_sub_buffer : FindingKind::invalid_copy;
    const bool blames_the_source = recording.text(call.note).find("source") != std::string_view::npos;
    const auto [blamed, other] = blames_the_source ? std::pair(copy->from.object, copy->to.object)
                                                   : std::pair(copy->to.object, copy->from.object);
    finding.object = finding.allocation = blamed != ObjectId{} ? blamed : other;
    finding.hint = is_a_part ? "No sub-buffer was made." : "Nothing was written.";
    if (finding.allocation != ObjectId{}) {
      const RecordedObject& buffer = recording.object(finding.allocation);
      finding.message.insert(0, buffer.called() + ": ");
      if (buffer.kind != ObjectKind::image) finding.hint += cause_of_refusal(*copy, buffer, recording.text(call.note));
      finding.cited.push_back({"Made", buffer.made});
    }
  }
  return finding;
}

std::vector<Finding> cuda_findings(const Recording& recording) {
  std::vector<Finding> findings;
  findings.reserve(recording.trespasses.size());
  for (const Trespass& trespass : recording.trespasses) findings.push_back(finding_of(recording, trespass));
  for (const Transfer& copy : recording.transfers) {
    if (!recording.is_check() || recording.step_at(copy.step)->status != 0) continue;
    for (const TransferSide& side : {copy.from, copy.to}) {
      if (std::optional<Finding> warning = mismatch_in(recording, copy, side)) findings.push_back(std::move(*warning));
    }
  }
  return findings;
}

}  // namespace bufscope

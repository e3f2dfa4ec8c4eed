// Ways to put a kernel on the simulator.
#pragma once

#include "core/simulator/runtime/loaded_module.hpp"
#include "core/simulator/runtime/simulation.hpp"
#include "core/support/text.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {

/// A kernel `k(.param .u64 data)` with registers %p, %h, %r, %d and %f, %g (f64), from 0 to 9. %a holds `data`.
inline std::string ptx_with(std::string_view body, std::string_view declarations = {}) {
  return fmt::format(R"(.version 8.0
.target sm_80
.address_size 64 {}
.visible .entry k(.param .u64 data) {{
.reg .pred %p<10>; .reg .b16 %h<10>; .reg .b32 %r<10>; .reg .b64 %d<10>, %a; .reg .f32 %f<10>; .reg .f64 %g<10>; ld.param.u64 %a, [data];
{}
}})",
                     declarations, body);
}

struct Simulated {
  std::vector<std::uint32_t> words;
  sim::Outcome outcome;
};

/// Runs `k` on a buffer of zeros, or of `words`.
inline Simulated run_ptx(const std::string& text, const LaunchShape& shape = {}, const sim::Settings& settings = {},
                         std::vector<std::uint32_t> words = std::vector<std::uint32_t>(4096)) {
  sim::AddressSpace memory;
  const ByteSpan bytes = std::as_writable_bytes(std::span(words));
  const std::shared_ptr<sim::Allocation> buffer = memory.allocate({0, std::ssize(bytes), 0});
  buffer->write(0, bytes);
  sim::LoadedModule module(memory, {"test.ptx", text});
  sim::Outcome outcome = sim::simulate({module.kernel("k"), shape, bytes_of(buffer->address)}, memory, settings);
  std::ranges::copy(buffer->bytes(), bytes.begin());
  return {std::move(words), std::move(outcome)};
}

/// Runs the kernel `k` of `source`, saved as `file`, after allocating `a` as 64 × 4 i32 zeros with padding.
/// `launch` has its keys but for the name and the source.
inline SharedRecording run_kernel(const std::string& file, std::string_view source,
                                  std::string_view launch = R"("args": ["a"], "block": [64], "grid": [1])",
                                  std::string_view more_buffers = {}) {
  const Scratch scratch;
  scratch.write(file, source);
  return run_steps(
      simulator(),
      fmt::format(
          R"({{"allocate": "a", "width": 64, "height": 4, "type": "i32", "pitch": 512, "fill": 0}}, {} {{"launch": "k", "source": "{}", {}}})",
          more_buffers, file, launch),
      scratch.path());
}

/// The findings but for wasted traffic, such as "race a, warning padding-read a".
inline std::string verdict_of(const Recording& recording) {
  const std::vector<std::string> names = findings_of(recording);
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Finding& finding = recording.findings[i];
    if (is_error(finding.kind)) kept.push_back((finding.is_error() ? "" : "warning ") + names[i]);
  }
  return join(kept, ", ");
}

}  // namespace bufscope::test

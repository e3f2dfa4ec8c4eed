// Ways to put a kernel on the simulator.
#pragma once

#include "core/simulator/ptx/parser.hpp"
#include "core/simulator/simulation.hpp"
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
  const auto source = std::make_shared<const sim::Ptx>(sim::Ptx{"test.ptx", text});
  const sim::Address address = sim::base_of_region(sim::first_buffer_region);
  const sim::Job job{sim::decode_kernel(source, sim::parse_ptx(text, source->name), "k"), shape, bytes_of(address)};
  const ByteSpan bytes = std::as_writable_bytes(std::span(words));
  const ByteMask all = ByteMask(std::ssize(bytes)).complement();
  const Bytes first(bytes.begin(), bytes.end());
  const sim::Buffer buffer{.address = address,
                           .bytes = bytes,
                           .footprint = {0, std::ssize(bytes), 0},
                           .elements = all,
                           .given = all,
                           .reload = [&] { std::ranges::copy(first, bytes.begin()); }};
  sim::Outcome outcome = sim::simulate(job, {buffer}, settings);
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

}  // namespace bufscope::test

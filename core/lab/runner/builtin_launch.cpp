#include "core/lab/runner/builtin_launch.hpp"

#include "core/device/kernels/catalogue.hpp"
#include "core/device/kernels/coverage.hpp"
#include "core/lab/experiment/masks.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// The compiler's first complaint, without its place, which counts in text that the user never saw.
std::string first_error(const std::string& log) {
  for (const std::string& line : split(log, "\n")) {
    if (line.find("predicate") == std::string::npos || line.find("error") == std::string::npos) continue;
    const auto after_place = line.find(": ", line.find("predicate"));
    return after_place == std::string::npos ? line : line.substr(after_place + 2);
  }
  return log;
}

}  // namespace

Specialisation specialise(const Device& device, const Layout& in, const Layout& out) {
  return {device.traits().language, device.info().has_f64, in.type, out.type.scalar,
          in.scalars_aligned() && out.scalars_aligned()};
}

DeviceBitmap make_bitmap(const Predicate& predicate, const LiveBuffer& over, const Inputs& inputs,
                         ProgramCache& programs, const KernelRunner& run) {
  const bool on_device = predicate.kind == Predicate::Kind::expression;
  DeviceBitmap made{nullptr,
                    on_device ? PredicateBitmap(over.layout.extent) : load_mask(predicate, inputs, over.layout.extent)};
  const ByteSpan bytes = std::as_writable_bytes(made.bits.words());
  made.memory = programs.device().allocate({0, std::ssize(bytes), 0}, {}, nullptr);
  if (!on_device) {
    made.memory->write(0, bytes);
    return made;
  }
  std::unique_ptr<Kernel> kernel;
  try {
    kernel = programs.get(bitmap_source(specialise(programs.device(), over.layout, over.layout), predicate.text))
                 .kernel(bitmap_entry, {}, nullptr);
  } catch (const InputError& error) {
    refuse("\"{}\" does not compile: {}. It may use x, y, width, height and v", predicate.text,
           first_error(error.what()));
  }
  run(*kernel, cover_words(std::ssize(made.bits.words()), kernel->max_block_threads()),
      bitmap_arguments(*over.memory, over.layout, *made.memory));
  made.memory->read(0, bytes);
  return made;
}

}  // namespace bufscope

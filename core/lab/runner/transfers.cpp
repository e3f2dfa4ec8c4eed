#include "core/lab/runner/transfers.hpp"

#include <algorithm>
#include <cmath>

#include "core/arrays/array_file.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/lab/experiment/fill_file.hpp"
#include "core/support/stopwatch.hpp"

namespace bufscope {
namespace {

constexpr Int64 band_bytes = Int64{1} << 20;

/// Fills `into` with whole elements from number `first` on, counted row by row.
using ElementSource = std::function<void(Int64 first, ByteSpan into)>;

/// Visits the elements in bands of whole rows, or in parts of one row where a row is too long, with a buffer for each.
void for_each_band(const Layout& layout, const std::function<void(Int64 first, const PitchedRows&, ByteSpan)>& visit) {
  if (layout.spare_rows > 0) {
    for (Int64 z = 0; z < layout.depth(); ++z) {
      for_each_band(layout.view(layout.slice(z)), [&](Int64 first, const PitchedRows& band, ByteSpan buffer) {
        visit(z * layout.slice(z).extent.size() + first, band, buffer);
      });
    }
    return;
  }
  const Int64 element_bytes = layout.type.size_bytes();
  const Int64 columns = std::min(layout.width(), band_bytes / element_bytes);
  const Int64 rows = std::clamp<Int64>(band_bytes / layout.row_bytes(), 1, layout.height());
  Bytes buffer(rows * columns * element_bytes);
  for (Int64 y = 0; y < layout.height(); y += rows) {
    for (Int64 x = 0; x < layout.width(); x += columns) {
      const PitchedRows band{layout.offset_of(Index<2>(y, x)), layout.pitch_bytes,
                             std::min(columns, layout.width() - x) * element_bytes,
                             std::min(rows, layout.height() - y)};
      visit(y * layout.width() + x, band, ByteSpan(buffer).first(band.rows * band.row_bytes));
    }
  }
}

/// `write(element, channel, to)` stores one scalar.
template <class Write>
ElementSource scalar_by_scalar(ElementType type, Write write) {
  return [=](Int64 first, ByteSpan into) {
    const Int64 scalar_bytes = type.scalar_bytes();
    const int channels = type.channels;
    for (std::byte* to = into.data(); to != into.data() + into.size(); ++first) {
      for (int channel = 0; channel < channels; ++channel, to += scalar_bytes) write(first, channel, to);
    }
  };
}

ElementSource constant(const Bytes& scalar) {
  return [=](Int64, ByteSpan into) {
    std::memcpy(into.data(), scalar.data(), scalar.size());
    for (std::size_t done = scalar.size(); done < into.size(); done *= 2) {
      std::memcpy(&into[done], into.data(), std::min(done, into.size() - done));
    }
  };
}

/// For scalars that a cast makes of `value_at(element, channel)`. One channel is common, and has a tighter loop.
template <class T, class ValueAt>
ElementSource converted_to(ElementType type, ValueAt value_at) {
  if (type.channels > 1)
    return scalar_by_scalar(type, [=](Int64 element, int channel, std::byte* to) {
      store(to, static_cast<T>(value_at(element, channel)));
    });
  return [=](Int64 first, ByteSpan into) {
    const Int64 count = std::ssize(into) / Int64{sizeof(T)};
    for (Int64 i = 0; i < count; ++i) store(into.data() + i * sizeof(T), static_cast<T>(value_at(first + i, 0)));
  };
}

/// `bits_at(element, channel)` gives each scalar, in its lowest bytes.
template <class BitsAt>
ElementSource integers(ElementType type, BitsAt bits_at) {
  const auto stored_as = [&]<class T>(T) { return converted_to<T>(type, bits_at); };
  switch (type.scalar_bytes()) {
    case 1: return stored_as(std::uint8_t{});
    case 2: return stored_as(std::uint16_t{});
    case 4: return stored_as(std::uint32_t{});
    default: return stored_as(std::uint64_t{});
  }
}

/// `value_at(element, channel)` gives each scalar, as a double.
template <class ValueAt>
ElementSource reals(ElementType type, ValueAt value_at) {
  if (type.scalar == Scalar::f32) return converted_to<float>(type, value_at);
  return scalar_by_scalar(type, [=](Int64 element, int channel, std::byte* to) {
    write_rounded(type.scalar, value_at(element, channel), to);
  });
}

ElementSource ramp(ElementType type) {
  if (is_integer(type.scalar)) return integers(type, [](Int64 element, int) { return element; });
  return reals(type, [](Int64 element, int) { return static_cast<double>(element); });
}

/// Integers over their whole range, and floating-point values in [0, 1). The pitch has no say in them.
ElementSource random(ElementType type, std::uint64_t seed) {
  const auto bits_at = [=](Int64 element, int channel) {
    return scramble(scramble(seed) +
                    static_cast<std::uint64_t>(element * type.channels + channel + 1) * 0x9E3779B97F4A7C15U);
  };
  if (is_integer(type.scalar)) return integers(type, bits_at);
  // With no more digits than the type has, nothing rounds up to 1.
  const int digits = type.scalar == Scalar::bf16  ? 8
                     : type.scalar == Scalar::f16 ? 11
                     : type.scalar == Scalar::f32 ? 24
                                                  : 53;
  return reals(type, [=, unit = std::ldexp(1.0, -digits)](Int64 element, int channel) {
    return static_cast<double>(static_cast<Int64>(bits_at(element, channel) >> (64 - digits))) * unit;
  });
}

ElementSource from_file(ElementType type, const std::shared_ptr<ArrayFile>& file) {
  const ElementType stored = file->shape().type;
  if (stored == type) return [=](Int64 first, ByteSpan into) { file->read(first, into); };
  return [=](Int64 first, ByteSpan into) {
    Bytes elements(std::ssize(into) / type.size_bytes() * stored.size_bytes());
    file->read(first, elements);
    scalar_by_scalar(type, [&](Int64 element, int channel, std::byte* to) {
      const std::byte* from = &elements[element * stored.size_bytes() + channel * stored.scalar_bytes()];
      write_scalar(type.scalar, read_scalar(stored.scalar, from), to);
    })(0, into);
  };
}

std::uint64_t seed_of(const AllocateStep& step) {
  if (step.seed) return *step.seed;
  std::uint64_t seed = 0;
  for (const unsigned char c : step.name) seed = scramble(seed + c);
  return seed;
}

ElementSource source_of(const AllocateStep& step, const Layout& layout, const Inputs& inputs) {
  const ElementType type = layout.type;
  if (step.fill.kind == Fill::Kind::ramp) return ramp(type);
  if (step.fill.kind == Fill::Kind::random) return random(type, seed_of(step));
  if (step.fill.kind == Fill::Kind::file) return from_file(type, open_fill_file(step, inputs, ArrayShape::of(layout)));
  return constant(encode_scalar(type.scalar, parse_number(step.fill.text).value()));
}

}  // namespace

void upload_poison(const DeviceMemory& memory, const Footprint& footprint, const ByteMask& mask, const Poison& poison) {
  Bytes buffer(std::min(band_bytes, mask.size()));
  for (Int64 start = 0; (start = mask.find(true, start, mask.size())) < mask.size(); start += band_bytes) {
    const ByteSpan band = ByteSpan(buffer).first(std::min(band_bytes, mask.size() - start));
    mask.for_each_run(start, start + std::ssize(band), [&](Int64 begin, Int64 end) {
      poison.fill(begin - footprint.front_bytes, band.subspan(begin - start, end - begin));
    });
    memory.write(start - footprint.front_bytes, band);
  }
}

void upload_repeated_poison(const DeviceMemory& memory, const Footprint& footprint, const ByteMask& mask,
                            const Poison& poison) {
  Bytes scalar(poison.layout.type.scalar_bytes());
  poison.fill(0, scalar);
  Bytes band(chunk_bytes);
  constant(scalar)(0, band);
  for (Int64 start = 0; (start = mask.find(true, start, mask.size())) < mask.size(); start += chunk_bytes) {
    start -= start % std::ssize(scalar);
    memory.write(start - footprint.front_bytes, ByteView(band).first(std::min(chunk_bytes, mask.size() - start)));
  }
}

double upload_fill(const DeviceMemory& memory, const Layout& layout, const AllocateStep& step, const Inputs& inputs) {
  if (step.fill.kind == Fill::Kind::none) return 0;
  const ElementSource source = source_of(step, layout, inputs);
  double milliseconds = 0;
  for_each_band(layout, [&](Int64 first, const PitchedRows& band, ByteSpan buffer) {
    source(first, buffer);
    const Stopwatch watch;
    memory.write_rows(band, buffer.data());
    milliseconds += watch.elapsed_ms();
  });
  return milliseconds;
}

void upload_whole_file(const DeviceMemory& memory, const Footprint& footprint, const AllocateStep& step,
                       const Inputs& inputs) {
  const File file = File::open(inputs.resolve(step.fill.text));
  Bytes band;
  for (Int64 offset = 0; offset < footprint.size_bytes; offset += band_bytes) {
    band.resize(std::min(band_bytes, footprint.size_bytes - offset));
    file.read_at(*step.file_offset + offset, band);
    memory.write(offset, band);
  }
}

void save_elements(const DeviceMemory& memory, const Layout& layout, const File& file) {
  for_each_band(layout, [&](Int64 first, const PitchedRows& band, ByteSpan buffer) {
    memory.read_rows(band, buffer.data());
    file.write_at(first * layout.type.size_bytes(), buffer);
  });
}

void restore_elements(const DeviceMemory& memory, const Layout& layout, const File& file) {
  for_each_band(layout, [&](Int64 first, const PitchedRows& band, ByteSpan buffer) {
    file.read_at(first * layout.type.size_bytes(), buffer);
    memory.write_rows(band, buffer.data());
  });
}

void copy_slices(const DeviceMemory& source, const CopySide& from, const DeviceMemory& destination,
                 const CopySide& to) {
  for (Int64 z = 0; z < from.slices && from.bytes.extent.size() > 0; ++z) {
    for_each_band(from.slice(z), [&](Int64 first, const PitchedRows& band, ByteSpan buffer) {
      source.read_rows(band, buffer.data());
      const Int64 offset = to.slice(z).offset_of(Index<2>(first / to.bytes.width(), first % to.bytes.width()));
      destination.write_rows({offset, to.bytes.pitch_bytes, band.row_bytes, band.rows}, buffer.data());
    });
  }
}

double time_download(const DeviceMemory& memory, const Layout& layout) {
  double milliseconds = 0;
  for_each_band(layout, [&](Int64, const PitchedRows& band, ByteSpan buffer) {
    const Stopwatch watch;
    memory.read_rows(band, buffer.data());
    milliseconds += watch.elapsed_ms();
  });
  return milliseconds;
}

}  // namespace bufscope

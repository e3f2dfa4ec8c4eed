#include "core/arrays/export.hpp"

#include <cmath>

#include "core/arrays/npy.hpp"
#include "core/arrays/picture.hpp"
#include "core/arrays/statistics.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

void save_raw(ArrayFile& array, const Path& path, PitchPolicy pitch) {
  Layout layout{0, array.shape().extent, array.shape().type};
  layout.pitch_bytes = pitch.pitch_for(layout.row_bytes(), 1);
  check_layout(layout);
  save_atomically(path, [&](const Path& temporary) {
    const File file = File::create(temporary);
    if (layout.padding_bytes() > 0) file.write_at(layout.size_bytes() - 1, Bytes(1));
    Bytes run;
    for (Int64 first = 0, count = 0; first < layout.extent.size(); first += count) {
      const Index<2> at(first / layout.width(), first % layout.width());
      count = std::min(layout.padding_bytes() > 0 ? layout.width() - at[1] : layout.extent.size() - first,
                       (Int64{1} << 20) / layout.type.size_bytes());
      run.resize(count * layout.type.size_bytes());
      array.read(first, run);
      file.write_at(layout.offset_of(at), run);
    }
  });
}

std::string save_picture(ArrayFile& array, const Path& path) {
  const ElementType type = array.shape().type;
  if (type.channels > 4)
    refuse("a PNG has at most 4 channels, and {} has {}. Export .npy or raw", name_of(type), type.channels);
  const bool kept = type.scalar == Scalar::u8 || type.scalar == Scalar::u16;
  const Statistics range = kept ? Statistics() : statistics_of(array, {{}, array.shape().extent});
  Bytes row(kept ? 0 : array.shape().extent[1] * type.size_bytes());
  const auto read = [&](Int64 first, ByteSpan into) {
    array.read(first, kept ? into : row);
    for (Int64 i = 0; !kept && i < std::ssize(into) / 2; ++i) {
      const Number share =
          (read_scalar(type.scalar, &row[i * type.scalar_bytes()]) - range.least) / (range.greatest - range.least);
      store(&into[2 * i], static_cast<std::uint16_t>(share > 0 ? std::min<Number>(share, 1) * 65535 + 0.5L : 0));
    }
  };
  save_atomically(path, [&](const Path& temporary) {
    const File file = File::create(temporary);
    write_png({array.shape().extent, {kept ? type.scalar : Scalar::u16, type.channels}}, read,
              [&, end = Int64{0}](ByteView part) mutable {
                file.write_at(std::exchange(end, end + std::ssize(part)), part);
              });
  });
  return kept ? "" : fmt::format("values from {:.7g} to {:.7g} are scaled to 0 to 65535", range.least, range.greatest);
}

}  // namespace

void ElementReader::read(Int64 first, ByteSpan into) {
  const Int64 element_bytes = layout_.type.size_bytes();
  while (!into.empty()) {
    const Index<2> at(first / layout_.width(), first % layout_.width());
    const Int64 count = std::min(std::ssize(into) / element_bytes, layout_.width() - at[1]);
    allocation_(layout_.offset_of(layout_.cell_of(at)), into.first(count * element_bytes));
    first += count;
    into = into.subspan(count * element_bytes);
  }
}

ExportFormat export_format_of(const Path& path) {
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".npy" || ending == ".png") return ending == ".npy" ? ExportFormat::npy : ExportFormat::png;
  if (is_array_file(path)) refuse("buffers are exported as .npy, .png or raw, not as {}", ending);
  return ExportFormat::raw;
}

std::string export_array(ArrayFile& array, const Path& path, ExportFormat format, std::optional<PitchPolicy> pitch) {
  if (pitch && format != ExportFormat::raw && pitch->kind != PitchPolicy::Kind::tight)
    refuse("only a raw file has a pitch, and {} is none", path.filename().string());
  if (format == ExportFormat::png) return save_picture(array, path);
  if (format == ExportFormat::raw) {
    save_raw(array, path, pitch.value_or(PitchPolicy{PitchPolicy::Kind::tight}));
    return {};
  }
  save_npy(path, array.shape(), [&](Int64 first, ByteSpan into) { array.read(first, into); });
  return array.shape().type.scalar == Scalar::bf16 ? "NumPy has no bf16, so it is f32" : "";
}

}  // namespace bufscope

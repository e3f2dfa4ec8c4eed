// Writing a buffer's elements to a file.
#pragma once

#include <limits>
#include <optional>

#include "core/arrays/array_file.hpp"
#include "core/geometry/layout.hpp"
#include "core/geometry/pitch.hpp"

namespace bufscope {

/// The elements of a layout, without its padding.
class ElementReader : public ArrayFile {
 public:
  /// `allocation` takes offsets from the allocation's start.
  ElementReader(const Layout& layout, ByteSource allocation)
      : ArrayFile(ArrayShape::of(layout)), layout_(layout), allocation_(std::move(allocation)) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }
  void read(Int64 first, ByteSpan into) override;

 private:
  Layout layout_;
  ByteSource allocation_;
};

enum class ExportFormat { npy, png, raw };

/// By the name's ending; raw for any but .npy and .png. Throws InputError for a picture format that is not written.
[[nodiscard]] ExportFormat export_format_of(const Path& path);

/// Saves atomically. Only raw files take a pitch, whose padding is zeros. A PNG keeps u8 and u16, and has other types
/// scaled to 16 bits. Returns a few words on what was changed, if anything. Throws InputError.
std::string export_array(ArrayFile& array, const Path& path, ExportFormat format,
                         std::optional<PitchPolicy> pitch = {});

}  // namespace bufscope

#include "core/dumps/frame_guess.hpp"

#include <algorithm>
#include <cmath>

#include "core/dumps/pitch_guess.hpp"

namespace bufscope {
namespace {

constexpr Int64 least_rows = 16;
constexpr Int64 sampled_rows = 24;

/// Rows of a file, of which a few are read to tell how alike their bytes are.
struct Rows {
  const File& file;
  Int64 start = 0;
  Int64 pitch = 0;
  Int64 row_bytes = 0;
  Int64 count = 0;

  [[nodiscard]] Bytes read(Int64 offset) const {
    Bytes bytes(std::clamp<Int64>(std::min<Int64>(row_bytes, 4096), 0, file.size() - offset));
    file.read_at(offset, bytes);
    return bytes;
  }

  /// The mean difference between a byte and the one `lag` after it. A large one counts as 32.
  [[nodiscard]] double difference_at(Int64 lag) const {
    double sum = 0;
    double bytes = 1;
    const Int64 usable = std::max<Int64>(count - lag / pitch, 1);
    for (Int64 row = 0; row < usable; row += ceil_div(usable, sampled_rows)) {
      const Bytes here = read(start + row * pitch);
      const Bytes there = read(std::min(start + row * pitch + lag, file.size()));
      const Int64 length = std::min(std::ssize(here), std::ssize(there)) - (lag < row_bytes ? lag : 0);
      for (Int64 i = 0; i < length; ++i, ++bytes)
        sum += std::min(std::abs(std::to_integer<int>(here[i]) - std::to_integer<int>(there[i])), 32);
    }
    return sum / bytes;
  }

  /// Between the row before these and the first of them.
  [[nodiscard]] double jump_at_start() const {
    return Rows{file, start - pitch, pitch, row_bytes, 1}.difference_at(pitch);
  }

  [[nodiscard]] double mean() const {
    double sum = 0;
    double bytes = 0;
    for (Int64 row = 0; row < count; row += ceil_div(count, sampled_rows)) {
      for (const std::byte one : read(start + row * pitch)) {
        sum += std::to_integer<int>(one);
        ++bytes;
      }
    }
    return sum / std::max(bytes, 1.0);
  }
};

/// The format that the bytes after `luma` have, if they are chroma.
const char* chroma_after(const Rows& luma) {
  const Rows pairs{luma.file, luma.start + luma.count * luma.pitch, luma.pitch, luma.row_bytes, luma.count / 2};
  const Rows planes{luma.file, pairs.start, luma.pitch / 2, luma.row_bytes / 2, luma.count};
  const double down_luma = luma.difference_at(luma.pitch);
  const bool is_luma = luma.difference_at(1) <= luma.difference_at(2) + 0.05;
  if (!is_luma || pairs.jump_at_start() < 2 * down_luma + 1 || std::abs(planes.mean() - 128) > 64) return nullptr;
  // In NV12, U and V take turns. In I420 a row is half as long, so its neighbour is half a pitch away.
  const double beside = pairs.difference_at(1);
  if (pairs.difference_at(2) < 0.7 * beside - 0.1) return "nv12";
  const double down = planes.difference_at(planes.pitch);
  const bool luma_has_half_rows = luma.difference_at(luma.pitch / 2) < 1.5 * down_luma + 0.5;
  if (luma_has_half_rows) return nullptr;
  // Without colour the two differ only in their padding.
  if (beside == 0 && std::abs(pairs.mean() - 128) < 1) return "nv12";
  return down <= planes.difference_at(luma.pitch) && down < 2 * down_luma + 1 ? "i420" : nullptr;
}

/// Padding of one value is black, or has that value in the chroma rows too. Any other is the picture's own.
bool is_flat_picture(const Rows& margin) {
  constexpr double black = 16;
  if (margin.row_bytes == 0) return false;
  const Int64 last = std::min<Int64>(margin.row_bytes, 4);
  const Rows luma{margin.file, margin.start + margin.row_bytes - last, margin.pitch, last, margin.count};
  const Rows chroma{margin.file, luma.start + margin.count * margin.pitch, margin.pitch, last, margin.count / 2};
  return luma.difference_at(luma.pitch) < 8 && luma.mean() > black + 2 && std::abs(luma.mean() - chroma.mean()) > 2;
}

/// The shorter sample is for small frames, whose chroma would be a part of the longer one.
std::vector<PitchGuess> luma_pitches(const File& file, Int64 start) {
  std::vector<PitchGuess> pitches;
  for (const Int64 bytes : {400'000, 40'000}) {
    const DumpSample head(file, start, std::min((file.size() - start) / 3 * 2, bytes));
    std::ranges::copy(guess_pitches(head, {}), std::back_inserter(pitches));
  }
  return pitches;
}

}  // namespace

std::optional<VideoGuess> guess_video(const File& file, const DumpRequest& known) {
  const Int64 start = known.offset_bytes.value_or(0);
  const Int64 size = file.size() - start;
  if (size % 3 != 0 || size < 3 * least_rows * least_rows) return std::nullopt;
  const std::vector<PitchGuess> pitches = known.pitch_bytes
                                              ? std::vector<PitchGuess>{{.pitch_bytes = *known.pitch_bytes, .score = 1}}
                                              : luma_pitches(file, start);
  for (const PitchGuess& guess : pitches) {
    const Int64 pitch = guess.pitch_bytes;
    if (guess.score == 0 || pitch % 2 != 0 || size / 3 * 2 % pitch != 0) continue;
    const Int64 all_rows = size / 3 * 2 / pitch;
    for (Int64 rows = least_rows; rows <= std::min<Int64>(all_rows, 16384); rows += 2) {
      if (all_rows % rows != 0) continue;
      Int64 width =
          known.width.value_or(guess_width(DumpSample(file, start, std::min<Int64>(rows * pitch, 400'000)), {}, pitch));
      const char* name =
          width < least_rows || width > pitch ? nullptr : chroma_after({file, start, pitch, width, rows});
      if (name == nullptr) continue;
      if (!known.width && is_flat_picture({file, start + width, pitch, pitch - width, rows})) width = pitch;
      const PixelFormat* seen = find_pixel_format(name);
      if (known.format != nullptr && known.format->planes.size() != seen->planes.size()) continue;
      DumpRequest request = known;
      request.add({.format = seen, .width = width, .pitch_bytes = pitch, .offset_bytes = start, .rows = rows});
      return VideoGuess{request, guess.score};
    }
  }
  return std::nullopt;
}

std::optional<Int64> guess_frame_height(const File& file, const Layout& all_rows) {
  const Int64 pitch = all_rows.pitch_bytes;
  const Rows all{file, all_rows.offset_bytes, pitch, all_rows.row_bytes(), all_rows.height()};
  const double down = all.difference_at(pitch);
  for (Int64 height = 2 * least_rows; height <= std::min<Int64>(all.count / 2, 16384); ++height) {
    if (all.count % height != 0) continue;
    const auto starts_anew = [&](Int64 frame) {
      return Rows{file, all.start + frame * height * pitch, pitch, all.row_bytes, 1}.jump_at_start() > 2 * down + 2;
    };
    const Int64 frames = all.count / height;
    if (starts_anew(1) && starts_anew(frames / 2) && starts_anew(frames - 1) &&
        all.difference_at(height * pitch) < 0.6 * all.difference_at(height / 2 * pitch))
      return height;
  }
  return std::nullopt;
}

}  // namespace bufscope

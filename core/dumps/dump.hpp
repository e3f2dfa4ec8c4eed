// A file opened for inspection.
#pragma once

#include "core/dumps/geometry.hpp"
#include "core/dumps/pitch_guess.hpp"
#include "core/geometry/pitch.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// A plane of the chosen frame, or its colour picture.
struct DumpBuffer {
  std::string name;
  Layout layout;
  Int64 size_bytes = 0;              ///< Its last row may lack its padding.
  std::optional<Int64> file_offset;  ///< If its bytes lie in the file just as they are read.
  std::function<ByteSource()> open;  ///< Each source is for one thread.

  [[nodiscard]] std::unique_ptr<ArrayFile> elements() const;
};

struct DumpGuess {
  DumpRequest request;  ///< With a pitch, a width and an offset.
  Int64 height = 0;
  double score = 0;
};

/// A raw file, a .npy file or a picture, as buffers. Only a picture is read whole.
struct Dump {
  Path path;
  bool raw = true;          ///< Otherwise the file says what its geometry is.
  bool has_header = false;  ///< That of <bufscope/dump.hpp>.
  DumpRequest request;      ///< Completed, except for a height that is simply all that fits.
  DumpGeometry geometry;
  std::vector<DumpBuffer> buffers;  ///< The planes, and for a pixel format then the colour picture.
  std::vector<DumpGuess> guesses;   ///< The best first. Empty if nothing was guessed.
  std::string basis;                ///< Where the geometry comes from, in a sentence or two.
  bool in_doubt = false;            ///< The contents could not tell.

  /// The buffers of any of its frames.
  std::function<std::vector<DumpBuffer>(Int64 frame)> buffers_of_frame;

  /// One buffer's `region` in `count` frames from `first` on, with each frame below the one before.
  [[nodiscard]] std::unique_ptr<ArrayFile> frames_of(std::size_t buffer, const Region& region, Int64 first,
                                                     Int64 count) const;
  /// For the same frame of another file with such pictures. Unless its size is the same, its pitch is its own.
  [[nodiscard]] DumpRequest like(const Path& other) const;
  /// The place among `buffers` of the one with that name, or else of the last.
  [[nodiscard]] std::size_t buffer_named(std::string_view name) const;
  /// An allocation for each buffer, read from the file on demand. Saving it stores their bytes.
  [[nodiscard]] SharedRecording recording() const;
};

/// What `request` leaves open is taken from the file's header or name, or else guessed. Throws InputError.
[[nodiscard]] Dump open_dump(const Path& path, const DumpRequest& request = {});

/// A file that an experiment names: .npy, PNG, JPEG, or raw at its exact_geometry(). Throws InputError.
[[nodiscard]] std::unique_ptr<ArrayFile> open_exactly(const Path& path, const DumpRequest& stated,
                                                      std::optional<PitchPolicy> likely_pitch = {});

/// Any such file as a dump, for comparing. `raw` says what is known of a raw one. Throws InputError also when its pitch
/// is in doubt.
[[nodiscard]] Dump open_reference(const Path& path, const DumpRequest& raw);

/// A file to compare with on screen: .npy, PNG, JPEG, or a raw file's frame (its only one, or else that
/// asked for), for which `raw` says what is known. Of a pixel format it is one plane, or else the colour picture.
/// Throws InputError also when the pitch is in doubt.
[[nodiscard]] std::unique_ptr<ArrayFile> open_input(const Path& path, const DumpRequest& raw = {},
                                                    std::optional<std::size_t> plane = {});
/// `raw` with what open_input would guess, for opening the file many times.
[[nodiscard]] DumpRequest settle_input(const Path& path, const DumpRequest& raw);
[[nodiscard]] DumpRequest request_for(const ArrayShape& shape);

}  // namespace bufscope

#include "core/dumps/raw_reading.hpp"

#include <algorithm>

#include "core/dumps/frame_guess.hpp"
#include "core/dumps/name_hints.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// As <bufscope/dump.hpp> writes it: one line of text in the file's first 128 bytes.
std::optional<DumpRequest> own_header(const File& file) {
  if (!file.starts_with(dump_mark)) return std::nullopt;
  std::string line(128, ' ');
  file.read_at(0, std::as_writable_bytes(std::span(line)));
  if (!line.substr(dump_mark.size()).starts_with("1 "))
    refuse("its header is of a later format than 1. Use a newer bufscope");
  DumpRequest said = hints_in(line);
  if (!said.height || !said.pitch_bytes || !said.type) refuse("its header lacks a size, a type or a pitch");
  said.offset_bytes = std::ssize(line);
  return said;
}

/// Throws InputError for a file that is text or packed, so that its bytes cannot be a buffer's.
void refuse_other_formats(const Path& path, const File& file) {
  struct Format {
    std::string_view magic;
    std::vector<std::string_view> endings;
    const char* what;
    const char* advice;
  };
  static const std::vector<Format> formats{
      {"PK\x03\x04", {".npz", ".zip"}, "a zip archive", "Unzip it, and use one of its files, such as a .npy"},
      {"", {".csv", ".tsv", ".txt"}, "text", "Save its numbers as .npy, as with numpy.loadtxt and numpy.save"},
      {"\x28\xB5\x2F\xFD", {".gz", ".bz2", ".xz", ".zst", ".7z"}, "compressed", "Unpack it first"},
      {"\x89HDF\r\n", {".h5", ".hdf5", ".mat", ".pkl"}, "a container of arrays", "Save one of them as .npy"},
      {"GIF8", {".gif", ".webp", ".exr"}, "a picture of a format that is not read", "Convert it to PNG or .npy"}};
  const std::string ending = lower_case(path.extension().string());
  for (const Format& format : formats) {
    if (std::ranges::count(format.endings, ending) > 0 || (!format.magic.empty() && file.starts_with(format.magic)))
      refuse("it is {}, not raw elements. {}. With an offset of 0 it is read as raw bytes", format.what, format.advice);
  }
}

class RawReader {
 public:
  RawReader(Dump& dump, const File& file) : dump_(dump), request_(dump.request), file_(file), size_(file.size()) {}

  void complete(const DumpRequest& known) {
    request_ = known;
    dump_.guesses.clear();
    dump_.in_doubt = false;
    if (size_ == 0) refuse("it is empty");
    if (request_.offset_bytes.value_or(0) >= size_)
      refuse("the offset is {}, and the file has {} B", *request_.offset_bytes, size_);
    choose_video();
    if (!request_.type && request_.format == nullptr) choose_type();
    if (!request_.pitch_bytes && request_.width) {
      choose_pitch();
    } else if (!request_.pitch_bytes) {
      choose_both();
    }
    if (!request_.width) {
      request_.width = width_at(*request_.pitch_bytes);
      guessed_.emplace_back("width");
    }
    if (request_.height && !request_.rows) request_.rows = likely_rows(request_, size_);
    dump_.geometry = lay_out_dump(request_, size_);
    if (!request_.height && request_.format != nullptr && request_.format->planes.size() > 1) drop_padding_rows();
    if (!request_.height && request_.format == nullptr && !dump_.guesses.empty() && !dump_.in_doubt) choose_frames();
    if (request_.rows == request_.height) request_.rows.reset();
    for (DumpGuess& guess : dump_.guesses) {
      if (guess.request.pitch_bytes == request_.pitch_bytes && guess.request.width == request_.width)
        guess = {request_, dump_.geometry.picture[0], guess.score};
    }
    dump_.basis = dump_.in_doubt ? "The contents do not tell the pitch: they are noise, one value or too few rows, or "
                                   "the type or the width is wrong. This pitch only fits the file's size."
                  : guessed_.empty() ? ""
                                     : fmt::format("Guessed from the contents: {}.", join(guessed_));
    if (!contents_type_) return;
    dump_.basis += fmt::format(" The contents repeat as {} does, not as {}.", name_of(contents_type_->type),
                               name_of(request_.first_type()));
    dump_.in_doubt = dump_.in_doubt || contents_type_->type.scalar != request_.first_type().scalar;
  }

 private:
  [[nodiscard]] Int64 data_bytes() const { return size_ - request_.offset_bytes.value_or(0); }
  [[nodiscard]] TypeGuess elements() const { return {request_.first_type(), request_.big_endian.value_or(false)}; }

  /// Of a single frame of planes, the first plane's share, since the others' pitches may differ.
  const DumpSample& sample() {
    if (sample_) return *sample_;
    Int64 size = data_bytes();
    if (request_.format != nullptr && request_.format->planes.size() > 1) {
      Int64 quarters = 0;
      for (const PlaneForm& plane : request_.format->planes)
        quarters += 4 * plane.type.channels / plane.across / plane.down;
      size = size * 4 / quarters;
      if (request_.height && request_.width && *request_.height < size / request_.row_bytes() / 2)
        size = 2 * *request_.height * request_.row_bytes();
    }
    return sample_.emplace(file_, request_.offset_bytes.value_or(0), std::max<Int64>(size, 1));
  }

  [[nodiscard]] bool may_have_header() { return !request_.offset_bytes && sample().size_bytes == size_; }
  [[nodiscard]] Int64 width_at(Int64 pitch) { return whole_pairs(guess_width(sample(), elements(), pitch)); }
  [[nodiscard]] Int64 whole_pairs(Int64 width) const {
    return request_.format != nullptr && request_.format->yuv && request_.format->planes.size() == 1
               ? std::max<Int64>(width / 2 * 2, 2)
               : width;
  }

  /// Under a stated type that is narrower than the true one, the true elements would pass for rows. So the pitch is
  /// looked for with the type that the contents plainly have.
  [[nodiscard]] std::vector<PitchGuess> pitch_guesses(Int64 least_bytes) {
    const Int64 stated_bytes = elements().type.size_bytes();
    const TypeGuess own = request_.format == nullptr && guessed_.empty() ? guess_type(sample()) : elements();
    if (stated_bytes % own.type.size_bytes() != 0 &&
        sample().difference_at(own.type.size_bytes()) < 0.8 * sample().difference_at(stated_bytes))
      contents_type_ = own;
    const TypeGuess used = contents_type_.value_or(elements());
    std::vector<PitchGuess> guesses =
        guess_pitches(sample(), {.elements = used, .least_bytes = least_bytes, .may_have_header = may_have_header()});
    for (PitchGuess& guess : guesses)
      guess.width = std::max<Int64>(guess.width * used.type.size_bytes() / stated_bytes, 1);
    // A few frames that are alike would pass for a few long rows.
    const double good_score = guesses.empty() ? 0 : guesses.front().score / 2;
    std::stable_partition(guesses.begin(), guesses.end(), [&](const PitchGuess& guess) {
      return guess.score > good_score && size_ / guess.pitch_bytes >= 8;
    });
    return guesses;
  }

  void choose_video() {
    const bool may_be_video = request_.format == nullptr
                                  ? !request_.type
                                  : request_.format->planes.size() > 1 && request_.first_type().size_bytes() == 1;
    const std::optional<VideoGuess> video =
        may_be_video && !request_.height && !request_.rows ? guess_video(file_, request_) : std::nullopt;
    if (!video) return;
    guessed_.emplace_back(request_.format == nullptr ? "format, pitch, size, frames" : "pitch, size, frames");
    request_ = video->request;
    dump_.guesses.push_back({request_, *request_.rows, video->score});
    if (request_.width == request_.pitch_bytes) return;
    // What looks like padding may be part of the picture.
    dump_.guesses.push_back({request_, *request_.rows, 0.6 * video->score});
    dump_.guesses.back().request.width = request_.pitch_bytes;
  }

  void choose_frames() {
    if (dump_.geometry.leftover_bytes > 0) return;
    request_.height = guess_frame_height(file_, dump_.geometry.planes.front().layout);
    if (!request_.height) return;
    dump_.geometry = lay_out_dump(request_, size_);
    guessed_.emplace_back("frames");
  }

  void choose_type() {
    const TypeGuess guess = guess_type(sample());
    request_.type = guess.type;
    if (!request_.big_endian) request_.big_endian = guess.big_endian;
    guessed_.emplace_back("type");
  }

  void offer(Int64 pitch, Int64 width, Int64 header, double score) {
    DumpRequest guess = request_;
    guess.pitch_bytes = pitch;
    guess.width = width;
    guess.offset_bytes = request_.offset_bytes.value_or(0) + header;
    const auto same = [&](const DumpGuess& other) {
      return other.request.pitch_bytes == pitch && other.request.width == width;
    };
    try {
      if (std::ranges::none_of(dump_.guesses, same))
        dump_.guesses.push_back({guess, lay_out_dump(guess, size_).picture[0], score});
    } catch (const InputError&) {
      // It does not fit what was stated.
    }
  }

  void take_best_guess(const char* what) {
    const DumpGuess& best = dump_.guesses.front();
    request_ = best.request;
    dump_.in_doubt = best.score == 0;
    guessed_.emplace_back(what);
  }

  void choose_both() {
    for (const PitchGuess& guess : pitch_guesses(1))
      offer(guess.pitch_bytes, whole_pairs(guess.width), guess.header_bytes, guess.score);
    if (!dump_.guesses.empty())
      return take_best_guess(dump_.guesses.front().request.offset_bytes == request_.offset_bytes.value_or(0)
                                 ? "pitch, width"
                                 : "pitch, width, offset");
    request_.width = whole_pairs(
        std::max<Int64>(sample().size_bytes / request_.height.value_or(1) / elements().type.size_bytes(), 1));
    choose_pitch();
    dump_.in_doubt = true;
  }

  void choose_pitch() {
    const Int64 tight = request_.row_bytes();
    request_.pitch_bytes = tight;
    const DumpGeometry plain = lay_out_dump(request_, size_);
    if (request_.height && plain.frames == 1 && plain.leftover_bytes == 0) return;
    for (const PitchGuess& guess : pitch_guesses(tight)) {
      if (guess.score > 0) offer(guess.pitch_bytes, *request_.width, guess.header_bytes, guess.score);
    }
    // Where tight frames account for every byte, a pitch that leaves some over is a coincidence of the contents.
    if (request_.height && plain.leftover_bytes == 0)
      std::erase_if(dump_.guesses,
                    [&](const DumpGuess& one) { return lay_out_dump(one.request, size_).leftover_bytes > 0; });
    // Otherwise the size decides: whole tight frames, or one frame with or without its last padding.
    const Int64 rows = request_.rows.value_or(plain.picture[0]);
    const bool one_plane = plain.planes.size() == 1;
    if (plain.leftover_bytes == 0) offer(tight, *request_.width, 0, 0.01);
    if (request_.height && (data_bytes() * tight) % plain.frame_bytes == 0)
      offer(data_bytes() * tight / plain.frame_bytes, *request_.width, 0, 0.01);
    if (request_.height && one_plane && rows > 1 && (data_bytes() - tight) % (rows - 1) == 0)
      offer((data_bytes() - tight) / (rows - 1), *request_.width, 0, 0.01);
    offer(tight, *request_.width, 0, 0);
    take_best_guess("pitch");
  }

  /// Rows at the end of the first plane that hold one value pad its height, if it is a multiple of 8 with them.
  void drop_padding_rows() {
    const Layout first = dump_.geometry.planes.front().layout;
    Int64 height = first.height();
    Bytes row(first.row_bytes());
    for (; height > 1 && first.height() - height < 64; --height) {
      file_.read_at(first.offset_of(Index<2>(height - 1, 0)), row);
      if (!std::equal(row.begin() + first.type.size_bytes(), row.end(), row.begin())) break;
    }
    if (height == first.height() || height == 1 || first.height() - height == 64 || first.height() % 8 != 0) return;
    request_.rows = first.height();
    request_.height = height;
    dump_.geometry = lay_out_dump(request_, size_);
    guessed_.emplace_back("height");
  }

  Dump& dump_;
  DumpRequest& request_;
  const File& file_;
  Int64 size_;
  std::optional<DumpSample> sample_;
  std::vector<std::string> guessed_;
  std::optional<TypeGuess> contents_type_;  ///< If they contradict the stated type.
};

/// For a request with a type, a width and a height, and perhaps a pitch.
bool fills_exactly_if_tight(DumpRequest request, const File& file) {
  request.pitch_bytes = request.pitch_bytes.value_or(request.row_bytes());
  return *request.pitch_bytes >= request.row_bytes() && fills_exactly(request, file.size());
}

/// A word such as "rgb" may tell what the picture was made from, so it gives way to a size that fits one channel.
DumpRequest hints_for(const Path& path, const File& file) {
  DumpRequest hints = hints_in(path.filename().string());
  if (!hints.type || hints.type->channels == 1 || !hints.width || !hints.height) return hints;
  DumpRequest one_channel = hints;
  one_channel.type->channels = 1;
  return fills_exactly_if_tight(one_channel, file) ? one_channel : hints;
}

/// Throws InputError if the size in the name, at which `named` was read, is rather that of a filter or a tile.
void check_named_size(const Dump& named, const File& file, const DumpRequest& without_sizes) {
  const DumpGeometry& geometry = named.geometry;
  const Layout& layout = geometry.planes.front().layout;
  constexpr Int64 largest_tile = 64;
  constexpr Int64 largest_filter = 15;
  const Int64 side = std::max(geometry.picture[0], geometry.picture[1]);
  const bool whole_frames = geometry.leftover_bytes == 0;
  if (side > largest_tile || (geometry.frames == 1 && whole_frames && layout.pitch_bytes <= 1024)) return;

  Dump unnamed{named.path};
  RawReader(unnamed, file).complete(without_sizes);
  const Layout& seen = unnamed.geometry.planes.front().layout;
  const bool is_tight_stack = whole_frames && layout.row_padding_bytes() == 0;
  // Small frames that resemble each other look like long rows.
  const bool rows_are_frames = is_tight_stack && seen.pitch_bytes % geometry.frame_bytes == 0 && side > largest_filter;
  const bool looks_wider = !unnamed.in_doubt && seen.row_bytes() >= 2 * layout.row_bytes() && !rows_are_frames;
  if (looks_wider || (side <= largest_filter && !is_tight_stack))
    refuse("its {} B are no frames of {}", geometry.file_bytes, describe(geometry.picture));
}

}  // namespace

DumpRequest exact_geometry(const Path& path, const DumpRequest& stated, std::optional<PitchPolicy> likely_pitch) {
  const File file = File::open(path);
  if (const std::optional<DumpRequest> header = own_header(file)) return *header;
  if (!stated.offset_bytes) refuse_other_formats(path, file);
  DumpRequest request = stated;
  const DumpRequest named = hints_for(path, file);
  request.add(named);
  // What the name says of the file holds, as a header would. The caller converts the values, or refuses the size.
  if (!stated.pitch_bytes || !stated.offset_bytes) {
    if (named.type && request.type) request.type->scalar = named.type->scalar;
    DumpRequest as_named = request;
    as_named.width = named.width;
    as_named.height = named.height;
    if (named.type && named.width && named.height && fills_exactly_if_tight(as_named, file)) request = as_named;
  }
  if ((!request.type && request.format == nullptr) || !request.width)
    refuse(
        "it is no .npy, PNG or JPEG file, so its {} B need a width and a type. State them, or put them in its name, "
        "as in a_640x480_f32_pitch2560.raw. `inspect` guesses them",
        file.size());
  if (stated.pitch_bytes && stated.offset_bytes) return request;

  const Int64 data_bytes = file.size() - request.offset_bytes.value_or(0);
  std::vector<Int64> pitches{request.pitch_bytes.value_or(request.row_bytes())};
  if (!request.pitch_bytes && request.height && likely_pitch)
    pitches.push_back(likely_pitch->pitch_for(request.row_bytes(), 1));
  for (const Int64 pitch : pitches) {
    request.pitch_bytes = pitch;
    if (fills_exactly(request, file.size())) return request;
  }
  request.pitch_bytes = pitches.front();
  const Int64 rows = request.height.value_or(std::max<Int64>(data_bytes / pitches.front(), 1));
  request.height = rows;
  const bool could_be_padded = data_bytes % rows == 0 && data_bytes / rows > request.row_bytes();
  refuse("it has {} B, and {} {} at a pitch of {} B takes {} B. Correct the size or the type{}", data_bytes,
         describe(Extent<2>(rows, *request.width)), name_of(request.first_type()), pitches.front(),
         frame_bytes_of(request),
         could_be_padded ? fmt::format(". If its rows are padded, state file_pitch {0}, or put pitch{0} in its name",
                                       data_bytes / rows)
                         : "");
}

void work_out_geometry(Dump& dump, const DumpRequest& asked) {
  const File file = File::open(dump.path);
  const std::optional<DumpRequest> header = own_header(file);
  dump.has_header = header.has_value();
  if (!header && !asked.offset_bytes) refuse_other_formats(dump.path, file);
  DumpRequest hints = header ? *header : hints_for(dump.path, file);
  // Somebody who states both the width and the pitch has corrected the name.
  if (!header && (asked.ignores_name || (asked.width && asked.pitch_bytes)))
    hints = {.type = hints.type, .format = hints.format, .big_endian = hints.big_endian};
  DumpRequest hinted = asked;
  hinted.add(hints);
  const bool uses_sizes = hinted.width != asked.width || hinted.height != asked.height ||
                          hinted.pitch_bytes != asked.pitch_bytes || hinted.offset_bytes != asked.offset_bytes ||
                          hinted.rows != asked.rows;
  std::string source = header ? "From the file's header. "
                       : uses_sizes || hinted.type != asked.type || hinted.format != asked.format
                           ? "From the file's name. "
                           : "";
  DumpRequest without_sizes = asked;
  without_sizes.add({.type = hints.type, .format = hints.format, .big_endian = hints.big_endian});
  try {
    RawReader(dump, file).complete(hinted);
    if (!header && !asked.width && hinted.height && !hinted.pitch_bytes) check_named_size(dump, file, without_sizes);
  } catch (const InputError& error) {
    if (header || !uses_sizes) throw;
    RawReader(dump, file).complete(without_sizes);
    source = fmt::format("The name was passed over: {}. ", error.what());
  }
  dump.basis = std::string(trimmed(source + dump.basis));
}

}  // namespace bufscope

#include "core/arrays/picture.hpp"

// jpeglib.h needs these before it.
#include <cstddef>
#include <cstdio>
// clang-format off
#include <jpeglib.h>
// clang-format on
#include <png.h>

#include <array>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_picture_bytes = Int64{1} << 30;
constexpr std::string_view png_magic = "\x89PNG\r\n";

/// Damage throws InputError with the library's reason.
class PictureDecoder {
 public:
  PictureDecoder() = default;
  PictureDecoder(const PictureDecoder&) = delete;
  PictureDecoder& operator=(const PictureDecoder&) = delete;
  virtual ~PictureDecoder() = default;
  [[nodiscard]] virtual ArrayShape read_header(ByteView file) = 0;
  virtual void read_rows(std::vector<unsigned char*>& rows) = 0;
};

class PngDecoder : public PictureDecoder {
 public:
  ~PngDecoder() override { png_destroy_read_struct(&png_, &info_, nullptr); }

  ArrayShape read_header(ByteView file) override {
    rest_ = file;
    png_set_read_fn(png_, &rest_, [](png_structp png, png_bytep into, std::size_t size) {
      ByteView& rest = *static_cast<ByteView*>(png_get_io_ptr(png));
      if (size > rest.size()) refuse("it ends too early");
      std::memcpy(into, rest.data(), size);
      rest = rest.subspan(size);
    });
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Every checksum counts. Chunks that say nothing of the stored values, such as a colour profile, are passed over.
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    const bool has_palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    if (has_palette) png_set_palette_to_rgb(png_);
    if (!has_palette && png_get_bit_depth(png_, info_) < 8) png_set_expand_gray_1_2_4_to_8(png_);
    const int palette_channels = png_get_valid(png_, info_, PNG_INFO_tRNS) != 0 ? 4 : 3;
    return {Extent<2>(png_get_image_height(png_, info_), png_get_image_width(png_, info_)),
            {png_get_bit_depth(png_, info_) == 16 ? Scalar::u16 : Scalar::u8,
             has_palette ? palette_channels : png_get_channels(png_, info_)}};
  }

  void read_rows(std::vector<unsigned char*>& rows) override {
    png_set_swap(png_);
    png_set_benign_errors(png_, 0);
    png_read_image(png_, rows.data());
    png_read_end(png_, nullptr);
  }

 private:
  png_structp png_ = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* why) { refuse("{}", why); },
      [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
  ByteView rest_;
};

class JpegDecoder : public PictureDecoder {
 public:
  ~JpegDecoder() override { jpeg_destroy_decompress(&jpeg_); }

  ArrayShape read_header(ByteView file) override {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    // The library only warns of corrupt data, and then makes up pixels.
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0) fail(jpeg);
    };
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_read_header(&jpeg_, TRUE);
    return {Extent<2>(jpeg_.image_height, jpeg_.image_width), {Scalar::u8, jpeg_.num_components}};
  }

  void read_rows(std::vector<unsigned char*>& rows) override {
    jpeg_start_decompress(&jpeg_);
    while (jpeg_.output_scanline < jpeg_.output_height) jpeg_read_scanlines(&jpeg_, &rows[jpeg_.output_scanline], 1);
    jpeg_finish_decompress(&jpeg_);
  }

 private:
  static void fail(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    jpeg->err->format_message(jpeg, message.data());
    refuse("{}", message.data());
  }

  jpeg_error_mgr errors_{};
  jpeg_decompress_struct jpeg_{};
};

/// Reads the header, and with `pixels` the rest, for which it expects that shape.
ArrayShape decode_picture(const Path& path, Bytes* pixels = nullptr, const ArrayShape& expected = {}) {
  const MappedFile file(path);
  std::unique_ptr<PictureDecoder> decoder = std::make_unique<JpegDecoder>();
  if (File::open(path).starts_with(png_magic)) decoder = std::make_unique<PngDecoder>();
  try {
    const ArrayShape shape = decoder->read_header(file.bytes());
    if (pixels == nullptr) return shape;
    if (shape.extent != expected.extent || shape.type != expected.type) refuse("it changed while it was read");
    const Int64 row_bytes = shape.extent[1] * shape.type.size_bytes();
    Bytes decoded(shape.extent[0] * row_bytes);
    std::vector<unsigned char*> rows(shape.extent[0]);
    for (Int64 y = 0; y < shape.extent[0]; ++y) rows[y] = reinterpret_cast<unsigned char*>(&decoded[y * row_bytes]);
    decoder->read_rows(rows);
    *pixels = std::move(decoded);
    return shape;
  } catch (const InputError& error) {
    refuse("{} is damaged or truncated ({})", path.string(), error.what());
  }
}

class Picture : public ArrayFile {
 public:
  Picture(Path path, ArrayShape shape) : ArrayFile(shape), path_(std::move(path)) {}

  void read(Int64 first, ByteSpan into) override {
    if (pixels_.empty()) decode_picture(path_, &pixels_, shape());
    std::memcpy(into.data(), &pixels_[first * shape().type.size_bytes()], into.size());
  }

 private:
  Path path_;
  Bytes pixels_;
};

}  // namespace

bool is_picture(const Path& path) {
  const File file = File::open(path);
  if (!file.starts_with("\xFF\xD8\xFF") || file.size() < 4) return file.starts_with(png_magic);
  // Any segment can come first in a JPEG, and their markers start at C0.
  std::byte marker{};
  file.read_at(3, {&marker, 1});
  return marker >= std::byte{0xC0};
}

void write_png(const ArrayShape& shape, const std::function<void(Int64, ByteSpan)>& read,
               const std::function<void(ByteView)>& write) {
  struct Writer {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* why) { refuse("cannot make a PNG: {}", why); },
        nullptr);
    png_infop info = png_create_info_struct(png);
    ~Writer() { png_destroy_write_struct(&png, &info); }
  } writer;
  auto sink = write;
  png_set_write_fn(
      writer.png, &sink,
      [](png_structp png, png_bytep data, std::size_t size) {
        (*static_cast<decltype(sink)*>(png_get_io_ptr(png)))(std::as_bytes(std::span(data, size)));
      },
      [](png_structp) {});
  png_set_user_limits(writer.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  constexpr std::array kinds{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                             PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_IHDR(writer.png, writer.info, static_cast<png_uint_32>(shape.extent[1]),
               static_cast<png_uint_32>(shape.extent[0]), 8 * size_bytes(shape.type.scalar),
               kinds.at(shape.type.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(writer.png, writer.info);
  png_set_swap(writer.png);
  Bytes row(shape.extent[1] * shape.type.size_bytes());
  for (Int64 y = 0; y < shape.extent[0]; ++y) {
    read(y * shape.extent[1], row);
    png_write_row(writer.png, reinterpret_cast<png_bytep>(row.data()));
  }
  png_write_end(writer.png, nullptr);
}

std::unique_ptr<ArrayFile> open_picture(const Path& path) {
  if (!is_picture(path)) refuse("{} is not a .npy, PNG or JPEG file, or its header is damaged", path.string());
  const ArrayShape shape = decode_picture(path);
  if (shape.extent.size() > max_picture_bytes / shape.type.size_bytes()) {
    refuse("{} has {} × {} pixels of {} B; the limit for a picture is {} B", path.string(), shape.extent[1],
           shape.extent[0], shape.type.size_bytes(), max_picture_bytes);
  }
  return std::make_unique<Picture>(path, shape);
}

}  // namespace bufscope

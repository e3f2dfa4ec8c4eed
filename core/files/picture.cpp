#include "core/files/picture.hpp"

#include <png.h>
#include <stb_image.h>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_picture_bytes = Int64{1} << 30;

class Picture : public ArrayFile {
 public:
  Picture(Path path, ArrayShape shape) : ArrayFile(shape), path_(std::move(path)) {}

  void read(Int64 first, ByteSpan into) override {
    if (!pixels_) decode();
    std::memcpy(into.data(), static_cast<std::byte*>(pixels_.get()) + first * shape().type.size_bytes(), into.size());
  }

 private:
  void decode() {
    int width = 0;
    int height = 0;
    const int channels = shape().type.channels;
    if (shape().type.scalar == Scalar::u16) {
      pixels_.reset(stbi_load_16(path_.c_str(), &width, &height, nullptr, channels));
    } else {
      pixels_.reset(stbi_load(path_.c_str(), &width, &height, nullptr, channels));
    }
    if (!pixels_) refuse("{} is damaged or truncated ({})", path_.string(), stbi_failure_reason());
    if (Extent<2>(height, width) != shape().extent) refuse("{} changed while it was read", path_.string());
  }

  Path path_;
  std::unique_ptr<void, void (*)(void*)> pixels_{nullptr, stbi_image_free};
};

}  // namespace

bool is_picture(const Path& path) {
  const File file = File::open(path);
  return file.starts_with("\x89PNG\r\n") || file.starts_with("\xFF\xD8\xFF\xE0") ||
         file.starts_with("\xFF\xD8\xFF\xE1") || file.starts_with("\xFF\xD8\xFF\xDB");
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
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info(path.c_str(), &width, &height, &channels) == 0 || width < 1 || height < 1) {
    refuse("{} is not a .npy, PNG or JPEG file, or its header is damaged, or it decodes to more than {} B",
           path.string(), max_picture_bytes);
  }
  const ArrayShape shape{Extent<2>(height, width),
                         {stbi_is_16_bit(path.c_str()) != 0 ? Scalar::u16 : Scalar::u8, channels}};
  if (shape.extent.size() > max_picture_bytes / shape.type.size_bytes()) {
    refuse("{} has {} × {} pixels of {} B; the limit for a picture is {} B", path.string(), width, height,
           shape.type.size_bytes(), max_picture_bytes);
  }
  return std::make_unique<Picture>(path, shape);
}

}  // namespace bufscope

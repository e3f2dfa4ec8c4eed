#include "core/files/picture.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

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

std::string encode_png(ByteView pixels, Extent<2> extent, int channels) {
  std::string file;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &file, static_cast<int>(extent[1]), static_cast<int>(extent[0]), channels,
                             pixels.data(), 0) == 0)
    refuse("there is no memory for a PNG of {} × {} pixels", extent[1], extent[0]);
  return file;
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

#include <numeric>

#include "core/geometry/scalar_value.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

const Path arrays = Path(BUFSCOPE_SOURCE_DIR) / "tests/data/arrays";

std::vector<double> read_all(const Path& path, Int64 first = 0) {
  const std::unique_ptr<ArrayFile> file = open_array(path);
  const ElementType type = file->shape().type;
  Bytes bytes((file->shape().extent.size() - first) * type.size_bytes());
  file->read(first, bytes);
  std::vector<double> values;
  for (Int64 at = 0; at < std::ssize(bytes); at += type.scalar_bytes())
    values.push_back(static_cast<double>(read_scalar(type.scalar, &bytes[at])));
  return values;
}

std::string shape_of(const Path& path) {
  const ArrayShape shape = open_array(path)->shape();
  return describe(shape.extent) + " " + name_of(shape.type);
}

TEST(ArrayFile, ReadsTheSameRampFromEveryForm) {
  std::vector<double> from_sixth(9);
  std::iota(from_sixth.begin(), from_sixth.end(), 15);
  const std::map<std::string, std::string> types{
      {"f32.npy", "f32"},       {"f16.npy", "f16"},       {"big-endian.npy", "i16"}, {"fortran.npy", "u64"},
      {"version-2.npy", "f64"}, {"version-3.npy", "f64"}, {"rgb.png", "u8"}};
  for (const auto& [name, type] : types) {
    EXPECT_EQ(shape_of(arrays / name), "4 × 2 " + type + "x3");
    EXPECT_EQ(read_all(arrays / name, 5), from_sixth) << name;
  }
}

TEST(ArrayFile, ReadsBooleansDeepPngAndJpeg) {
  EXPECT_EQ(shape_of(arrays / "bool-row.npy"), "3 × 1 u8");
  EXPECT_THAT(read_all(arrays / "bool-row.npy"), testing::ElementsAre(1, 0, 1));
  EXPECT_THAT(read_all(arrays / "grey-16.png", 6), testing::ElementsAre(18000, 21000));
  EXPECT_THAT(read_all(arrays / "flat.jpg", 44), testing::Pointwise(testing::DoubleNear(2), {200, 100, 50}));
}

TEST(ArrayFile, NamesWhatItCannotRead) {
  const std::map<std::string, std::string> causes{{"complex.npy", "complex numbers"},
                                                  {"structured.npy", "structured array"},
                                                  {"empty.npy", "(0, 5)"},
                                                  {"four-dimensions.npy", "4 dimensions"},
                                                  {"absent.npy", "No such file"},
                                                  {"..", "not a regular file"},
                                                  {"../make_arrays.py", "not a .npy, PNG or JPEG"}};
  for (const auto& cause : causes)
    EXPECT_THAT(error_of([&] { read_all(arrays / cause.first); }), says(cause.first, cause.second));
}

TEST(ArrayFile, RefusesEveryTruncation) {
  const Scratch scratch;
  for (const auto& [name, spare_bytes] :
       {std::pair("fortran.npy", 0), std::pair("rgb.png", 4), std::pair("flat.jpg", 0)}) {
    // Past a PNG's last marker comes only that marker's checksum.
    const std::string whole = contents_of(arrays / name);
    for (std::size_t size = 0; size < whole.size() - spare_bytes; size += 3) {
      File::create(scratch / "cut").write_at(0, std::as_bytes(std::span(whole).first(size)));
      EXPECT_THROW(read_all(scratch / "cut"), InputError) << name << " cut to " << size;
    }
  }
}

TEST(ArrayFile, SavesWhatNumPySaves) {
  const Scratch scratch;
  std::vector<float> ramp(24);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  write_npy(scratch / "out.npy", Extent<2>(2, 4), {Scalar::f32, 3}, ramp);
  EXPECT_EQ(contents_of(scratch / "out.npy"), contents_of(arrays / "f32.npy"));
  write_npy<std::uint16_t>(scratch / "out.npy", Extent<2>(1, 2), {Scalar::bf16, 1}, {0x3FC0, 0xC000});
  EXPECT_EQ(shape_of(scratch / "out.npy"), "2 × 1 f32");
  EXPECT_THAT(read_all(scratch / "out.npy"), testing::ElementsAre(1.5, -2));
}

TEST(Saving, LeavesTheOldFileWhenWritingFails) {
  const Scratch scratch;
  const Path path = scratch.write("kept", "old");
  const auto fail_midway = [](const Path& temporary) {
    File::create(temporary).write_at(0, bytes_of(1));
    refuse("the disk is full");
  };
  EXPECT_THROW(save_atomically(path, fail_midway), InputError);
  EXPECT_EQ(contents_of(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  EXPECT_THAT(error_of([&] { save_text(scratch / "absent/file", ""); }), says("absent/file", "No such file"));
}

TEST(Saving, KeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  fs::permissions(scratch.write("real", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", scratch / "link");
  save_text(scratch / "link", "new");
  EXPECT_EQ(contents_of(scratch / "real"), "new");
  EXPECT_EQ(fs::status(scratch / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::create_symlink("later", scratch / "early link");
  save_text(scratch / "early link", "first");
  EXPECT_EQ(contents_of(scratch / "later"), "first");
  fs::create_symlink("loop", scratch / "loop");
  EXPECT_THROW(save_text(scratch / "loop", "never"), InputError);
}

}  // namespace
}  // namespace bufscope::test

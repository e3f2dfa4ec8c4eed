// Guessing video and frames from a dump's contents.
#include <fmt/format.h>

#include "core/dumps/dump.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {
namespace {

/// Frames that pan over a photograph, as FFmpeg writes them, with `padding` after each row.
std::string guess_for(const std::string& format, int width, int height, int frames,
                      const std::string& padding = "null") {
  const Scratch scratch;
  const Finished made =
      run_command({"ffmpeg", "-nostdin", "-v", "error", "-loop", "1", "-i",
                   source_folder / "resources/examples/lake.png", "-frames", std::to_string(frames), "-vf",
                   fmt::format("scale={0}+16:{1}+16,crop={0}:{1}:2*n:2*n,format=yuv420p,{2}", width, height, padding),
                   "-pix_fmt", format, "-f", "rawvideo", scratch / "a.bin"});
  EXPECT_EQ(made.status, 0) << made.err;
  const Dump dump = open_dump(scratch / "a.bin");
  const Layout& first = dump.geometry.planes.front().layout;
  return fmt::format(
      "{} {} pitch {} × {}",
      dump.request.format != nullptr ? std::string(dump.request.format->names.front()) : name_of(first.type),
      describe(dump.geometry.picture), first.pitch_bytes, dump.geometry.frames);
}

TEST(FrameGuess, FindsNv12AndI420WithTheirPadding) {
  EXPECT_EQ(guess_for("nv12", 320, 180, 1), "nv12 320 × 180 pitch 320 × 1");
  EXPECT_EQ(guess_for("nv12", 600, 338, 3, "pad=768:338"), "nv12 600 × 338 pitch 768 × 3");
  EXPECT_EQ(guess_for("nv12", 1920, 1080, 2, "pad=2048:1088"), "nv12 1920 × 1080 pitch 2048 × 2");
  EXPECT_EQ(guess_for("nv12", 560, 360, 1, "pad=640:360:color=cyan"), "nv12 640 × 360 pitch 640 × 1");
  EXPECT_EQ(guess_for("yuv420p", 352, 288, 4), "i420 352 × 288 pitch 352 × 4");
  EXPECT_EQ(guess_for("yuv420p", 600, 338, 1, "pad=640:338"), "i420 600 × 338 pitch 640 × 1");
}

TEST(FrameGuess, CountsPlainFramesAndTakesNoOtherPictureForVideo) {
  EXPECT_EQ(guess_for("gray", 320, 180, 3), "u8 320 × 180 pitch 320 × 3");
  EXPECT_EQ(guess_for("gray", 320, 360, 1), "u8 320 × 360 pitch 320 × 1");
  EXPECT_EQ(guess_for("gray16le", 320, 180, 1), "u16 320 × 180 pitch 640 × 1");
  EXPECT_EQ(guess_for("rgb24", 320, 180, 2), "u8x3 320 × 180 pitch 960 × 2");
}

}  // namespace
}  // namespace bufscope::test

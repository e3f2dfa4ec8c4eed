"""bufscope-cli inspect against what ffmpeg and NumPy write. Usage: inspect_test.py BUFSCOPE_CLI PICTURE"""
import itertools
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

CLI, PICTURE = sys.argv[1:3]
FORMATS = {"nv12": "nv12", "nv21": "nv21", "nv24": "nv24", "i420": "yuv420p", "p010": "p010le", "yuyv": "yuyv422",
           "uyvy": "uyvy422", "rgb": "rgb24", "bgr": "bgr24", "rgba": "rgba", "bgra": "bgra", "argb": "argb",
           "abgr": "abgr"}
UNUSED_BYTE_FORMATS = ["rgb0", "bgr0", "0rgb", "0bgr"]


def ffmpeg(*words, data=None):
    return subprocess.run(["ffmpeg", "-v", "error", *map(str, words)], input=data, stdout=subprocess.PIPE,
                          check=True).stdout


def picture(pixel_format, width, height):
    return ffmpeg("-i", PICTURE, "-vf", f"scale={width}:{height}", "-f", "rawvideo", "-pix_fmt", pixel_format, "-")


def padded(array, pitch, rows=None):
    flat = array.reshape(len(array), -1).view(np.uint8)
    return np.pad(flat, ((0, (rows or len(flat)) - len(flat)), (0, pitch - flat.shape[1]))).tobytes()


class Inspect(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="bufscope tést ")))

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def inspect(self, path, *words, status=0):
        done = subprocess.run([CLI, "inspect", path, "--json", *map(str, words)], capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout)

    def exported(self, path, *words):
        self.inspect(path, *words, "--export", self.folder / "out.npy")
        return np.load(self.folder / "out.npy")

    def test_each_format_gives_ffmpegs_planes_and_colours(self):
        for (ours, theirs), (width, height) in itertools.product(FORMATS.items(), [(128, 72), (75, 41)]):
            with self.subTest(ours, width=width):
                frame = picture(theirs, width, height)
                path = self.write("a.bin", bytes(len(frame)) + frame)
                words = ["--format", ours, "--width", width, "--height", height, "--pitch", "tight", "--frame", 1]
                planes = len(self.inspect(path, *words)["planes"])
                self.assertEqual(b"".join(self.exported(path, *words, "--plane", k).tobytes() for k in range(planes)), frame)
                # ffmpeg stretches chroma over an odd side, where we repeat it, so the last odd row and column are left out.
                stored = width + width % 2 if theirs.endswith("422") else width
                colour = self.exported(path, *words)[:height & ~1, :width & ~1, :3]
                rgb = ffmpeg("-f", "rawvideo", "-pix_fmt", theirs, "-s", f"{stored}x{height}", "-i", "-", "-vf",
                             f"crop={width & ~1}:{height & ~1}:0:0", "-sws_flags", "neighbor+accurate_rnd+full_chroma_int",
                             "-f", "rawvideo", "-pix_fmt", "rgb24", "-", data=frame)
                error = np.abs(colour - np.frombuffer(rgb, np.uint8).reshape(colour.shape).astype(int))
                self.assertLessEqual(error.max(), 0 if "g" in ours else 2)

    def test_a_padded_nv12_frame_is_found_from_its_format_alone(self):
        frame = np.frombuffer(picture("nv12", 1920, 1080), np.uint8).reshape(-1, 1920)
        path = self.write("camera.nv12", padded(frame[:1080], 2304, 1088) + padded(frame[1080:], 2304, 544))
        for words in [[], ["--width", 1920, "--height", 1080], ["--width", 1920, "--height", 1080, "--pitch", 2304, "--rows", 1088]]:
            np.testing.assert_array_equal(self.exported(path, "--plane", 1, *words).reshape(540, -1), frame[1080:])

    def test_a_picture_is_found_from_its_contents_alone(self):
        source = np.frombuffer(picture("rgb24", 720, 480), np.uint8).reshape(480, 720, 3)
        for header in [b"", b"x" * 54]:
            path = self.write("mystery", header + padded(source, 2176))
            best = self.inspect(path)["guesses"][0]
            self.assertEqual([best[key] for key in ("pitch", "width", "height", "offset")], [2176, 720, 480, len(header)])
            np.testing.assert_array_equal(self.exported(path), source)

    def test_arrays_come_out_as_numpy_wrote_them(self):
        random = np.random.default_rng(1)
        types = ["?", "u1", "i1", "<u2", ">i2", ">f2", "<f2", ">u4", "<f4", ">f8", "<i8", ">u8"]
        shapes = [(7,), (5, 9), (5, 9, 3), (3, 5, 20), (2, 5, 9, 4)]
        for (dtype, shape, order), version in zip(itertools.product(types, shapes, "CF"), itertools.cycle([1, 2, 3])):
            with self.subTest(dtype, shape=shape, order=order):
                array = np.asarray(random.integers(0, 100, shape) * 1.25, dtype, order=order)
                with open(self.folder / "a.npy", "wb") as file:
                    np.lib.format.write_array(file, array, (version, 0))
                stack = len(shape) == 4 or shape[-1] == 20
                wanted = array[-1] if stack else np.atleast_2d(array)
                report = self.inspect(self.folder / "a.npy", "--frame", len(array) - 1 if stack else 0, "--export", self.folder / "b.npy")
                np.testing.assert_array_equal(np.load(self.folder / "b.npy"), wanted)
                figures = report["statistics"]
                self.assertEqual((figures["min"], figures["max"], sum(figures["histogram"])), (wanted.min(), wanted.max(), wanted.size))
                self.assertAlmostEqual(figures["mean"], wanted.astype(float).mean())

    def test_objects_and_records_are_refused_by_name(self):
        for array, word in [(np.array([{}]), "objects"), (np.zeros(2, "i4,f4"), "structured")]:
            np.save(self.folder / "a.npy", array)
            self.assertIn(word, self.inspect(self.folder / "a.npy", status=2)["error"])

    def test_png_keeps_its_values_both_ways(self):
        for theirs, dtype, shape in [("gray", "u1", ()), ("gray16be", ">u2", ()), ("rgb48be", ">u2", (3,)), ("rgba", "u1", (4,))]:
            source = np.random.default_rng(2).integers(0, 65536, (6, 11) + shape).astype(dtype)
            png = ffmpeg("-f", "rawvideo", "-pix_fmt", theirs, "-s", "11x6", "-i", "-", "-f", "image2pipe", "-c:v", "png", "-", data=source.tobytes())
            np.testing.assert_array_equal(self.exported(self.write("a.png", png)), source)
            self.inspect(self.folder / "a.png", "--export", self.folder / "b.png")
            self.assertEqual(ffmpeg("-i", self.folder / "b.png", "-f", "rawvideo", "-pix_fmt", theirs, "-"), source.tobytes())

    def test_it_exports_at_another_pitch_and_compares_across_pitches(self):
        source = np.arange(200, dtype="f4").reshape(10, 20)
        words = ["--type", "f32", "--width", 20, "--height", 10, "--pitch", 96]
        path = self.write("a", padded(source, 96))
        self.inspect(path, *words, "--export", self.folder / "b", "--export-pitch", "align:128")
        self.assertEqual((self.folder / "b").read_bytes(), padded(source, 128))
        source[3, 4] += 0.5
        source[7, 1] += 2
        report = self.inspect(path, *words, "--compare", self.write("c", padded(source, 83)), "--find", 47, status=1)
        self.assertEqual(report["comparison"], {"compared": 200, "differing": 2, "largest_error": 2, "frames": 1,
                                                "first": {"x": 4, "y": 3, "frame": 0},
                                                "with": "c: 20 × 10 f32 · pitch 83 B · offset 0"})
        self.assertEqual(report["found"], {"x": 7, "y": 2, "frame": 0})
        self.assertIn("overwrite", self.inspect(path, *words, "--export", path, status=2)["error"])

    def test_a_comparison_takes_the_same_frame_and_every_plane(self):
        frames = bytearray(np.random.default_rng(3).bytes(9 + 3 * 48))
        words = ["--format", "nv12", "--width", 8, "--height", 4, "--pitch", 8, "--offset", 9, "--frame", 1, "--compare"]
        path = self.write("a", frames)
        self.inspect(path, *words, self.write("b", frames))
        frames[9 + 48 + 40] ^= 1
        self.assertEqual(self.inspect(path, *words, self.write("b", frames), status=1)["comparison"]["differing"], 1)
        np.save(self.folder / "a.npy", np.arange(120).reshape(2, 3, 20))
        self.inspect(self.folder / "a.npy", "--frame", 1, "--compare", self.folder / "a.npy")

    def test_comparing_and_finding_take_every_frame(self):
        frames = np.random.default_rng(4).random((3, 20, 30), dtype=np.float32)
        path = self.write("a_30x20_f32.raw", frames.tobytes())
        frames[2, 5, 7] = 9
        other = self.write("b_30x20_f32.raw", frames.tobytes())
        np.save(self.folder / "b.npy", frames)
        for reference in (other, self.folder / "b.npy"):
            found = self.inspect(path, "--compare", reference, status=1)["comparison"]
            self.assertEqual((found["compared"], found["first"]), (1800, {"x": 7, "y": 5, "frame": 2}))
            self.assertEqual(self.inspect(reference, "--find", 9, "--region", "4,4,8,8")["found"], {"x": 7, "y": 5, "frame": 2})
        self.inspect(path, "--compare", other, "--frame", 1)
        np.save(self.folder / "short.npy", frames[:2])
        self.assertIn("3 frames", self.inspect(path, "--compare", self.folder / "short.npy", status=2)["error"])

    def test_a_name_is_not_believed_against_the_file(self):
        for width, height in ((410, 234), (400, 240)):
            data = picture("grayf32le", width, height)
            size = f"{width}x{height}"
            for name in (f"gray_{size}_f32.raw", "blur_5x5_f32.bin", f"blur_5x5_{size}_f32.bin", "tile_16x16_f32.bin",
                         f"u8_to_f32_{size}.raw", f"half_{size}_float32.raw"):
                found = self.inspect(self.write(name, data))["buffer"]
                self.assertEqual((found["type"], found["width"], found["height"]), ("f32", width, height), name)
        self.assertEqual(self.inspect(self.write("rgb_4x2_f32.raw", bytes(96)))["buffer"]["type"], "f32x3")
        for name, size in (("taps_5x5_f32.bin", 100), ("stack_5x5_f32.bin", 700)):
            self.assertEqual(self.inspect(self.write(name, np.random.default_rng(5).bytes(size)))["buffer"]["width"], 5)

    def test_a_wrong_type_does_not_make_an_element_a_row(self):
        report = self.inspect(self.write("a", picture("grayf32le", 410, 234)), "--type", "u8")
        self.assertEqual((report["buffer"]["pitch"], report["in_doubt"]), (1640, True))
        self.assertIn("f32", report["basis"])

    def test_an_unused_byte_is_no_alpha(self):
        expected = np.frombuffer(picture("rgb24", 16, 8), np.uint8).reshape(8, 16, 3)
        for name in UNUSED_BYTE_FORMATS:
            stored = np.zeros((8, 16, 4), np.uint8)
            stored[..., [name.index(colour) for colour in "rgb"]] = expected
            self.inspect(self.write(f"a_16x8_{name}.raw", stored.tobytes()), "--export", self.folder / "a.npy")
            np.testing.assert_array_equal(np.load(self.folder / "a.npy"), expected)

    def test_pictures_are_checked_and_known_by_their_start(self):
        png = ffmpeg("-i", PICTURE, "-vf", "scale=24:16", "-f", "image2pipe", "-c:v", "png", "-")
        for at in range(8, len(png), 13):
            damaged = bytearray(png)
            damaged[at] ^= 4
            self.assertIn("damaged", self.inspect(self.write("a.png", damaged), status=2)["error"])
        jpeg = ffmpeg("-i", PICTURE, "-vf", "scale=24:16", "-f", "image2pipe", "-c:v", "mjpeg", "-")
        commented = jpeg[:2] + b"\xff\xfe\x00\x04hi" + jpeg[2:]
        self.assertEqual(self.inspect(self.write("photo", commented))["basis"], "Decoded from a picture file.")
        self.assertIn("truncated", self.inspect(self.write("photo", commented[:-40]), status=2)["error"])

    def test_a_mask_is_on_in_any_colour(self):
        colours = bytes([0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255])
        palette = b"".join(colours[i:i + 3][::-1] + b"\xff" for i in range(0, 12, 3)).ljust(1024, b"\xff")
        experiment = self.write("e.json", b"""{"format": 1, "steps": [{"allocate": "a", "width": 4, "height": 1, "type": "u8"},
          {"launch": "fill", "args": ["a", 1], "predicate": {"file": "mask.png"}}]}""")
        for pixel_format, data in (("pal8", bytes(range(4)) + palette), ("rgb24", colours)):
            ffmpeg("-f", "rawvideo", "-pix_fmt", pixel_format, "-s", "4x1", "-i", "-", "-y", self.folder / "mask.png", data=data)
            report = subprocess.run([CLI, "run", experiment, "--json"], capture_output=True, check=True).stdout
            self.assertEqual(json.loads(report)["launches"][0]["active"], 3)

    def test_archives_and_text_are_not_raw_bytes(self):
        np.savez(self.folder / "a.npz", np.ones((8, 8)))
        self.assertIn("zip", self.inspect(self.folder / "a.npz", status=2)["error"])
        self.assertIn("text", self.inspect(self.write("a.CSV", b"1,2\n3,4\n"), status=2)["error"])
        self.inspect(self.folder / "a.npz", "--offset", 0)


unittest.main(argv=sys.argv[:1])

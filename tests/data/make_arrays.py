#!/usr/bin/env python3
"""Write the arrays and pictures that the tests read, with NumPy and Pillow, so that they do not come from our code."""

from pathlib import Path

import numpy as np
from PIL import Image

folder = Path(__file__).resolve().parent / "arrays"
folder.mkdir(exist_ok=True)
ramp = np.arange(24).reshape(2, 4, 3)

np.save(folder / "f32.npy", ramp.astype("<f4"))
np.save(folder / "f16.npy", ramp.astype("<f2"))
np.save(folder / "big-endian.npy", ramp.astype(">i2"))
np.save(folder / "fortran.npy", np.asfortranarray(ramp.astype(">u8")))
for version in (2, 3):
    with open(folder / f"version-{version}.npy", "wb") as file:
        np.lib.format.write_array(file, ramp.astype("<f8"), (version, 0))
np.save(folder / "bool-row.npy", np.array([True, False, True]))
np.save(folder / "complex.npy", np.zeros((2, 2), "c8"))
np.save(folder / "structured.npy", np.zeros(2, [("a", "f4"), ("b", "i4")]))
np.save(folder / "four-dimensions.npy", np.zeros((1, 2, 3, 4), "u1"))
np.save(folder / "empty.npy", np.zeros((0, 5), "u1"))
Image.fromarray(ramp.astype("u1")).save(folder / "rgb.png")
Image.fromarray((ramp[..., 0] * 1000).astype("u2")).save(folder / "grey-16.png")
Image.new("RGB", (9, 5), (200, 100, 50)).save(folder / "flat.jpg", quality=95)

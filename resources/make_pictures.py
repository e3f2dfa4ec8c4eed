#!/usr/bin/env python3
"""Draw the examples' picture and the icon beside this script. Needs python3-numpy and python3-pil."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Field = NDArray[np.float64]

WIDTH, HEIGHT, OVERSAMPLING = 410, 234, 4
HORIZON = 0.64


def blend(below: Field, above: Field | tuple[int, int, int], share: Field) -> Field:
    weight = np.clip(share, 0, 1)[..., None]
    return below * (1 - weight) + np.asarray(above) * weight


def skyline(x: Field, seed: int, roughness: float) -> Field:
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, 6)
    return sum(roughness**octave * np.sin(x * 5.0 * 2.1**octave + phase) for octave, phase in enumerate(phases))


def land_and_sky(x: Field, y: Field) -> Field:
    picture = blend(np.broadcast_to((28.0, 40.0, 104.0), (*x.shape, 3)), (226, 104, 112), y / 0.42)
    picture = blend(picture, (255, 205, 120), (y - 0.30) / 0.26)
    from_sun = np.hypot((x - 0.58) * WIDTH / HEIGHT, y - 0.33)
    picture = blend(picture, (255, 226, 160), 0.7 * np.exp(-from_sun / 0.16))
    picture = blend(picture, (255, 250, 225), (0.085 - from_sun) * 400)
    ranges = [(3, 0.47, 0.050, (150, 92, 136)), (8, 0.54, 0.040, (86, 62, 118)), (5, 0.60, 0.022, (36, 40, 82))]
    for seed, level, height, colour in ranges:
        picture = blend(picture, colour, (y - level - height * skyline(x, seed, 0.48)) * 900)
    return picture


def lake() -> Image.Image:
    y, x = np.meshgrid(np.linspace(0, 1, HEIGHT * OVERSAMPLING), np.linspace(0, 1, WIDTH * OVERSAMPLING), indexing="ij")
    depth = np.maximum(y - HORIZON, 0)
    ripple = np.sin(16 / (depth + 0.10) + 2 * np.sin(x * 19))
    mirrored = land_and_sky(x + 0.035 * depth * ripple, HORIZON - 1.5 * depth + 0.03 * depth * ripple)
    water = blend(mirrored, (18, 70, 120), 0.22 + depth)
    pixels = blend(land_and_sky(x, y), water, (y - HORIZON) * 900)
    return Image.fromarray(pixels.astype(np.uint8)).resize((WIDTH, HEIGHT), Image.LANCZOS)


def icon() -> Image.Image:
    image = Image.new("RGBA", (128, 128))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, 127, 127), 20, fill="#1E2126")
    shades = ["#472D7B", "#3B528B", "#21918C", "#28AE80", "#ADDC30", "#FDE725"]
    for row in range(4):
        for column in range(4):
            padding = "#FF6E3A" if row == 1 else "#4A505A"
            left, top = 14 + 26 * column, 14 + 26 * row
            draw.rectangle((left, top, left + 21, top + 21), fill=padding if column == 3 else shades[row + column])
    return image


if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    lake().save(folder / "examples" / "lake.png", optimize=True)
    icon().save(folder / "icon.png", optimize=True)

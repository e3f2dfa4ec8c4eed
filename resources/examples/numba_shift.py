"""Moves each row of a picture down by one. The guard forgets that the last row has nowhere to go."""
import numpy as np
from numba import cuda


@cuda.jit
def shift(picture: np.ndarray, moved: np.ndarray) -> None:
    x, y = cuda.grid(2)
    if x < picture.shape[1] and y < picture.shape[0]:
        moved[y + 1, x] = picture[y, x]


picture = cuda.to_device(np.ones((300, 200), np.float32))
moved = cuda.to_device(np.zeros((300, 200), np.float32))
shift[(13, 19), (16, 16)](picture, moved)
print(moved.copy_to_host().sum())

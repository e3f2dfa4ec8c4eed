"""Runs OpenCV's functions on UMat and on arrays, and compares."""
import cv2
import numpy as np

assert cv2.ocl.useOpenCL() and cv2.ocl.Device.getDefault().name() == "bufscope simulator"
colour = np.random.default_rng(1).integers(0, 256, (75, 131, 3), np.uint8)
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = grey.astype(np.float32)
for name, source, work in [
    ("cvtColor", colour, lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2GRAY)),
    ("threshold", grey, lambda a: cv2.threshold(a, 100, 255, cv2.THRESH_BINARY)[1]),
    ("transpose", colour, cv2.transpose),
    ("resize", colour, lambda a: cv2.resize(a, (200, 90))),
    ("GaussianBlur", real, lambda a: cv2.GaussianBlur(a, (5, 5), 1.2)),
    ("Sobel", grey, lambda a: cv2.Sobel(a, cv2.CV_32F, 1, 0)),
    ("erode", grey, lambda a: cv2.erode(a, np.ones((3, 3), np.uint8))),
    ("medianBlur", grey, lambda a: cv2.medianBlur(a, 3)),
    ("equalizeHist", grey, cv2.equalizeHist),
    ("sumElems", grey, cv2.sumElems),
]:
    got = work(cv2.UMat(source))
    assert np.allclose(got.get() if isinstance(got, cv2.UMat) else got, work(source), atol=1), name
print("ok")

import cv2
import numpy as np

y, x = np.mgrid[:149, :333]
grey = cv2.cvtColor(cv2.UMat(np.dstack([x, y, x + y]).astype(np.uint8)), cv2.COLOR_BGR2GRAY)
_, mask = cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY)
part = cv2.transpose(cv2.UMat(grey, (10, 100), (20, 200)))
print(mask.get().sum(), part.get().sum())

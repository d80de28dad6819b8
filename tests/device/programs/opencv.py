"""Runs OpenCV's operations on its OpenCL kernels and on its CPU code, and compares the results."""

import re
import sys

import cv2 as cv
import numpy as np

random = np.random.RandomState(3)


def picture(channels, dtype=np.uint8, size=(40, 48)):
    noise = cv.GaussianBlur(random.rand(*size, channels).astype(np.float32), (5, 5), 0)
    return cv.normalize(noise, None, 1, 254, cv.NORM_MINMAX).astype(dtype)


GREY, OTHER_GREY, COLOUR, OTHER_COLOUR, FOUR = (picture(n) for n in (1, 1, 3, 3, 4))
SHORT, FLOAT, OTHER_FLOAT = picture(2, np.int16), picture(1, np.float32), picture(1, np.float32)
DOUBLE, SQUARE = picture(1, np.float64), picture(1, np.float32, (32, 32))
CROSS = cv.getStructuringElement(cv.MORPH_CROSS, (5, 5))
AFFINE = np.array([[0.9, 0.2, 1], [-0.1, 1.1, 2]])
WEIGHTS = random.rand(5, 5).astype(np.float32) / 12

# The operation, its inputs, and how far OpenCV's two implementations may be apart.
OPERATIONS = {
    "add": (cv.add, [COLOUR, OTHER_COLOUR], 0),
    "absdiff": (cv.absdiff, [SHORT, SHORT[::-1].copy()], 0),
    "divide": (lambda a, b: cv.divide(a, b, scale=50), [GREY, OTHER_GREY], 1),
    "weighted": (lambda a, b: cv.addWeighted(a, 0.3, b, 0.8, 2), [COLOUR, OTHER_COLOUR], 1),
    "compare": (lambda a, b: cv.compare(a, b, cv.CMP_LT), [FLOAT, OTHER_FLOAT], 0),
    "range": (lambda a: cv.inRange(a, (50, 60, 70), (200, 190, 180)), [COLOUR], 0),
    "log": (cv.log, [FLOAT], 1e-5),
    "power of doubles": (lambda a: cv.pow(a, 1.7), [DOUBLE], 1e-3),
    "polar": (lambda a, b: cv.cartToPolar(a, b)[1], [FLOAT, OTHER_FLOAT], 1e-2),
    "sum": (cv.sumElems, [FOUR], 0),
    "deviation": (lambda a: cv.meanStdDev(a)[1], [COLOUR], 1e-3),
    "extremes": (lambda a: np.hstack(cv.minMaxLoc(a)), [FLOAT], 0),
    "norm": (cv.norm, [FLOAT, OTHER_FLOAT], 1e-2),
    "count": (cv.countNonZero, [GREY // 100], 0),
    "reduce": (lambda a: cv.reduce(a, 1, cv.REDUCE_SUM, dtype=cv.CV_32S), [COLOUR], 0),
    "transpose": (cv.transpose, [COLOUR], 0),
    "flip": (lambda a: cv.flip(a, -1), [COLOUR], 0),
    "border": (lambda a: cv.copyMakeBorder(a, 3, 4, 5, 6, cv.BORDER_REFLECT), [SHORT], 0),
    "table": (cv.LUT, [COLOUR, random.permutation(256).astype(np.uint8)], 0),
    "gemm": (lambda a, b: cv.gemm(a, b, 0.5, a, 2), [SQUARE, SQUARE.T.copy()], 1),
    "gemm transposed": (lambda a, b: cv.gemm(a, b, 1, None, 0, flags=cv.GEMM_2_T),
                        [FLOAT, OTHER_FLOAT], 1),
    "dft": (lambda a: cv.dft(a, flags=cv.DFT_COMPLEX_OUTPUT), [FLOAT], 1),
    "hsv": (lambda a: cv.cvtColor(a, cv.COLOR_BGR2HSV), [COLOUR], 1),
    "lab": (lambda a: cv.cvtColor(a, cv.COLOR_BGR2Lab), [COLOUR], 2),
    "luv": (lambda a: cv.cvtColor(a, cv.COLOR_BGR2Luv), [COLOUR.astype(np.float32) / 255], 0.5),
    "nv12": (lambda a: cv.cvtColor(a, cv.COLOR_YUV2BGR_NV12), [GREY[:36].copy()], 1),
    "box": (lambda a: cv.blur(a, (7, 7)), [COLOUR], 1),
    "small box": (lambda a: cv.blur(a, (3, 3)), [GREY], 1),
    "gaussian": (lambda a: cv.GaussianBlur(a, (7, 7), 0), [COLOUR], 1),
    "separable": (lambda a: cv.GaussianBlur(a, (9, 9), 2), [FLOAT], 1e-2),
    "median": (lambda a: cv.medianBlur(a, 5), [FOUR], 0),
    "bilateral": (lambda a: cv.bilateralFilter(a, 5, 30, 3), [COLOUR], 1),
    "filter": (lambda a: cv.filter2D(a, -1, WEIGHTS), [FOUR], 1),
    "sobel": (lambda a: cv.Sobel(a, cv.CV_16S, 1, 0), [GREY], 0),
    "laplacian": (lambda a: cv.Laplacian(a, cv.CV_32F, ksize=3), [GREY], 1e-2),
    "erode": (lambda a: cv.erode(a, CROSS), [COLOUR], 0),
    "pyramid down": (cv.pyrDown, [COLOUR], 1),
    "pyramid up": (cv.pyrUp, [GREY], 1),
    "resize": (lambda a: cv.resize(a, (70, 33)), [FOUR], 1),
    "resize by area": (lambda a: cv.resize(a, (19, 13), interpolation=cv.INTER_AREA), [COLOUR], 1),
    "warp": (lambda a: cv.warpAffine(a, AFFINE, (40, 30), flags=cv.INTER_CUBIC), [FLOAT], 8),
    "remap": (lambda a, x, y: cv.remap(a, x, y, cv.INTER_LINEAR),
              [COLOUR, FLOAT / 6, OTHER_FLOAT / 7], 2),
    "integral": (cv.integral, [GREY], 0),
    "equalise": (cv.equalizeHist, [GREY], 1),
    "clahe": (lambda a: cv.createCLAHE(4, (4, 4)).apply(a), [GREY], 1),
    "canny": (lambda a: cv.mean(cv.Canny(a, 100, 200)), [GREY], 5),
    "harris": (lambda a: cv.cornerHarris(a, 3, 3, 0.04), [GREY], 1e-5),
    "moments": (lambda a: list(cv.moments(a).values())[:10], [GREY], 1e-3),
    "template": (lambda a, b: cv.matchTemplate(a, b, cv.TM_CCOEFF_NORMED),
                 [GREY, GREY[5:12, 9:17].copy()], 1e-2),
    "denoise": (lambda a: cv.fastNlMeansDenoising(a, None, 20, 3, 5), [GREY], 1),
    "fast": (lambda a: sorted(p.pt for p in cv.FastFeatureDetector_create().detect(a)), [GREY], 0),
}


def result(operation, inputs):
    value = operation(*inputs)
    return np.array(value.get() if isinstance(value, cv.UMat) else value, np.float64)


def main():
    assert cv.ocl.useOpenCL(), "OpenCV finds no OpenCL device"
    failed = 0
    for name, (operation, inputs, tolerance) in OPERATIONS.items():
        if not any(re.search(pattern, name) for pattern in sys.argv[1:] or [""]):
            continue
        actual = result(operation, [cv.UMat(array) for array in inputs])
        distance = np.max(abs(actual - result(operation, inputs)))
        if not distance <= tolerance:
            print(f"FAIL {name}: the results are {distance} apart", flush=True)
            failed += 1
    return failed


if __name__ == "__main__":
    sys.exit(main())

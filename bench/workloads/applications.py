"""Workloads on the corpus's kernels. Sizes are fixed: changing one voids every comparison."""

import numpy as np
from launch import Array, Launch, Local, Random, floats, octets, sparse_matrix, workload, zeros
from numpy.lib.stride_tricks import sliding_window_view


@workload("clblast-axpy", "XaxpyFastest")
def axpy(random: Random) -> Launch:
    n = 1 << 18
    x, y = floats(random, n), floats(random, n)
    return Launch([n // 8], [64], [n, 1.5, x, y], [(y, y + 1.5 * x)])


@workload("clblast-dot", "Xdot")
def dot(random: Random) -> Launch:
    n, groups = 1 << 17, 128
    x, y, sums = floats(random, n), floats(random, n), zeros(groups)
    expected = (x * y).reshape(-1, groups, 64).sum(axis=(0, 2))
    return Launch([groups * 64], [64], [n, x, 0, 1, y, 0, 1, sums, 0], [(sums, expected)])


@workload("clblast-amax", "Xamax")
def largest(random: Random) -> Launch:
    n, groups = 1 << 17, 128
    x, best, places = floats(random, n), zeros(groups), zeros(groups, dtype=np.uint32)
    expected = abs(x).reshape(-1, groups, 64).max(axis=(0, 2))
    return Launch([groups * 64], [64], [n, x, 0, 1, best, places], [(best, expected)])


def gemv_launch(random: Random, is_rotated: bool, group: int) -> Launch:
    m, n = 1024, 128
    a, x, y = floats(random, m, n), floats(random, n), floats(random, m)
    matrix = [1, a, 0, n] if is_rotated else [0, a.T.copy(), 0, m]
    arguments = [m, n, 1.5, 0.5, *matrix, x, 0, 1, y, 0, 1, 0, 0, 0, 0]
    return Launch([m], [group], arguments, [(y, 1.5 * a @ x + 0.5 * y)])


@workload("clblast-gemv", "Xgemv")
def gemv(random: Random) -> Launch:
    return gemv_launch(random, False, 64)


@workload("clblast-gemv", "XgemvFastRot")
def gemv_rotated(random: Random) -> Launch:
    return gemv_launch(random, True, 32)


@workload("clblast-gemm", "Xgemm")
def gemm_tiled(random: Random) -> Launch:
    m, n, k = 256, 256, 64
    a, b, c = floats(random, k, m), floats(random, k, n), floats(random, n, m)
    arguments = [m, n, k, 1.5, 0.5, a, b, c, 0, 0]
    return Launch([m // 8, n // 8], [8, 8], arguments, [(c, 1.5 * b.T @ a + 0.5 * c)])


@workload("clblast-gemm_direct", "XgemmDirectNN")
def gemm_direct(random: Random) -> Launch:
    m, n, k = 120, 128, 72
    a, b, c = floats(random, k, m), floats(random, k, n), floats(random, n, m)
    arguments = [m, n, k, 1.5, 0.5, a, 0, m, b, 0, n, c, 0, m, 0, 0, 0]
    return Launch([32, 32], [8, 8], arguments, [(c, 1.5 * b.T @ a + 0.5 * c)])


@workload("opencv_core-gemm", "gemm")
def gemm_opencv(random: Random) -> Launch:
    m, n, k = 128, 128, 64
    a, b, d = floats(random, m, k), floats(random, k, n), floats(random, m, n)
    arguments = [a, 4 * k, 0, b, 4 * n, 0, d, 4 * n, 0, m, n // 4, k, 1.5, 0.5]
    return Launch([n // 4, m], [16, 16], arguments, [(d, 1.5 * a @ b + 0.5 * d)])


@workload("clblast-transpose_pad", "TransposePadMatrix")
def transpose_padded(random: Random) -> Launch:
    source, result = floats(random, 250, 200), zeros(208, 256)
    arguments = [200, 250, 200, 0, source, 256, 208, 256, 0, result, 2.0, 0]
    expected = np.pad(2 * source.T, ((0, 8), (0, 6)))
    return Launch([128, 104], [8, 8], arguments, [(result, expected)])


@workload("clblast-im2col", "Xim2colKernelNormal")
def image_to_columns(random: Random) -> Launch:
    channels, n = 4, 48
    image, columns = floats(random, channels, n, n), zeros(channels, 3, 3, n, n)
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1)))
    expected = sliding_window_view(padded, (n, n), axis=(1, 2))  # type: ignore[call-overload]
    arguments = [n, n, channels, n, n, 3, 3, 1, 1, 1, 1, 1, 1, image, 0, columns, 0]
    return Launch([n, n * channels], [8, 8], arguments, [(columns, expected)])


@workload("opencv_core-fft", "fft_multi_radix_rows")
def fft(random: Random) -> Launch:
    rows, n = 128, 120
    signal, spectrum = floats(random, rows, n, 2), zeros(rows, n, 2)
    angles = [
        -2 * np.pi * j * k / (radix * block)
        for radix, block in ((8, 1), (3, 8), (5, 24))
        for j in range(1, radix)
        for k in range(block)
    ]
    twiddles = np.exp(1j * np.array(angles)).astype(np.complex64)
    expected = np.fft.fft(signal[..., 0] + 1j * signal[..., 1]).view(np.float64)
    layout = [8 * n, 0, rows, n]
    arguments = [signal, *layout, spectrum, *layout, twiddles, 0, 0, n // 2, rows]
    return Launch([n // 2, rows], [n // 2, 1], arguments, [(spectrum, expected)])


@workload("opencv_imgproc-histogram", "calculate_histogram")
def histogram(random: Random) -> Launch:
    groups, total = 24, 24 * 1024 * 8
    image, counts = octets(random, total), zeros(groups, 256, dtype=np.int32)
    shares = image.reshape(-1, groups, 1024)
    expected = np.array([np.bincount(shares[:, i].ravel(), minlength=256) for i in range(groups)])
    arguments = [image, 1024, 0, total // 1024, 1024, counts, total]
    return Launch([groups * 256], [256], arguments, [(counts, expected)])


def windows(image: Array, size: int, mode: str) -> Array:
    padded = np.pad(image, size // 2, mode)  # type: ignore[call-overload]
    return sliding_window_view(padded, (size, size))


@workload("opencv_imgproc-median", "medianFilter5")
def median(random: Random) -> Launch:
    n = 128
    image, result = octets(random, n, n), zeros(n, n, dtype=np.uint8)
    expected = np.median(windows(image, 5, "edge"), axis=(2, 3))
    return Launch([n, n], [16, 16], [image, n, 0, result, n, 0, n, n], [(result, expected)])


@workload("opencv_imgproc-hsv", "RGB2HSV")
def rgb_to_hsv(random: Random) -> Launch:
    n, one = 192, 1 << 12
    image, result = octets(random, n + 1, n, 3), zeros(n, n, 3, dtype=np.uint8)
    divisors = np.maximum(np.arange(256), 1)
    saturations, hues = (np.rint(top * one / divisors).astype(np.int32) for top in (255, 30))
    b, g, r = np.moveaxis(image[:n].astype(np.int32), 2, 0)
    value = np.maximum.reduce([b, g, r])
    span = value - np.minimum.reduce([b, g, r])
    hue = np.select([value == r, value == g], [g - b, b - r + 2 * span], r - g + 4 * span)
    hue = (hue * hues[span] + one // 2) // one
    saturation = (span * saturations[value] + one // 2) // one
    expected = np.stack([hue + 180 * (hue < 0), saturation, value], axis=2)
    arguments = [image, 3 * n, 0, result, 3 * n, 0, n, n, saturations, hues]
    return Launch([n, n // 4], [32, 4], arguments, [(result, expected)])


@workload("opencv_dnn-activations", "TanHForward")
def tanh(random: Random) -> Launch:
    n = 1 << 16
    x, y = floats(random, n, low=-4, high=4), zeros(n)
    return Launch([n], [256], [n, x, y], [(y, np.tanh(x))])


@workload("opencv_dnn-activations", "SigmoidForward")
def sigmoid(random: Random) -> Launch:
    n = 1 << 16
    x, y = floats(random, n, low=-8, high=8), zeros(n)
    return Launch([n], [256], [n, x, y], [(y, 1 / (1 + np.exp(-x)))])


@workload("gegl-box_blur", "kernel_blur_hor")
def box_blur(random: Random) -> Launch:
    rows, width, radius = 64, 256, 4
    image, result = floats(random, rows, width + 2 * radius, 4), zeros(rows, width, 4)
    expected = sliding_window_view(image, 2 * radius + 1, axis=1).mean(axis=3)
    return Launch([rows, width], [1, 256], [image, result, width, radius], [(result, expected)])


@workload("gegl_core-colors", "rgbau8_to_rgbaf")
def bytes_to_floats(random: Random) -> Launch:
    n = 1 << 16
    pixels, result = octets(random, n, 4), zeros(n, 4)
    return Launch([n], [256], [pixels, result], [(result, pixels / 255)])


@workload("silx-convolution", "convol_2D_XY")
def convolution(random: Random) -> Launch:
    n, size = 96, 5
    image, weights, result = floats(random, n, n), floats(random, size, size), zeros(n, n)
    expected = (windows(image, size, "symmetric") * weights[::-1, ::-1]).sum(axis=(2, 3))
    arguments = [image, result, weights, size, size, n, n, 1]
    return Launch([n, n, 1], [32, 4, 1], arguments, [(result, expected)])


@workload("pyfai-bitonic", "bsort_all")
def bitonic_sort(random: Random) -> Launch:
    rows, group = 32, 128
    data = floats(random, rows, 8 * group)
    expected = np.sort(data)
    expected[1::2] = expected[1::2, ::-1]
    return Launch([rows * group], [group], [data, Local(32 * group)], [(data, expected)], 0)


@workload("pyfai-csr", "csr_integrate")
def sparse_integration(random: Random) -> Launch:
    bins, pixels = 128, 1 << 14
    starts, indices, shares = sparse_matrix(random, bins, pixels, 600)
    image = floats(random, pixels)
    sums, counts, means = zeros(bins), zeros(bins), zeros(bins)
    totals = np.add.reduceat(shares.astype(np.float64) * image[indices], starts[:-1])
    expected = [(sums, totals), (means, totals / np.add.reduceat(shares, starts[:-1]))]
    arguments = [image, shares, indices, starts, bins, np.int8(0), 0.0, 1, sums, counts, means]
    return Launch([bins * 128], [128], arguments, expected)


@workload("darktable-gaussian", "gaussian_column_4c")
def recursive_blur(random: Random) -> Launch:
    rows, width, limit = 48, 512, 0.9
    a0, a1, a2, a3, b1, b2, before, after = 0.25, 0.125, 0.25, 0.125, -0.5, 0.25, 0.5, 0.5
    image, result = floats(random, rows, width, 4), zeros(rows, width, 4)
    clamped, expected = image.clip(-limit, limit), zeros(rows, width, 4)
    x1 = clamped[0]
    y1 = y2 = x1 * before
    for row in range(rows):
        x1, y1, y2 = clamped[row], a0 * clamped[row] + a1 * x1 - b1 * y1 - b2 * y2, y1
        expected[row] = y1
    x1 = x2 = clamped[-1]
    y1 = y2 = x1 * after
    for row in reversed(range(rows)):
        x1, x2, y1, y2 = clamped[row], x1, a2 * x1 + a3 * x2 - b1 * y1 - b2 * y2, y1
        expected[row] += y1
    limits = [np.void(np.full(4, bound, np.float32).tobytes()) for bound in (limit, -limit)]
    arguments = [image, result, width, rows, a0, a1, a2, a3, b1, b2, before, after, *limits]
    return Launch([width], [64], arguments, [(result, expected)])

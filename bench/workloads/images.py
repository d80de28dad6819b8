"""Workloads that read and write images. Sizes are fixed: changing one voids every comparison."""

import numpy as np
from launch import Array, Image, Launch, Random, floats, workload, zeros


def neighbours(image: Array, size: int) -> Array:
    """Return the image moved to each place of a square around the pixel, its edges repeated."""
    rows, width, reach = image.shape[0], image.shape[1], size // 2
    padded = np.pad(image, ((reach, reach), (reach, reach), (0, 0)), "edge")
    return np.array([padded[y:y + rows, x:x + width] for y in range(size) for x in range(size)])


@workload("darktable-blurs", "convolve")
def image_convolution(random: Random) -> Launch:
    n, size = 64, 5
    image, weights = floats(random, n, n, 4), floats(random, size, size, 4)
    result = zeros(n, n, 4).view(Image)
    expected = np.tensordot(weights[..., 0].ravel(), neighbours(image, size), 1)
    expected[..., 3] = image[..., 3]
    arguments = [image.view(Image), weights.view(Image), result, n, n, size // 2]
    return Launch([n, n], [16, 16], arguments, [(result, expected)])


@workload("darktable-atrous", "eaw_decompose")
def wavelets(random: Random) -> Launch:
    n, sharpen = 64, 0.5
    image, taps = floats(random, n, n, 4), floats(random, 25, low=0.1)
    coarse, detail = (zeros(n, n, 4).view(Image) for _ in range(2))
    around = neighbours(image, 5)
    light, red, blue, alpha = np.moveaxis((around - image) ** 2, 3, 0)
    distances = np.stack([light, red + blue, red + blue, 0 * alpha], axis=3)
    weights = taps[:, None, None, None] * np.exp(-sharpen * distances)
    expected = (weights * around).sum(axis=0) / weights.sum(axis=0)
    expected[..., 3] = image[..., 3]
    arguments = [image.view(Image), coarse, detail, n, n, 0, sharpen, taps]
    return Launch([n, n], [16, 16], arguments, [(coarse, expected), (detail, image - expected)])

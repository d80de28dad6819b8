"""Runs the kernels of PyOpenCL's own library, and compares the results with NumPy's."""

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, array, bitonic_sort, clmath, clrandom, scan

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
random = np.random.RandomState(4)
integers = random.randint(0, 4000, 2048).astype(np.int32)
reals = random.rand(300) * 20 + 0.1


def on_device(values):
    return array.to_device(queue, values)


def reductions():
    assert array.sum(on_device(integers)).get() == integers.sum()
    assert array.max(on_device(integers.astype(np.int64) << 33)).get() == int(integers.max()) << 33
    assert_allclose(array.dot(on_device(reals), on_device(reals)).get(), reals @ reals, 1e-13)


def scans():
    for dtype in (np.int32, np.int64):
        values = integers.astype(dtype)
        kernel = scan.InclusiveScanKernel(queue.context, dtype, "a + b", "0")
        assert_array_equal(kernel(on_device(values)).get(), values.cumsum())
    kept, count, _ = algorithm.copy_if(on_device(integers), "ary[i] % 3 == 0")
    assert_array_equal(kept.get()[:count.get()], integers[integers % 3 == 0])


def sorts():
    radix = algorithm.RadixSort(queue.context, "int *keys", "keys[i]", ["keys"])
    assert_array_equal(radix(on_device(integers), key_bits=12)[0][0].get(), np.sort(integers))
    values = integers[:256].astype(np.float32)
    result, _ = bitonic_sort.BitonicSort(queue.context)(on_device(values))
    assert_array_equal(result.get(), np.sort(values))


def complex_numbers():
    values = reals / 9 + 1j * reals[::-1]
    for dtype, tolerance in ((np.complex64, 1e-4), (np.complex128, 1e-12)):
        z = on_device(values.astype(dtype))
        assert_allclose((clmath.exp(z) / clmath.sqrt(z) ** z).get(),
                        np.exp(values) / np.sqrt(values) ** values, tolerance)


def bessel_functions():
    """Their Wronskian is known."""
    x = on_device(reals)
    (j0, j1), (y0, y1) = ([bessel(n, x).get() for n in (0, 1)]
                          for bessel in (clmath.bessel_jn, clmath.bessel_yn))
    assert_allclose(j1 * y0 - j0 * y1, 2 / (np.pi * reals), 1e-11)


def random_numbers():
    for generator in (clrandom.PhiloxGenerator, clrandom.ThreefryGenerator):
        values = generator(queue.context, seed=1).normal(queue, 4096, np.float32).get()
        assert abs(values.mean()) < 0.1 and abs(values.std() - 1) < 0.1


for check in (reductions, scans, sorts, complex_numbers, bessel_functions, random_numbers):
    check()

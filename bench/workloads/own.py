"""Workloads on kernels.cl. Sizes are fixed: changing one voids every comparison."""

import hashlib
import math

import numpy as np
from launch import Array, Launch, Local, Random, floats, octets, sparse_matrix, workload, zeros

MODULE = "own-kernels"


@workload(MODULE, "scan")
def scan(random: Random) -> Launch:
    values = random.integers(0, 100, (64, 512), dtype=np.int32)
    sums = np.zeros_like(values)
    return Launch([64 * 256], [256], [values, sums], [(sums, values.cumsum(axis=1) - values)])


@workload(MODULE, "heat")
def stencil(random: Random) -> Launch:
    n = 32
    before, after = floats(random, n, n, n), zeros(n, n, n)
    change = sum(np.roll(before, step, axis) - before for step in (-1, 1) for axis in range(3))
    expected = before + 0.125 * np.pad(np.asarray(change)[1:-1, 1:-1, 1:-1], 1)
    return Launch([n, n, n], [32, 4, 2], [before, after, n, 0.125], [(after, expected)])


@workload(MODULE, "nbody")
def nbody(random: Random) -> Launch:
    n, group = 512, 64
    bodies, forces = floats(random, n, 4, low=0), zeros(n, 4)
    apart = bodies[None, :, :3].astype(np.float64) - bodies[:, None, :3]
    pull = bodies[:, 3] * ((apart**2).sum(axis=2) + 0.01) ** -1.5
    expected = np.pad((apart * pull[..., None]).sum(axis=1), ((0, 0), (0, 1)))
    return Launch([n], [group], [bodies, forces, n, Local(16 * group)], [(forces, expected)])


@workload(MODULE, "sparse_rows")
def sparse_product(random: Random) -> Launch:
    n = 8192
    starts, columns, values = sparse_matrix(random, n, n, 24)
    x, y = floats(random, n), zeros(n)
    expected = np.add.reduceat(values * x[columns], starts[:-1])
    return Launch([n], [128], [starts, columns, values, x, y], [(y, expected)])


@workload(MODULE, "sha1")
def sha1(random: Random) -> Launch:
    n, length = 4096, 48
    messages = [row.tobytes() for row in octets(random, n, length)]
    padding = b"\x80" + (8 * length).to_bytes(63 - length, "big")
    blocks = np.frombuffer(b"".join(text + padding for text in messages), ">u4").astype(np.uint32)
    expected = np.frombuffer(b"".join(hashlib.sha1(text).digest() for text in messages), ">u4")
    digests = zeros(n, 5, dtype=np.uint32)
    return Launch([n], [64], [blocks, digests], [(digests, expected)])


@workload(MODULE, "mix64")
def hash64(random: Random) -> Launch:
    n, rounds = 8192, 8
    values = random.integers(0, 1 << 64, n, dtype=np.uint64)
    mixed = values.copy()
    for _ in range(rounds):
        mixed += np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return Launch([n], [128], [values, rounds], [(values, mixed)])


@workload(MODULE, "collatz")
def collatz(random: Random) -> Launch:
    n = 4096
    steps, expected, values = zeros(n, dtype=np.uint32), zeros(n), np.arange(1, n + 1)
    while (going := values != 1).any():
        expected += going
        values = np.where(going, np.where(values % 2, 3 * values + 1, values // 2), 1)
    return Launch([n], [128], [steps], [(steps, expected)])


@workload(MODULE, "search")
def binary_search(random: Random) -> Launch:
    n = 1 << 14
    keys, places = random.integers(0, 3 * n, n, dtype=np.int32), zeros(n, dtype=np.int32)
    arguments = [3 * np.arange(n, dtype=np.int32), n, keys, places]
    return Launch([n], [128], arguments, [(places, np.where(keys % 3, -1, keys // 3))])


@workload(MODULE, "digit_sums")
def division(random: Random) -> Launch:
    n, modulus = 1 << 14, 997
    values, sums = random.integers(0, 1 << 32, n, dtype=np.uint32), zeros(n, dtype=np.uint32)
    expected = values % modulus + sum(values // 10**place % 10 for place in range(10))
    return Launch([n], [128], [values, sums, modulus], [(sums, expected)])


def normal_below(x: Array) -> Array:
    return np.array([(1 + math.erf(value / math.sqrt(2))) / 2 for value in x])


@workload(MODULE, "option_prices")
def black_scholes(random: Random) -> Launch:
    n, rate, spread = 1 << 14, 0.02, 0.3
    prices, strikes = (floats(random, n, low=10, high=50) for _ in range(2))
    years, calls = floats(random, n, low=0.25, high=10), zeros(n)
    deviation = spread * np.sqrt(years)
    d = (np.log(prices / strikes) + (rate + spread**2 / 2) * years) / deviation
    paid = strikes * np.exp(-rate * years) * normal_below(d - deviation)
    arguments = [prices, strikes, years, calls, rate, spread]
    return Launch([n], [128], arguments, [(calls, prices * normal_below(d) - paid)])


@workload(MODULE, "great_circles")
def trigonometry(random: Random) -> Launch:
    n = 1 << 14
    ends, angles = floats(random, n, 4), zeros(n)
    a, b, c, d = ends.T.astype(np.float64)
    expected = np.arccos(np.sin(a) * np.sin(c) + np.cos(a) * np.cos(c) * np.cos(d - b))
    return Launch([n], [128], [ends, angles], [(angles, expected)])

"""How a workload describes itself: a kernel, its arguments and sizes, and the right results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Random = np.random.Generator


@dataclass(frozen=True)
class Local:
    size_bytes: int


class Image(np.ndarray[Any, Any]):
    """Marks an array of rows of RGBA floats as a 2D image."""


@dataclass(frozen=True)
class Launch:
    """An int argument is passed as `int`, a float as `float`, and an array as a buffer."""

    global_size: Sequence[int]
    local_size: Sequence[int]
    arguments: Sequence[object]
    expected: Sequence[tuple[Array, Array]]  # an argument, and what it must hold afterwards
    tolerance: float = 1e-5  # relative to the largest expected value; integers must be equal


@dataclass(frozen=True)
class Workload:
    name: str
    module: str
    kernel: str
    prepare: Callable[[Random], Launch]


WORKLOADS: list[Workload] = []


def workload(module: str, kernel: str) -> Callable[[Callable[[Random], Launch]], None]:
    def register(prepare: Callable[[Random], Launch]) -> None:
        WORKLOADS.append(Workload(prepare.__name__, module, kernel, prepare))

    return register


def floats(random: Random, *shape: int, low: float = -1, high: float = 1) -> Array:
    return random.uniform(low, high, shape).astype(np.float32)


def octets(random: Random, *shape: int) -> Array:
    return random.integers(0, 256, shape, dtype=np.uint8)


def zeros(*shape: int, dtype: Any = np.float32) -> Array:
    return np.zeros(shape, dtype)


def sparse_matrix(random: Random, rows: int, columns: int, most: int) -> tuple[Array, Array, Array]:
    """Return row starts, column indices and values, with 1 to `most` entries in a row."""
    starts = np.cumsum([0, *random.integers(1, most + 1, rows)]).astype(np.int32)
    indices = random.integers(0, columns, starts[-1], dtype=np.int32)
    return starts, indices, floats(random, starts[-1], low=0.1)

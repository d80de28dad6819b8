"""The benchmark's matrix kernels, on small problems."""

import sys
from pathlib import Path

import numpy as np
from support import build, expect, launch, queue, require, test

WORKLOADS = Path(__file__).resolve().parents[4] / "bench" / "workloads"
sys.path.append(str(WORKLOADS))
import matrices  # noqa: E402


@test
def matrix_kernels_give_the_hosts_results() -> None:
    lanes = matrices.dpas_lanes(queue().device)
    require(lanes)
    program = build((WORKLOADS / "matrices.cl").read_text(), f"-DLANES={lanes}")
    # 2D blocks also take matrices that end inside a tile.
    gemm = {"m": 72, "n": 144, "k": 80} if lanes == 16 else {"m": 128, "n": 128, "k": 96}
    sizes = {"gemv_4bit": {"rows": 32, "blocks": 18}, "flash_attention": {"tokens": 128}}
    for name, prepare in matrices.KERNELS.items():
        work = prepare(lanes, np.random.default_rng(1), **sizes.get(name, gemm))
        arguments = [{int: np.int32, float: np.float32}.get(type(each), np.asarray)(each)
                     for each in work.arguments]
        launch(program, tuple(work.global_size), tuple(work.local_size), *arguments, name=name)
        for actual, expected in work.expected:
            is_exact = actual.dtype.kind == "i"
            expect(actual, expected, name, 0 if is_exact else work.tolerance * abs(expected).max())

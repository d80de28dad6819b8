"""The program that runs under spvgen-run: launches the cases named, and prints what is wrong."""

import sys
from typing import Any

import numpy as np
import pyopencl as cl
from cases import FORMATS, MOST_ITEMS, Case, all_cases, source_of
from support import Array, build, expect, launch, queue


def zeros() -> Array:
    return np.zeros(MOST_ITEMS + 1, np.int32)


def blank_image(case: Case) -> Any:
    wanted = FORMATS[case.memory]
    pixels = np.zeros((MOST_ITEMS + 1) * wanted.pixel_bytes, np.uint8)
    layout = cl.ImageFormat(getattr(cl.channel_order, wanted.channels),
                            getattr(cl.channel_type, wanted.channel_type))
    return cl.Image(queue().context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, layout,
                    shape=(MOST_ITEMS + 1, 1), hostbuf=pixels)


def judge(case: Case, seen: Array) -> None:
    numbers = np.arange(len(seen))
    if case.is_image():
        expect(seen, numbers + 1, "seen")
    elif case.test == "message_passing":
        expect(seen, 2 * numbers, "seen")
    elif case.test.endswith("_lock"):
        expect(np.sort(seen), numbers, "tickets")
    elif case.test in ("last_item", "last_group", "prompt_store"):
        expect(seen[:1], sum(numbers + 1), "sum")
    elif case.test == "store_buffering":
        expect(seen[0::2] | seen[1::2], 1, "raised")
    else:
        expect(seen, 0, "went_back")


def run(program: Any, case: Case, is_interleaved: bool) -> None:
    groups, size = case.shape()
    seen = zeros()
    images = [blank_image(case)] if case.is_image() else []
    launch(program, groups * size, size, seen, zeros(), zeros(), np.int32(is_interleaved), *images,
           name=case.name())
    judge(case, seen[:groups * size])


def main() -> None:
    """Neighbours can be in different groups only where those run at the same time."""
    is_interleaved, names = sys.argv[1] == "interleaved", set(sys.argv[2:])
    cases = [case for case in all_cases()
             if case.name() in names and (queue().device.image_support or not case.is_image())]
    program = build(source_of(cases))
    for case in cases:
        try:
            run(program, case, is_interleaved)
        except AssertionError as error:
            print(f"FAIL {case.name()}: {error}", flush=True)


if __name__ == "__main__":
    main()

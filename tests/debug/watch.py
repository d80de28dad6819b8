"""Runs kernel `k` under spvgen-run, stops at each instruction of its marked lines, and prints as
JSON what the debugger sees there.

    watch.py SOURCE PROGRAM OPTIONS...     (PROGRAM is the source again, or its SPIR-V)
"""

import ctypes
import json
import sys
import traceback
from pathlib import Path

import numpy as np
import pyopencl as cl
from debugger import Program, Thread
from marks import COUNT, INPUT, ITEMS, LANES, marks_of


class Stop(ctypes.Structure):
    """struct sim_stop."""

    _fields_ = [
        ("kernel", ctypes.c_char_p), ("ip", ctypes.c_uint64), ("offset", ctypes.c_uint32),
        ("group", ctypes.c_uint32 * 3),
        *((name, ctypes.c_uint32) for name in
          "thread simd active_lanes grf_bytes grf_count scratch_bytes slm_bytes".split()),
        *((name, ctypes.c_void_p) for name in ("registers", "scratch", "slm")),
    ]


WATCHER = ctypes.CFUNCTYPE(None, ctypes.POINTER(Stop))
node = ctypes.CDLL(None)
node.spvgen_run_memory.argtypes = [ctypes.c_uint64, ctypes.c_uint64]
node.spvgen_run_memory.restype = ctypes.c_void_p


def reader(start, limit):
    def read(offset, size):
        assert 0 <= offset <= limit - size
        return ctypes.string_at(start + offset, size)
    return read


def read_memory(address, size):
    host = node.spvgen_run_memory(address, size)
    assert host, f"nothing is at {address:#x}"
    return ctypes.string_at(host, size)


class Session:
    def __init__(self, zebin, marks):
        self.program, self.marks = Program(zebin), marks
        self.sights, self.backtraces, self.used, self.faults = set(), set(), set(), []
        self.simd = 0

    def look(self, stop, item, pc):
        thread = Thread(item % stop.simd, stop.ip - pc, stop.grf_bytes,
                        reader(stop.registers, stop.grf_bytes * stop.grf_count),
                        reader(stop.scratch, stop.scratch_bytes), reader(stop.slm, stop.slm_bytes),
                        read_memory, self.used)
        frames = self.program.backtrace(thread, pc)
        self.backtraces.add(" ".join(f"{frame.name}:{frame.line}" for frame in frames))
        for frame in frames:
            values = [self.program.value_of(thread, frame, name)
                      for name in self.marks.get(frame.line, [])]
            if values:
                self.sights.add((item, frame.line, self.program.row_at(frame.pc).is_stmt,
                                 *(None if value is None else tuple(value) for value in values)))

    def on_stop(self, pointer):
        stop = pointer.contents
        pc, self.simd = self.program.addresses[".text.k"] + stop.offset, stop.simd
        if self.faults or self.program.line_at(pc) not in self.marks:
            return
        try:
            for item in LANES:
                if item // stop.simd == stop.thread and stop.active_lanes >> item % stop.simd & 1:
                    self.look(stop, item, pc)
        except Exception:  # ctypes would drop it
            self.faults.append(f"at {stop.offset:#x}: {traceback.format_exc()}")


def watch(queue, path, options, marks):
    given = path.read_bytes()
    program = (cl._cl._create_program_with_il(queue.context, given) if path.suffix == ".spv"
               else cl._cl._Program(queue.context, given.decode()))
    program._build(options=options.encode())
    zebin = bytes(program.get_info(cl.program_info.BINARIES)[0])
    session, kernel = Session(zebin, marks), cl._cl.Kernel(program, "k")
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.int32(INPUT))
               for _ in range(2)]
    for index, argument in enumerate([*buffers, np.int32(COUNT)]):
        kernel.set_arg(index, argument)
    watcher = WATCHER(session.on_stop)
    node.spvgen_run_watch(watcher)
    cl.enqueue_nd_range_kernel(queue, kernel, (ITEMS,), (ITEMS,)).wait()
    node.spvgen_run_watch(None)
    return {"options": options, "simd": session.simd, "faults": session.faults,
            "image": session.program.image.hex(), "used": list(session.used),
            "sights": list(session.sights), "backtraces": list(session.backtraces)}


def main(source, program, *all_options):
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    marks = marks_of(Path(source).read_text())
    print(json.dumps([watch(queue, Path(program), options, marks) for options in all_options]))


if __name__ == "__main__":
    main(*sys.argv[1:])

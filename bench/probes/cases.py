"""Small kernels, each of which stands for one kind of code that applications write."""

from pathlib import Path

import numpy as np
from case import Case, Inputs, zeros

ITEMS = 256


def probes(
    file: str, kernels: str, result: str, *inputs: object, extension: str = ""
) -> list[Case]:
    """Each kernel's first argument takes a result for each work-item."""
    source = Path(__file__).with_name(f"{file}.cl").read_text()
    arguments = [zeros(result, ITEMS), *inputs]
    return [Case(name, source, [ITEMS], [64], arguments, extension) for name in kernels.split()]


def memory_cases() -> list[Case]:
    some = Inputs()
    tile_source = Path(__file__).with_name("local-tile-row.cl").read_text()
    tile_arguments = [zeros("float", 4096), some("float", 2048), some("float", 2048), 64, 32]
    return [
        Case("tile_product", tile_source, [16, 16], [8, 8], tile_arguments),
        *probes("narrow-vector-loads", "sixteen_bytes", "uint", some.bits("uchar", 32768), 8),
        *probes("narrow-vector-loads", "eight_halves", "float", some("half", 16384), 8),
        *probes("narrow-vector-loads", "packed_records", "float", some.bits("uchar", 36864), 8),
        *probes("wide-index-offset", "neighbours", "float", some("float", 2560), np.uint64(68),
                np.uint64(16)),
        *probes("wide-index-offset", "gathered_neighbours", "float", some("float", 260),
                some("long", 4096, 0, 255), np.int64(16)),
        *probes("private-stack", "push_then_pop ring", "uint", some.bits("uint", ITEMS), 48),
    ]


def pattern_cases() -> list[Case]:
    some = Inputs()
    file, floats, octets = "access-patterns", some("float", 16384), some.bits("uchar", 8192)
    source = Path(__file__).with_name(f"{file}.cl").read_text()
    return [
        *probes(file, "structure_fields", "float", some("float", 12288), 8),
        *probes(file, "every_other padded_window guarded_taps sum_in_memory", "float", floats, 16),
        *probes(file, "unsigned_index grid_stride_sum", "float", floats, 16),
        *probes(file, "shared_row", "float", floats, 4),
        *probes(file, "shared_halves", "float", some("half", 256), 16),
        *probes(file, "byte_stencil", "uint", octets, 8),
        *probes(file, "constant_tables", "float", some.bits("uint", 2048), 8),
        Case("three_channels", source, [ITEMS], [64], [zeros("uchar", 3 * ITEMS), octets]),
        *(Case(name, source, [ITEMS], [64], [zeros("float", 4096), floats, 16])
          for name in ("update_in_place", "copy_rows")),
    ]


def loop_cases() -> list[Case]:
    some = Inputs()
    floats, words = some("float", 4096, 0, 1), some.bits("uint", 4096)
    source = Path(__file__).with_name("loops.cl").read_text()
    return [
        *probes("loops", "sum_if_large short_tiles", "float", floats, 16),
        *probes("loops", "count_in_bins hash_words byte_checksum", "uint", words, 16),
        *probes("loops", "nearest_point", "uint", floats, 32),
        *probes("loops", "common_prefix", "uint", words, 16),
        *(Case(name, source, [ITEMS], [64], [zeros("float", 4096), floats, 16])
          for name in ("fill_rows", "keep_large")),
    ]


def arithmetic_cases() -> list[Case]:
    some = Inputs()
    return [
        *probes("byte-dot-product", "dot_written_out dot_built_in", "int", some.bits("char", 32768),
                some.bits("char", 128), 32, extension="cl_khr_integer_dot_product"),
        *probes("double-divide-root-exp", "double_divide double_root double_exp", "double",
                some("double", ITEMS, 0.1, 6), 16, extension="cl_khr_fp64"),
        *probes("long-division-small-values", "split_index", "ulong",
                some("ulong", ITEMS, 0, 4e9), np.array([7, 12, 5, 33], np.uint64), 4),
        *probes("long-to-float", "long_to_float", "float", some("long", ITEMS, -127, 127), 16),
        *probes("packed-half", "many_halves many_halves_16", "half", some("half", 20480), 16,
                extension="cl_khr_fp16"),
    ]


def sub_group_cases() -> list[Case]:
    some = Inputs()
    return [
        *probes("shuffle-constant-xor", "butterfly", "uint", some.bits("uint", ITEMS), 16),
        *probes("uniform-sub-group-id", "broadcast_by_id look_up_by_id", "float",
                some("float", ITEMS), 64),
    ]


def cases() -> list[Case]:
    return [*memory_cases(), *pattern_cases(), *loop_cases(), *arithmetic_cases(),
            *sub_group_cases()]

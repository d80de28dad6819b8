"""Accesses that the optimiser joins, moves or addresses more cheaply."""

from support import USES_SPVGEN, check, require, test


def table(name: str, length: int, step: int) -> str:
    return f"constant uint {name}[] = {{{', '.join(str(i * step) for i in range(length))}}};"


@test
def small_constant_tables_stay_within_a_page() -> None:
    """Their addresses are computed without a carry."""
    require(USES_SPVGEN)
    lengths = {"a": 700, "b": 700, "c": 1024, "d": 5, "e": 1025}
    tables = "".join(table(name, length, length) for name, length in lengths.items())
    reads = " + ".join(f"{name}[x % {length}]" for name, length in lengths.items())
    crossings = " + ".join(f"((size_t){name} % 4096 + sizeof {name} > 4096)" for name in "abcd")
    check(tables, f"r = {reads} + {crossings};",
          lambda _, x: sum(x % length * length for length in lengths.values()))


@test
def long_loops_of_known_length_keep_every_iteration() -> None:
    for first, test_, end, step in [(0, "<", 96, 1), (1, "<=", 133, 2), (3, "<", 200, 3),
                                    (0, "!=", 140, 2), (0, "<=", 71, 1), (2, "<", 135, 2)]:
        steps = range(first, end + (test_ == "<="), step)
        rounds = "r = r * 3u + ((uint)r >> 5 ^ v);" * 9

        def model(_: int, r: int, steps: range = steps) -> int:
            for k in steps:
                for _ in range(9):
                    r = (r * 3 + (r >> 5 ^ k * 7)) % 2**32
            return r

        check(table("t", 256, 7), f"""r = x; for (int k = {first}; k {test_} {end}; k += {step}) {{
            uint v = t[k]; {rounds} }}""", model)


@test
def uniform_rows_are_read_at_every_alignment() -> None:
    row = [i * 37 % 251 for i in range(64)]
    before = f"constant uchar row[] = {{{', '.join(map(str, row))}}};"
    for length in (16, 32, 51):
        reads = "".join(f"r = r * 3u + p[{i}];" for i in range(length))

        def model(_: int, r: int, length: int = length) -> int:
            for at in range(5):
                for byte in row[at:at + length]:
                    r = (r * 3 + byte) % 2**32
            return r

        check(before, f"""r = x; for (int at = 0; at < 4 + get_work_dim(); at++) {{
            constant uchar *p = row + at; {reads} }}""", model)

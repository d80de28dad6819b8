"""What depends on the size of a pointer, which is 4 bytes on some devices."""

import numpy as np
from support import (USES_SPVGEN, build, build_error, check, check_items, has_global_variables,
                     item_kernel, queue, require, test)

TABLES = "constant int odd[] = {1, 3, 5, 7}, even[] = {0, 2, 4, 6};"
GIVEN = np.array([10, 20, 30, 40], np.int32)


@test
def structures_hold_pointers_of_the_size_that_the_device_reports() -> None:
    require(USES_SPVGEN)  # the code of Debian 12's IGC writes only the first of the cells
    size = queue().device.address_bits // 8
    check("typedef struct { char c; global const int *g; local int *l; private int *p; } held;", """
        local int cells[40];
        held a[2] = {{1, in + i, cells + l, 0}, {2, in, cells, 0}}, b = a[x < 0];
        *b.l = 7;
        r = sizeof b + *b.g + cells[l] + (b.g == in + i) + (b.g - a[x >= 0].g);""",
          lambda i, x: 4 * size + x + 7 + 1 + i)


@test
def constant_pointers_pass_through_memory() -> None:
    check(TABLES + "constant int *constant rows[] = {even, odd + 1, odd};", """
        constant int *volatile row = rows[x % 3];
        r = row[i % 3] + 100 * (row == odd);""",
          lambda i, x: 2 * (i % 3) + [0, 3, 101][x % 3])


@test
def constant_arguments_stand_beside_tables() -> None:
    source = item_kernel("r = pick(odd, x) + pick(given, i);",
                         TABLES + "int pick(constant int *p, int i) { return p[i % 4]; }",
                         ", constant int *given")
    check_items(build(source), lambda i, x: 2 * (x % 4) + 1 + 10 * (i % 4 + 1), GIVEN)


@test
def a_choice_of_table_or_argument_works_or_is_refused() -> None:
    require(USES_SPVGEN)
    source = item_kernel("r = (x & 1 ? odd : given)[i % 4];", TABLES, ", constant int *given")
    if has_global_variables():
        check_items(build(source), lambda i, x: 2 * (i % 4) + 1 if x & 1 else 10 * (i % 4 + 1),
                    GIVEN)
    else:
        assert "keeps apart" in build_error(lambda: build(source))

"""Text that a driver treats specially, strings that only the device can read, and assertions."""

import ctypes
import os
import tempfile
from typing import Any

import numpy as np
from host.launch_tests import printed
from support import (USES_SPVGEN, build, expect, has_global_variables, launch, require, test,
                     translate, uses_debian_driver)

HANDLER = """void __devicelib_assert_fail(const char *condition, const char *file, int line,
    const char *function, ulong x, ulong y, ulong z, ulong local_x, ulong local_y, ulong local_z)"""


def output_of(program: Any, size: int, *arguments: Any) -> str:
    with tempfile.TemporaryFile("w+") as file:
        saved = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            launch(program, size, size, *arguments)
            ctypes.CDLL(None).fflush(None)
        finally:
            os.dup2(saved, 1)
        file.seek(0)
        return file.read()


@test
def backslashes_stay() -> None:
    require(USES_SPVGEN or not uses_debian_driver())  # whose IGC escapes tabs and strings too
    lines = printed(r"""if (x == 1) printf("dir\\new\\\\%d\\%%\t\"%s\"\\\n", x, "a\\n%d");
                        if (x == 2) printf("\\");""")
    assert lines in (['\\dir\\new\\\\1\\%\t"a\\n%d"\\'],
                     ["\\", 'dir\\new\\\\1\\%\t"a\\n%d"\\']), lines


@test
def formats_that_are_chosen_at_run_time() -> None:
    require(USES_SPVGEN)
    lines = printed(r"""char own[] = {'a' + x, 0};
        show(x == 0 ? "%d\\n%s\n" : x == 1 ? "%d %3s\n" : "%d%%%.0s\n", x, own);
        printf(x & 1 ? "odd %d\n" : "even\\%d\n", x);""",
                    "void show(constant char *format, int n, char *s) { printf(format, n, s); }")
    assert lines == ["0\\na", "1   b", "2%", "3%", "even\\0", "even\\2", "odd 1", "odd 3"], lines


@test
def formats_in_a_buffer_are_text_or_refused() -> None:
    require(USES_SPVGEN)
    program = build("""kernel void TEST(constant char *format, global int *result) {
        *result = printf(format, 42); }""")
    refusal = "spvgen: printf cannot use a format that is no string literal: {}\n"
    for text, shown, status in (("a\\b\n", "{}", 0), ("n=%d", refusal, -1), ("5%%", refusal, -1)):
        result = np.ones(1, np.int32)
        output = output_of(program, 1, np.array([*text.encode(), 0], np.uint8), result)
        assert output == shown.format(text), output
        expect(result, status)


@test
def formats_in_a_table_give_the_host_no_device_string() -> None:
    require(USES_SPVGEN)
    lines = printed("char own[] = {'a' + x, 0}; printf(table[x], x, own);",
                    r'constant char table[4][12] = {"%d%%s%.0p\n", "%d %-3s", "%d\\n%p", "%s"};')
    assert lines[0].startswith("0%s") and lines[1:] == [
        f"spvgen: printf cannot use a format that is no string literal: {text}"
        for text in ("%d %-3s", "%d\\n%p", "%s")], lines


@test
def conversions_and_arguments_need_not_pair_up() -> None:
    require(USES_SPVGEN)
    lines = printed(r"""if (x < 2) { printf("%d and %d, 100%\n", x); printf("spare\n", x); }""",
                    '#pragma clang diagnostic ignored "-Wformat"')
    assert lines == ["0 and %d, 100%", "1 and %d, 100%", "spare", "spare"], lines


@test
def strings_in_every_space() -> None:
    require(has_global_variables())
    require(USES_SPVGEN)  # IGC hands the host the device's address
    lines = printed(r"""local char shared[4][2]; char own[] = {'p', '%', '\\', '0' + x, 0};
        shared[x][0] = 'a' + x; shared[x][1] = 0;
        out[x] = 0x6b616f; changed[2 * x] = 'A' + x;
        printf("[%s|%-3s|%6s|%.2s|%s|%s]\n", (global char *)(out + x), shared[x], own,
               x & 1 ? (char *)own : (char *)(out + x), changed + 2 * x, (global char *)0);""",
                    'global char changed[] = "z\\0z\\0z\\0z";')
    assert lines == [f"[oak|{'abcd'[x]}  |  p%\\{x}|{'p%' if x & 1 else 'oa'}|{'ABCD'[x]}|]"
                     for x in range(4)], lines


@test
def long_strings_and_formats() -> None:
    require(USES_SPVGEN)
    text = "".join(chr(33 + n % 90) for n in range(200))
    data = np.frombuffer(text.encode() + b"\0", np.uint8).copy()
    starts = [0, 71, 72, 135, 136, 137, 199, 200]
    program = build(f"""kernel void TEST(global char *text, global int *starts) {{
        printf("<%s>\\n", text + starts[get_global_id(0)]);
        if (get_global_id(0) == 0) printf("{"x" * 20000}%d\\n", 5); }}""")
    lines = output_of(program, len(starts), data, np.array(starts, np.int32)).splitlines()
    assert sorted(lines) == sorted([f"<{text[n:]}>" for n in starts] + ["x" * 20000 + "5"])


@test
def a_full_buffer_keeps_whole_records() -> None:
    require(USES_SPVGEN)
    results = np.zeros(3, np.int32)
    text = output_of(build("""kernel void TEST(global int *out) {
        out[0] = printf("before\\n");
        out[1] = printf("%600000s", (global char *)out);
        out[2] = printf("after\\n"); }"""), 1, results)
    assert text == "before\nafter\n", text
    expect(results, [0, -1, 0])


@test
def a_failed_assertion_is_printed_and_reaches_the_handler_of_the_module() -> None:
    require(has_global_variables())
    require(USES_SPVGEN)  # under OpenCL, IGC's code writes to a buffer that is not there
    for body, seen in ((";", 0), ("{ failed_line = line; }", 12)):
        out = np.zeros(1, np.int32)
        text = output_of(build(translate(f"""global int failed_line;
            global char condition[] = "x % 2", file[] = "a\\\\n.cpp", function[] = "root";
            {HANDLER} {body}
            kernel void TEST(global int *out) {{
                if (get_global_id(0) == 2) {{
                    __devicelib_assert_fail(condition, file, 12, function, 1L << 40, 2, 3, 4, 5, 6);
                    *out = failed_line; }} }}""")), 4, out)
        assert text == ("a\\n.cpp:12: root: global id: [1099511627776,2,3], local id: [4,5,6] "
                        "Assertion `x % 2` failed.\n"), text
        expect(out, seen)

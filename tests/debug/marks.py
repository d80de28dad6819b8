"""Kernels whose lines say what to look at, and the values that their source gives.

A line that is one statement may end in `// a b *p`. Those variables must have values by then.
"""

import re
import subprocess
from collections import defaultdict

ITEMS = 32
LANES = (0, 1, 6, 13, 19, 31)  # the work-items that are looked at
INPUT = [(37 * i * i + 11 * i + 5) % 101 for i in range(256)]
COUNT = 5

HOST = """
#include <stdio.h>
#define kernel
#define global
#define local static
#define local_pointer
#define constant static const
#define barrier(flags)
#define get_global_id(dimension) item
typedef unsigned uint;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef float float4 __attribute__((ext_vector_type(4)));
static int item;
static void show(const unsigned char *bytes, int size)
{
    putchar(' ');
    while (size--)
        printf("%02x", *bytes++);
}
#define SHOW(variable) show((const unsigned char *)&(variable), sizeof(variable));
"""
MAIN = f"""
int main(void)
{{
    static int in[] = {{{", ".join(map(str, INPUT))}}}, out[256];
    for (item = 0; item < {ITEMS}; item++)
        k(out, in, {COUNT});
}}
"""


def marks_of(source):
    return {number: match[1].split() for number, line in enumerate(source.splitlines(), 1)
            if (match := re.search(r";  // (.*)", line))}


def states_on_host(source, folder):
    """For each work-item and line: the values before and after each time that it runs."""
    lines = source.splitlines()
    for number, names in marks_of(source).items():
        before, after = (f'printf("\\n%d {number} {when}", item); '
                         + "".join(f"SHOW({name})" for name in names) for when in "<>")
        lines[number - 1] = f"{before} {lines[number - 1].partition('//')[0]} {after}"
    subprocess.run(["clang-15", "-w", "-fwrapv", "-x", "c", "-", "-o", folder / "host"],
                   input=HOST + "\n".join(lines) + MAIN, text=True, check=True)
    states, begun = defaultdict(list), []
    for row in subprocess.check_output([folder / "host"], text=True).splitlines()[1:]:
        item, line, when, *values = row.split()
        value = [tuple(bytes.fromhex(digits)) for digits in values]
        if when == "<":
            begun.append(value)
        else:
            states[int(item), int(line)].append((begun.pop(), value))
    return states

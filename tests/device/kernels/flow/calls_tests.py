"""Subroutines, stack calls, function pointers and program-scope variables."""

import math

from support import (FUNCTION_POINTERS, GROUP, INPUTS, USES_SPVGEN, build, check, check_items,
                     has_global_variables, item_kernel, neighbour, require, test)

CALLED = "__attribute__((noinline))"


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@test
def divergent_calls_with_early_returns() -> None:
    check(f"""{CALLED} int root(int x) {{
            for (int n = 0; n < 40; n++) if (n * n > x) return n - 1;
            return -1; }}
        {CALLED} int outer(int x) {{ if (x & 4) return 3; return root(x) + root(x / 2); }}""",
          "if (x & 1) r = outer(x); else if (x & 2) r = root(x + 5) + x;",
          lambda i, x: (3 if x & 4 else math.isqrt(x) + math.isqrt(x // 2)) if x & 1
          else math.isqrt(x + 5) + x if x & 2 else 0)


@test
def call_in_a_loop_that_lanes_leave() -> None:
    check(f"{CALLED} int scaled(int a, int b) {{ return a * b; }}",
          "int n = 0; for (; n < x % 7; n++) r += scaled(n, get_group_id(0) + 1); r += 100 * n;",
          lambda i, x: sum(range(x % 7)) * (i // GROUP + 1) + 100 * (x % 7))


@test
def arguments_of_every_width() -> None:
    check(f"""{CALLED} long mix_up(char a, ushort b, long c, float d, bool e, int3 f, uchar16 g) {{
            return a + b + c + (int)d + e + f.z + g.sf; }}""",
          """long v = mix_up(x, x * 100, (long)x << 33, x * 0.5f, x & 1, (int3)(0, 1, x), x & 127);
          r = (v >> 33) + (int)v;""",
          lambda i, x: x + (x + 128) % 256 - 128 + x * 100 % 65536 + x // 2 + (x & 1) + x + x % 128)


@test
def aggregate_arguments_and_results() -> None:
    check(f"""typedef struct {{ char tag; long wide; int items[9]; }} record;
        {CALLED} record shift(record in, int at) {{ in.items[at] += in.wide; in.tag++; return in; }}
        {CALLED} int16 spread(int16 v, int16 w) {{ return v.sfedcba9876543210 + w; }}""",
          """record a = {1, x, {0, 1, 2, 3, 4, 5, 6, 7, 8}}, b = shift(a, x % 9);
          int16 v = 0; v.s3 = x;
          r = b.items[x % 9] + a.items[x % 9] * 1000 + b.tag + a.tag + spread(v, 2).sc;""",
          lambda i, x: x + x % 9 * 1001 + 3 + x + 2)


@test
def more_arguments_than_registers() -> None:
    names = [f"a{n}" for n in range(12)]
    check(f"{CALLED} int total({', '.join('int8 ' + name for name in names)}) {{ return "
          + " + ".join(f"{name}.s{n % 8} * {n + 1}" for n, name in enumerate(names)) + "; }",
          "int8 v = x + (int8)(0, 1, 2, 3, 4, 5, 6, 7);"
          f"r = total({', '.join(f'v * {n}' for n in range(12))});",
          lambda i, x: sum((x + n % 8) * n * (n + 1) for n in range(12)))


@test
def many_values_live_across_a_call() -> None:
    count = 120
    check(f"{CALLED} int bump(global int *p, int x) {{ *p = x; return x + 1; }}",
          "".join(f"int v{n} = ((volatile global int *)in)[(i + {n}) % {count}];"
                  for n in range(count)) + "if (x & 1) r = bump(out + i, x);"
          + "".join(f"r += v{n} * {n};" for n in range(count)),
          lambda i, x: (x + 1 if x & 1 else 0)
          + sum(INPUTS[(i + n) % count] * n for n in range(count)))


@test
def barrier_and_queries_in_a_callee() -> None:
    check(f"""{CALLED} int pass_on(local int *ring, int x) {{
            ring[get_local_id(0)] = x; barrier(CLK_LOCAL_MEM_FENCE);
            x = ring[(get_local_id(0) + 1) % get_local_size(0)]; barrier(CLK_LOCAL_MEM_FENCE);
            return x + get_global_id(0) - get_local_id(0); }}""",
          f"local int ring[{GROUP}]; r = pass_on(ring, pass_on(ring, x));",
          lambda i, x: neighbour(i, 2) + 2 * (i - i % GROUP))


@test
def callee_writes_the_callers_private_array() -> None:
    check(f"""{CALLED} void fill(private int *p, int n, int x) {{
            int own[6]; for (int j = 0; j < 6; j++) own[j] = x * j;
            while (n--) p[n] = own[(n + x) % 6]; }}""",
          "int a[8] = {0}; fill(a, x % 9, x); for (int n = 0; n < 8; n++) r += a[n];",
          lambda i, x: sum(x * ((n + x) % 6) for n in range(x % 9)))


@test
def recursion_to_different_depths() -> None:
    check("int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }", "r = fib(x % 9);",
          lambda i, x: fibonacci(x % 9))


@test
def mutual_recursion_with_private_frames() -> None:
    check("""int odd(int n, private int *above);
        int even(int n, private int *above) {
            int frame[3] = {n, n * 2, above[n % 3]};
            return n == 0 ? frame[2] : odd(n - 1, frame) + frame[n % 2]; }
        int odd(int n, private int *above) { return n == 0 ? -1 : even(n - 1, above) * 2; }""",
          "int top[3] = {x, x + 1, x + 2}; r = even(x % 8, top);",
          lambda i, x: even(x % 8, [x, x + 1, x + 2]))


def even(n: int, above: list[int]) -> int:
    frame = [n, n * 2, above[n % 3]]
    return frame[2] if n == 0 else (-1 if n == 1 else even(n - 2, frame) * 2) + frame[n % 2]


@test
def recursion_with_queries_and_barriers() -> None:
    check("""int turn(local int *ring, int x, int n) {
            if (n == 0) return x;
            ring[get_local_id(0)] = x; barrier(CLK_LOCAL_MEM_FENCE);
            x = ring[(get_local_id(0) + 1) % get_local_size(0)]; barrier(CLK_LOCAL_MEM_FENCE);
            return turn(ring, x, n - 1) ^ n; }""",
          f"local int ring[{GROUP}]; r = turn(ring, x, 2 + get_group_id(0) % 2);",
          lambda i, x: neighbour(i, 3) if i // GROUP % 2 else neighbour(i, 2) ^ 3)


@test
def deep_recursion_with_a_larger_stack() -> None:
    require(USES_SPVGEN)
    check("int depth(int n) { volatile int a[4] = {n}; return n ? depth(n - 1) + a[0] : 0; }",
          "r = depth(x % 300);", lambda i, x: sum(range(x % 300 + 1)), "-spvgen-stack-size=15000")


@test
def function_pointers_with_divergent_targets() -> None:
    check(FUNCTION_POINTERS + f"""
        int twice(int x) {{ return 2 * x; }}
        int with_id(int x) {{ return x + get_local_id(0); }}
        int looped(int x) {{ int r = 0; while (x > 0) r += x & 1, x >>= 1; return r; }}
        {CALLED} int apply(int (*f)(int), int x) {{ return f(x) + f(x + 1); }}""",
          "if (x % 5) r = apply(x % 3 == 0 ? twice : x % 3 == 1 ? with_id : looped, x);",
          lambda i, x: x % 5 and sum([2 * v, v + i % GROUP, v.bit_count()][x % 3]
                                     for v in (x, x + 1)))


@test
def function_pointers_compare_and_pass_through_memory() -> None:
    check(FUNCTION_POINTERS + """
        int up(int x) { return x + 1; }
        int down(int x) { return x - 1; }""",
          f"""local ulong slots[{GROUP}];
          slots[l] = (ulong)(x & 1 ? up : down); barrier(CLK_LOCAL_MEM_FENCE);
          int (*f)(int) = (int (*)(int))slots[(l + 1) % {GROUP}];
          r = f(x) + (f == up ? 1000 : 0);""",
          lambda i, x: x + 1001 if neighbour(i) & 1 else x - 1)


@test
def program_scope_variables_last_between_launches() -> None:
    require(has_global_variables())
    program = build(item_kernel("r = seen[i] + base; seen[i] += x;",
                                "global int seen[120]; global long base = 7;")
                    + item_kernel("r = seen[i];", name="other"))
    check_items(program, lambda i, x: 7)
    check_items(program, lambda i, x: x + 7)
    check_items(program, lambda i, x: 2 * x, name="other")


@test
def initialisers_point_at_variables() -> None:
    require(has_global_variables())
    check("""global int cells[4] = {10, 20, 30, 40};
        constant short steps[3] = {1, 2, 3};
        typedef struct node { char tag; global int *cell; global struct node *next; } node;
        global node last = {2, &cells[3], 0};
        global node first = {1, cells + 1, &last};
        constant short *constant views[2] = {steps, &steps[2]};
        constant char *constant words[2] = {"left", "right"};""",
          """for (global node *n = x & 1 ? &first : &last; n; n = n->next) r += n->tag * *n->cell;
          r += *views[x >> 1 & 1] * 1000 + words[x >> 2 & 1][x % 4];""",
          lambda i, x: (100 if x & 1 else 80) + (3000 if x & 2 else 1000)
          + ord(["left", "right"][x >> 2 & 1][x % 4]))

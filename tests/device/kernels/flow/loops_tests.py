"""Loops that are rotated, threaded or overlapped, and the addresses in them."""

from support import INPUTS, check, test

TOP = 2**31 - 1


@test
def overlapped_loops_take_every_count_of_rounds() -> None:
    """Each lane has its own count, from 0 to 11."""
    loops = {
        "int k = 0; k < n; k++": lambda n: range(n),
        "int k = -3; k <= n - 4; k++": lambda n: range(-3, n - 3),
        "uint k = 1; k < 3 * n; k += 3": lambda n: range(1, 3 * n, 3),
        "int k = n; k != 0; k--": lambda n: range(n, 0, -1),
        "long k = 0; k != 2 * n; k += 2": lambda n: range(0, 2 * n, 2),
        "int k = INT_MAX - n; k < INT_MAX; k++": lambda n: range(TOP - n, TOP),
        "int k = INT_MIN; k < INT_MIN + n; k++": lambda n: range(-TOP - 1, -TOP - 1 + n),
    }
    body = "".join(f"for ({head}) r = r * 3u + in[k & 31];\n" for head in loops)

    def model(i: int, x: int) -> int:
        r = 0
        for counters in loops.values():
            for k in counters(i % 12):
                r = r * 3 + INPUTS[k & 31]
        return r

    check("", f"int n = i % 12;\n{body}", model)


@test
def a_loop_tested_last_runs_once_past_its_bound() -> None:
    check("", "int k = l; do { r += in[k]; k++; } while (k < 9); r += k;",
          lambda i, x: sum(INPUTS[i % 40:max(9, i % 40 + 1)]) + max(9, i % 40 + 1))


@test
def leaving_scopes_resumes_the_right_jump() -> None:
    def model(i: int, x: int) -> int:
        r = 0
        for k in range(8):
            if (x >> k) & 3 == 0:
                continue
            if (x >> k) & 7 == 5:
                break
            if (x >> k) & 15 == 6:
                return r + 1000
            r += k + INPUTS[k]
        return r

    check("""int walk(int x, global const int *in) {
            int r = 0;
            for (int k = 0; k < in[0] - in[0] + 8; k++) {
                int bits = x >> k;
                { int low = bits & 3; if (low == 0) continue; }
                { int low = bits & 7; if (low == 5) break; }
                { int low = bits & 15; if (low == 6) return r + 1000; }
                r += k + in[k];
            }
            return r; }""", "r = walk(x, in);", model)


@test
def addresses_have_terms_of_either_sign_and_any_width() -> None:
    def model(i: int, x: int) -> int:
        t = i % 8
        places = [60 - t - 3, 60 + t - 40, 60 - 3 * t, (t + 1) * 3, (t + 2) * 3, 60 + t - 5, t + 2,
                  3 * (t + 1) + 2, 60 - 2 * t + 1]
        return sum((n + 1) * INPUTS[place] for n, place in enumerate(places))

    check("typedef struct { int a, b, c; } triple;", """
        int t = i % 8, three = get_num_groups(0);
        global const int *middle = in + 60;
        r = middle[-t - three] + 2 * middle[t - (int)get_local_size(0)] + 3 * middle[-3 * t]
          + 4 * in[(t + 1) * three] + 5 * in[(t + 2) * three] + 6 * middle[(char)(t - 5)]
          + 7 * in[(uint)(t - 3) + 5u] + 8 * ((global const triple *)in)[t + 1].c
          + 9 * (middle - 2 * (size_t)t)[1];""", model)


@test
def products_and_pointers_move_with_their_loop() -> None:
    def model(i: int, x: int) -> int:
        products = sum((k + 2) * x ^ k * 40 for k in range(i % 5, 20, 3))
        return products + sum(INPUTS[i % 7:i % 7 + 3 * (i % 9):3]) + i % 7 + 3 * (i % 9)

    check("", """
        int size = get_local_size(0), step = get_num_groups(0);
        for (int k = i % 5; k < 20; k += step) r += (k + 2) * x ^ k * size;
        global const int *p = in + i % 7, *end = p + 3 * (i % 9);
        for (; p != end; p += step) r += *p;
        r += p - in;""", model)

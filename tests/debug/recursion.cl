/* See marks.py. Recursion makes each call a stack call. */
int walk(global const int *in, int at, int depth)
{
    int here = in[at & 255];  // at depth *in
    int below = 0;  // here at
    if (depth > 0) {
        below = walk(in, here + at, depth - 1);  // here below depth at
    }
    int both = here * depth + below;  // here below depth at
    both ^= at;  // both here at
    return both;
}

kernel void k(global int *out, global const int *in, int n)
{
    int i = get_global_id(0);
    int result = walk(in, i, i & 3);  // i n
    out[i] = result + n;  // i result n
}

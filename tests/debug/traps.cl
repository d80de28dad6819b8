/* See marks.py. Each part leaves a register or a constant that looks like a variable's value. */
kernel void k(global int *out, global const int *in, int n)
{
    uint i = get_global_id(0) & 63;
    int seed = in[i];  // i *in

    /* The arm is run for all lanes, and nothing reads `unread`. */
    int unread = 1, chosen = 2;
    if (seed & 1) {
        unread = 7;
        chosen = seed;
    }
    out[i] = chosen;  // unread chosen

    /* Lanes leave at different times, each with the uniform value of its last round. */
    int last, round = 0;
    do {
        last = in[round & 63] * n;
        out[64 + i] += last;  // last round
        round++;
    } while (round <= (seed & 3));
    out[128 + i] = last + seed;  // last round seed

    /* Rotation gives the counter a second definition, while `copy` has the first. */
    for (int step = 0; step < n * (seed & 3); step++) {
        int copy = step;
        out[192 + i] += copy;  // copy step
        if (in[(step + seed) & 63] > 50) {
            out[i] ^= 1;  // copy step
        }
    }
}

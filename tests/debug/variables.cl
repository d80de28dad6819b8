/* See marks.py. No type has padding, since its bytes would be compared. */
typedef struct {
    int whole;
    float half_of;
    short pair[2];
    uchar bytes[4];
} Record;

enum colour { RED, GREEN = 5, BLUE = -2 };

constant int table[4] = {3, 1, 4, 1};

int square(int x)
{
    int y = x * x;  // x
    y += table[x & 3];  // x y table
    return y;
}

int sum_to(int first, int count)
{
    int total = first;  // first count
    for (int step = 0; step < count; step++) {
        int term = square(first + step);  // first count total step
        total += term;  // total step term
    }
    return total;
}

void advance(Record *record, int by)
{
    record->whole += by;  // by
}

kernel void k(global int *out, global const int *in, int n)
{
    local int shared;
    int i = get_global_id(0);
    global const int *mine = in + i;  // i n *in
    int seed = *mine;  // i *mine
    long wide = (long)seed * 0x123456789L - 7;  // i seed
    long negative = -seed;  // seed wide
    short narrow = seed * 300;  // seed wide negative
    enum colour colour = GREEN;  // narrow negative
    float4 vector = {seed, 1.5f, i, n};  // colour narrow
    Record record = {seed, seed * 0.5f, {i, -i}, {1, 2, seed, 4}};  // vector seed
    int cells[6] = {0, 1, 2, 3, 4, 5};  // record vector

    shared = n;  // n
    barrier(CLK_LOCAL_MEM_FENCE);
    int copy = shared;
    copy *= copy;  // copy shared
    cells[seed % 6] = copy;  // cells copy
    if (seed & 1) {
        int odd = in[seed];  // seed i colour
        colour = BLUE;  // odd colour
        vector.y += odd;  // odd vector
        out[64 + i] = odd + narrow;  // odd colour vector narrow
    } else {
        int seed = in[i + 1] + 1000;  // i wide
        wide += seed;  // seed wide
        out[96 + i] = seed;  // seed wide colour
    }
    int rounds = 0;  // seed wide colour vector
    int last = -1;  // rounds
    while (rounds < (seed & 3) + 1) {
        last = in[rounds] + n;  // rounds last seed
        advance(&record, last);  // record last
        out[128 + i] += last;  // rounds last record
        rounds++;  // rounds last
        mine += *mine & 3;  // *mine *in
    }
    int total = sum_to(i, n);  // rounds last record n
    total += square(seed);  // total seed i
    out[i] = *mine + total + last + record.whole + cells[i % 6];  // total last rounds record cells
    out[32 + i] = (wide >> 20) + negative + narrow + colour + vector.y;  // wide negative vector
}

/* Workloads of the kinds that the corpus lacks, or that need no application's data to run. */

#define GROUP 256

kernel void scan(global const int *in, global int *out)
{
    local int tree[2 * GROUP];
    const int id = get_local_id(0), base = get_group_id(0) * 2 * GROUP;
    int stride = 1;

    tree[2 * id] = in[base + 2 * id];
    tree[2 * id + 1] = in[base + 2 * id + 1];
    for (int active = GROUP; active > 0; active >>= 1, stride <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active)
            tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
    }
    if (id == 0)
        tree[2 * GROUP - 1] = 0;
    for (int active = 1; active <= GROUP; active <<= 1) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active) {
            const int left = stride * (2 * id + 1) - 1, right = left + stride, sum = tree[left];

            tree[left] = tree[right];
            tree[right] += sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + 2 * id] = tree[2 * id];
    out[base + 2 * id + 1] = tree[2 * id + 1];
}

kernel void heat(global const float *in, global float *out, int n, float rate)
{
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    const int at = (z * n + y) * n + x;
    float value = in[at];

    if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
        value += rate * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] +
                         in[at + n * n] - 6 * value);
    out[at] = value;
}

kernel void nbody(global const float4 *bodies, global float4 *forces, int count, local float4 *tile)
{
    const int id = get_local_id(0), tile_size = get_local_size(0);
    const float4 self = bodies[get_global_id(0)];
    float3 force = 0;

    for (int first = 0; first < count; first += tile_size) {
        tile[id] = bodies[first + id];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < tile_size; i++) {
            const float3 apart = tile[i].xyz - self.xyz;
            const float inverse = rsqrt(dot(apart, apart) + 0.01f);

            force += apart * (tile[i].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    forces[get_global_id(0)] = (float4)(force, 0);
}

kernel void sparse_rows(global const int *starts, global const int *columns,
                        global const float *values, global const float *x, global float *y)
{
    const size_t row = get_global_id(0);
    float sum = 0;

    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

/* SHA-1 of one padded block per work-item. */
kernel void sha1(global const uint *blocks, global uint *digests)
{
    const size_t id = get_global_id(0);
    const uint start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    uint w[16], a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];

    for (int i = 0; i < 16; i++)
        w[i] = blocks[16 * id + i];
#pragma unroll
    for (int i = 0; i < 80; i++) {
        if (i >= 16)
            w[i & 15] = rotate(w[(i + 13) & 15] ^ w[(i + 8) & 15] ^ w[(i + 2) & 15] ^ w[i & 15], 1u);
        const uint mixed = i < 20   ? bitselect(d, c, b) + 0x5a827999
                           : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                           : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                    : (b ^ c ^ d) + 0xca62c1d6;
        const uint next = rotate(a, 5u) + mixed + e + w[i & 15];

        e = d, d = c, c = rotate(b, 30u), b = a, a = next;
    }
    vstore4((uint4)(a + start[0], b + start[1], c + start[2], d + start[3]), 0, digests + 5 * id);
    digests[5 * id + 4] = e + start[4];
}

kernel void mix64(global ulong *values, int rounds)
{
    ulong value = values[get_global_id(0)];

    for (int i = 0; i < rounds; i++) {
        value += 0x9e3779b97f4a7c15;
        value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
        value = (value ^ value >> 27) * 0x94d049bb133111eb;
        value ^= value >> 31;
    }
    values[get_global_id(0)] = value;
}

kernel void collatz(global uint *steps)
{
    uint value = get_global_id(0) + 1, count = 0;

    for (; value != 1; count++) {
        if (value % 2 == 0)
            value /= 2;
        else
            value = 3 * value + 1;
    }
    steps[get_global_id(0)] = count;
}

kernel void search(global const int *sorted, int count, global const int *keys, global int *places)
{
    const int key = keys[get_global_id(0)];
    int low = 0, high = count - 1, place = -1;

    while (low <= high) {
        const int middle = (low + high) / 2;

        if (sorted[middle] == key) {
            place = middle;
            break;
        }
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    places[get_global_id(0)] = place;
}

kernel void digit_sums(global const uint *values, global uint *sums, uint modulus)
{
    uint value = values[get_global_id(0)], sum = value % modulus;

    for (; value > 0; value /= 10)
        sum += value % 10;
    sums[get_global_id(0)] = sum;
}

static float normal_below(float x)
{
    return 0.5f * (1 + erf(x * M_SQRT1_2_F));
}

kernel void option_prices(global const float *prices, global const float *strikes,
                          global const float *years, global float *calls, float rate, float spread)
{
    const size_t i = get_global_id(0);
    const float deviation = spread * sqrt(years[i]);
    const float d = (log(prices[i] / strikes[i]) + (rate + spread * spread / 2) * years[i]) / deviation;

    calls[i] = prices[i] * normal_below(d) -
               strikes[i] * exp(-rate * years[i]) * normal_below(d - deviation);
}

kernel void great_circles(global const float4 *ends, global float *angles)
{
    const float4 end = ends[get_global_id(0)];
    const float across = sin((end.z - end.x) / 2), along = sin((end.w - end.y) / 2);
    const float chord = across * across + cos(end.x) * cos(end.z) * along * along;

    angles[get_global_id(0)] = 2 * atan2(sqrt(chord), sqrt(1 - chord));
}

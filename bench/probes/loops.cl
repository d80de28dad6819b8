/* Loops that wait for memory, and that are more than one block of loads. */

kernel void sum_if_large(global float *out, global const float *in, int count)
{
    int id = get_global_id(0);
    float sum = 0;

    for (int i = 0; i < count; i++) {
        float x = in[i * 256 + id];
        if (x > 0.5f)
            sum += native_sqrt(x) * in[(int)(x * 255)];
    }
    out[id] = sum;
}

kernel void count_in_bins(global uint *out, global const uint *in, int count)
{
    local uint bins[64];
    int id = get_global_id(0);

    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < count; i++)
        atomic_inc(&bins[in[i * 256 + id] & 63]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = bins[get_local_id(0)];
}

kernel void short_tiles(global float *out, global const float *in, int count)
{
    local float tile[64];
    int id = get_global_id(0), lane = get_local_id(0);
    float sum = 0;

    for (int i = 0; i < count; i++) {
        tile[lane] = in[i * 256 + id];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[lane ^ 1] * tile[lane ^ 32];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = sum;
}

kernel void hash_words(global uint *out, global const uint *in, int count)
{
    int id = get_global_id(0);
    uint hash = id;

    for (int i = 0; i < count; i++) {
        uint word = in[i * 256 + id];
        for (int round = 0; round < 6; round++)
            hash = (hash ^ word) + (hash << 5) + (hash >> 2);
    }
    out[id] = hash;
}

kernel void nearest_point(global uint *out, global const float *in, int count)
{
    int id = get_global_id(0), nearest = 0;
    float least = INFINITY, x = in[id], y = in[id + 256];

    for (int i = 0; i < count; i++) {
        float dx = in[2 * i] - x, dy = in[2 * i + 1] - y, distance = dx * dx + dy * dy;
        if (distance < least && i != id) {
            least = distance;
            nearest = nearest * 31 % 1021 + i;
        }
    }
    out[id] = nearest;
}

kernel void fill_rows(global float *out, global const float *in, int count)
{
    int id = get_global_id(0);
    float x = in[id];

    for (int i = 0; i < count; i++)
        out[id * count + i] = x *= 0.75f;
}

kernel void keep_large(global float *restrict out, global const float *restrict in, int count)
{
    int id = get_global_id(0);

    for (int i = 0; i < count; i++) {
        float x = in[id * count + i];
        if (x > 0.5f)
            out[i * 256 + id] = x;
    }
}

kernel void byte_checksum(global uint *out, global const uchar *in, int count)
{
    int id = get_global_id(0);
    uint sum = ~0u;

    for (int i = 0; i < count; i++) {
        sum ^= in[id * count + i];
        for (int bit = 0; bit < 8; bit++)
            sum = sum & 1 ? sum >> 1 ^ 0xedb88320 : sum >> 1;
    }
    out[id] = sum;
}

/* The loop has two exits, and its counter outlives it. */
kernel void common_prefix(global uint *out, global const uchar *in, int count)
{
    int id = get_global_id(0), total = 0;

    for (int i = 0; i < count; i++) {
        int length = 0;

        while (length < 4 && ((in[id * count + i + length] ^ in[length]) & 1) == 0)
            length++;
        total += length;
    }
    out[id] = total;
}

/* Kernels that between them need most of the compiler. */

constant int weights[5] = {1, 4, 6, 4, 1};

kernel void scale(global float *values, float factor)
{
    values[get_global_id(0)] *= factor;
}

kernel void sum(global const int *in, global int *total, local int *spare)
{
    local int partial[64];
    size_t id = get_local_id(0);

    partial[id] = in[get_global_id(0)];
    for (size_t step = 32; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    if (id == 0)
        atomic_add(total, partial[0]);
}

__attribute__((noinline)) long collatz_steps(long n)
{
    long steps = 0;

    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

kernel void collatz(global long *values, long divisor)
{
    size_t id = get_global_id(0);

    values[id] = collatz_steps(values[id]) + collatz_steps(values[id] / divisor);
}

kernel void blur(global const int *in, global int *out, int taps)
{
    int window[5], total = 0;

    for (int i = 0; i < 5; i++)
        window[i] = in[get_global_id(0) + i];
    for (int i = 0; i < taps; i++)
        total += weights[i % 5] * window[in[i] % 5];
    out[get_global_id(0)] = total;
}

kernel void waves(global float *values)
{
    float x = values[get_global_id(0)];

    values[get_global_id(0)] = sin(x) + pow(x, 1.5f);
}

kernel void ripples(global float *values)
{
    values[get_global_id(0)] = cos(values[get_global_id(0)]);
}

kernel void fractions(global float *out)
{
    float third = 1, big = 16777216;
    int odd = 16777217;

    third /= 3;
    out[0] = third * third;
    out[1] = big + 1;
    out[2] = odd;
}

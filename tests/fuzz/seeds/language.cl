// Small kernels that between them use most of the language. Each `#if PART` becomes a seed.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define I get_global_id(0)

#define INTEGERS(T, U)                                                            \
    kernel void k(global T *p, T a, U b) {                                        \
        T x = p[I], y = (T)b;                                                     \
        p[I] = add_sat(x, a) + sub_sat(x, y) / rotate(x, a) % mad_sat(x, a, y);   \
        p[1] = clz(x) ^ (T)abs_diff(x, a) * hadd(x, y) - (T)abs(x) + clamp(x, a, y); \
        p[2] = mul_hi(x, a) << popcount(y) | (x < a ? ~x : x >> 3) & (T)(b / (U)7);  \
    }
#define FLOATS(T, N)                                                              \
    kernel void k(global T *p, global N *n, T a) {                                \
        T x = p[I];                                                               \
        p[I] = x < a ? sin(x) / a : fmin(x, a) * exp(x) - fma(x, a, a);           \
        p[1] = isnan(x) ? convert_##T##_rtp(n[I]) : sqrt(x) + floor(-x);          \
        n[1] = convert_##N##_sat_rte(x);                                          \
    }

#if PART == 0
INTEGERS(int, uint)
#elif PART == 1
INTEGERS(ulong, long)
#elif PART == 2
INTEGERS(char, ushort)
#elif PART == 3
INTEGERS(ushort2, ushort2)
#elif PART == 4
FLOATS(float, int)
#elif PART == 5
FLOATS(half, uchar)
#elif PART == 6
FLOATS(double, ulong)
#elif PART == 7
kernel void k(global float4 *p, global int4 *n, global half *h, uint4 m) {
    float4 x = p[I], second;
    int4 exponent;
    p[0] = cross(x, normalize(p[1])) * dot(x, x) + fast_distance(x, p[2]) + fract(x, &second);
    p[1] = frexp(second, &exponent) + select(x, shuffle2(x, second, m), exponent) + ldexp(x, 3);
    p[2] = bitselect(x, shuffle(x, m), vloada_half4(I, h)) + vload_half(3, h);
    vstore_half3_rtz(x.zyx, I, h);
    vstore3(vload3(I, (global int *)n), 1, (global int *)n);
    n[0] = any(exponent) + all(isinf(x)) + isnormal(x) + signbit(x) + islessgreater(x, second);
    x[m.x] = x[m.y];
    p[3] = x + as_float4(as_long2(x) + as_long2(as_char16(x).sfedcba9876543210)) + native_cos(x);
    n[1] = upsample(convert_short4(n[2]), convert_ushort4_sat(m)) + ilogb(x) + isordered(x, p[5]);
}
#elif PART == 8
kernel void k(global int *p, int n) {
    int sum = 0, table[6] = {1, 2, 3, 4, 5, 6};
    for (int i = 0; i < n; i++) {
        if (p[i] == I) continue;
        if (p[i] < 0) break;
#pragma unroll
        for (int j = 0; j < 6; j++) table[j] += sum * j;
        switch (p[i]) {
        case 1: case 2: case 3: sum += 2;
        case 7: sum *= 3; break;
        case 9: return;
        case 12: goto again;
        case 40: sum = table[n]; break;
        default: sum--;
        }
    }
    while (sum > 5) { sum /= 3; again: sum -= p[sum]; }
    switch (I * n) { case 1: sum++; case 1UL << 40: p[I] = sum; }
}
#elif PART == 9
struct inner { char c; short3 s; };
struct __attribute__((packed)) packed { char c; long l; };
struct outer { struct inner in[2]; float f; struct packed p; };
constant struct outer fixed = {{{1}, {2}}, 3, {4, 5}};
struct outer change(struct outer o, int i) { o.in[i].s.y += o.p.l; return o; }
kernel void k(global struct outer *p, struct outer given, char3 c, constant long *l) {
    struct outer zero[4] = {0};
    zero[c.x] = fixed;
    p[I] = change(c.y ? given : zero[*l], c.z);
}
#elif PART == 10
kernel __attribute__((reqd_work_group_size(8, 4, 1))) __attribute__((vec_type_hint(float4)))
void k(global int *p, local int *extra) {
    local int shared[32], unread[4];
    int l = get_local_linear_id();
    shared[l] = unread[l & 3] = p[get_global_linear_id()];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_strided_copy(extra, p, 8, 2, 0);
    wait_group_events(1, &e);
    p[I] = shared[31 - l] + extra[l] + get_local_size(l) + get_num_groups(1) + get_work_dim() +
           get_global_offset(2) + get_group_id(0) + get_global_size(0) + get_enqueued_local_size(1);
}
#elif PART == 11
kernel void k(global int *p, global long *w, local int *l, local long *lw, global atomic_float *f) {
    p[I] = atomic_add(p, 2) + atomic_cmpxchg(l, 1, p[1]) + atomic_inc(l) + atomic_min(p, 3);
    w[I] = atom_add(w, 2) + atom_max(lw, w[1]) + atomic_exchange(f, 1.0f) + atomic_load(f);
    atomic_store_explicit(f, 2.0f, memory_order_release, memory_scope_work_group);
    if (atomic_flag_test_and_set((global atomic_flag *)p)) atomic_flag_clear((local atomic_flag *)l);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}
#elif PART == 12
kernel void k(global int *p, global long *w, global float *f) {
    p[I] = work_group_reduce_add(p[I]) + work_group_any(p[1]) + work_group_broadcast(p[I], 1, 2);
    w[I] = work_group_scan_exclusive_max(w[I]) + sub_group_broadcast(w[I], 3) + sub_group_all(p[I]);
    f[I] = sub_group_scan_inclusive_add(f[I]) + get_sub_group_id() + get_num_sub_groups();
}
#elif PART == 13
kernel __attribute__((intel_reqd_sub_group_size(16))) void k(global uint *p, global short *s) {
    uint x = p[I];
    if (x & 1) {
        uint4 b = sub_group_ballot(x > 4) & get_sub_group_ge_mask();
        x = sub_group_ballot_bit_count(b) + sub_group_ballot_find_msb(b) + sub_group_elect() +
            sub_group_inverse_ballot(b) + sub_group_non_uniform_all_equal(x) +
            sub_group_broadcast_first(x) + sub_group_clustered_reduce_add(x, 4);
        s[I] = sub_group_non_uniform_scan_exclusive_min(s[I]) + sub_group_shuffle_xor(s[I], 1);
    }
    x += intel_sub_group_shuffle_down(x, p[1], 2) + intel_sub_group_shuffle(x, p[I]);
    intel_sub_group_block_write2(p, intel_sub_group_block_read2(p + 32) + x);
}
#elif PART == 14
constant sampler_t fixed = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
float4 fetch(read_only image2d_t image, sampler_t s) { return read_imagef(image, s, (float2)(I, 1)); }
kernel void k(read_only image2d_t a, read_only image1d_array_t b, write_only image3d_t c,
              read_write image2d_array_t d, read_only image1d_buffer_t e, sampler_t s) {
    write_imagef(c, (int4)(I), fetch(a, s) + fetch(a, fixed) + get_image_width(a));
    write_imagei(d, (int4)(I), read_imagei(b, s, (int2)(I)) + read_imagei(d, (int4)(1)) +
                 (int)get_image_array_size(b) + get_image_channel_order(a) + get_image_dim(c));
    write_imageh(c, (int4)(2), read_imageh(e, (int)I));
}
#elif PART == 15
kernel void k(global int *p, global float2 *f, global char4 *c) {
    p[I] = printf("%d %s %v2hlf %v4hhd %ld %p %f%%\n", p[0], "text", *f, *c, I, p, f->x);
    printf("%s", p[1] ? "yes" : "no");
}
#elif PART == 16
global int counter = 3, *global pointer = &counter;
global int *global inner[2] = {&counter + 1, 0};
int read(int *p) { return *p += to_local(p) ? 1 : get_fence(p); }
kernel void k(global int *p, local int *l, global ulong *w) {
    int own = 1, *any = p[0] ? &own : p[1] ? (int *)l : (int *)pointer;
    p[I] = read(any) + read(inner[I]) + (any == 0) + atomic_fetch_add((atomic_int *)any, 1);
    w[I] = (ulong)any + *(local int *)w[0] + (any - &own);
}
#elif PART == 17
long fibonacci(long n, float4 v) { return n < 2 ? v.y : fibonacci(n - 1, v.wzyx) + fibonacci(n - 2, v); }
__attribute__((noinline)) int twice(int x) { return 2 * x + get_local_id(0); }
int halve(int x) { int a[9]; a[x] = x; return a[2] / 2; }
kernel void inner(global int *p) { local int l[4]; l[I] = 1; barrier(1); p[1] = l[2]; }
kernel void k(global int *p) {
    int (*f)(int) = p[I] ? twice : halve;
    p[I] = f(p[2]) + fibonacci(p[I], (float4)(1, 2, 3, 4)) + twice(3);
    inner(p);
}
#elif PART == 18
kernel void k(global float16 *p, int n) {
    float16 a = p[I], b = p[I + 1], c = p[I + 2], d = p[I + 3];
    for (int i = 0; i < n; i++) {
        if (a.s0 > i) a = b * c + d; else d = d.sfedcba9876543210 * a;
        b += c.s123456789abcdef0;
    }
    p[I] = a + b * d;
}
#endif

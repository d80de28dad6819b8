// Ordinary kernels that call ESIMD functions through invoke_simd.
#include "check.hpp"
#include <sycl/ext/oneapi/experimental/invoke_simd.hpp>

namespace oneapi = sycl::ext::oneapi::experimental;
using oneapi::invoke_simd;
using oneapi::uniform;
template <class T, int N> using lanes = oneapi::simd<T, N>;

#define CALLEE [[intel::device_indirectly_callable]] SYCL_EXTERNAL
constexpr int GROUP = 64, SIZE = 2 * GROUP;

// Mixes the lanes, by way of a vector three times as long.
template <int N>
CALLEE lanes<int, N> __regcall mix(lanes<int, N> a, const int *table, lanes<short, N> b,
                                   int turn) SYCL_ESIMD_FUNCTION
{
    simd<int, 3 * N> wide(table + 1);
    wide.template select<N, 3>(1) += simd<int, N>(a);
    wide.template select<N, 1>(N) *= simd<short, N>(b);
    return simd<int, N>(wide.template select<N, 2>(0) + wide.template select<N, 1>(turn) +
                        reduce<int>(simd<int, N>(a), std::plus<>()));
}

template <int N> int mix_on_host(const int *a, const int *table, const short *b, int turn, int lane)
{
    std::vector<int> wide(table + 1, table + 1 + 3 * N);
    for (int i = 0; i < N; i++)
        wide[3 * i + 1] += a[i];
    for (int i = 0; i < N; i++)
        wide[N + i] *= b[i];
    return wide[2 * lane] + wide[turn + lane] + std::accumulate(a, a + N, 0);
}

// In a loop, under a condition, and from two places.
template <int N> int sub_groups_of()
{
    int *a = numbers<int>(SIZE, 100), *table = numbers<int>(4 * N, 100), *out = numbers<int>(SIZE);
    short *b = numbers<short>(SIZE, 20, -10);
    launch(SIZE, GROUP, [=](item it) [[sycl::reqd_sub_group_size(N)]] {
        const int i = it.get_global_id(0);
        const auto group = it.get_sub_group();
        int sum = invoke_simd(group, mix<N>, a[i], uniform(table), b[i], uniform(0));
        for (int turn = 0; turn < i / N + 2; turn++) {
            if (table[turn] % 3)
                sum += invoke_simd(group, mix<N>, a[i], uniform(table), b[i], uniform(turn));
        }
        out[i] = sum;
    });
    return differences(out, SIZE, [&](int i) {
        auto call = [&](int turn) {
            return mix_on_host<N>(a + i / N * N, table, b + i / N * N, turn, i % N);
        };
        int sum = call(0);
        for (int turn = 0; turn < i / N + 2; turn++)
            sum += table[turn] % 3 ? call(turn) : 0;
        return sum;
    });
}

CALLEE lanes<float, 16> __regcall negate_where(
    lanes<float, 16> x, oneapi::simd_mask<uint16_t, 16> mask) SYCL_ESIMD_FUNCTION
{
    simd<float, 16> result = x;
    esimd::simd_mask<16> on;
    on = mask;
    result.merge(-result, on);
    return result;
}

CALLEE uniform<float> __regcall largest(lanes<float, 16> x) SYCL_ESIMD_FUNCTION
{
    return uniform(hmax<float>(simd<float, 16>(x)));
}

// The callees alone say how large a sub-group is.
int masks_and_uniform_results()
{
    float *x = numbers<float>(SIZE, 100, -50), *out = numbers<float>(SIZE);
    launch(SIZE, GROUP, [=](item it) {
        const int i = it.get_global_id(0);
        const float y = invoke_simd(it.get_sub_group(), negate_where, x[i], i % 3 == 0);
        out[i] = y - float(invoke_simd(it.get_sub_group(), largest, y));
    });
    auto y = [&](int i) { return i % 3 ? x[i] : -x[i]; };
    return differences(out, SIZE, [&](int i) {
        float most = y(i);
        for (int k = i / 16 * 16; k < i / 16 * 16 + 16; k++)
            most = std::max(most, y(k));
        return y(i) - most;
    });
}

CALLEE void __regcall double_and_reverse(uint32_t local, int *to) SYCL_ESIMD_FUNCTION
{
    simd<uint32_t, 16> backwards(60, -4);
    slm_block_store<int, 16>(local, 2 * slm_gather<int, 16>(local + backwards));
    simd<int, 16>(local % 256, 1).copy_to(to);
}

// Each side reads what the other wrote, with only the call between.
int local_memory()
{
    int *in = numbers<int>(SIZE, 1000), *between = numbers<int>(SIZE), *out = numbers<int>(SIZE);
    queue().submit([&](sycl::handler &handler) {
        sycl::local_accessor<int> shared(GROUP, handler);
        handler.parallel_for(
            sycl::nd_range<1>(SIZE, GROUP), [=](item it) [[sycl::reqd_sub_group_size(16)]] {
                const int i = it.get_global_id(0), own = i % GROUP;
                const auto start = shared.get_multi_ptr<sycl::access::decorated::yes>();
                const uint32_t local = uintptr_t(start.get()) + own / 16 * 64;
                shared[own] = in[i];
                between[i] = -1;
                invoke_simd(it.get_sub_group(), double_and_reverse, uniform(local),
                            uniform(between + i / 16 * 16));
                out[i] = shared[own] + between[i ^ 1] - local % 256;
            });
    });
    queue().wait();
    return differences(out, SIZE, [&](int i) { return 2 * in[i ^ 15] + (i ^ 1) % 16; });
}

struct line {
    char slope;
    int64_t start;
};

template <int SIGN>
CALLEE lanes<int64_t, 16> __regcall along(lanes<int64_t, 16> x, const line *l) SYCL_ESIMD_FUNCTION
{
    return simd<int64_t, 16>(simd<int64_t, 16>(x) * l->slope + SIGN * l->start);
}

CALLEE lanes<int64_t, 16> __regcall along_either(lanes<int64_t, 16> x, const line *l,
                                                 int is_up) SYCL_ESIMD_FUNCTION
{
    return (is_up ? along<1> : along<-1>)(x, l);
}

// DPC++ keeps only the functions that ESIMD code names, so both sides choose among the same two.
// The required size gives the kernel a module of its own.
int function_pointers()
{
    int64_t *x = numbers<int64_t>(SIZE, 1000), *out = numbers<int64_t>(SIZE);
    line *l = sycl::malloc_shared<line>(1, queue());
    *l = {3, int64_t(5) << 32};
    launch(SIZE, GROUP, [=](item it) [[sycl::reqd_work_group_size(GROUP)]] {
        const int i = it.get_global_id(0);
        const auto group = it.get_sub_group();
        const uniform<const line *> shared(l);
        auto callee = it.get_group(0) ? along<1> : along<-1>;
        const int64_t y = invoke_simd(group, callee, x[i], shared);
        out[i] = invoke_simd(group, along_either, y, shared, uniform(i & 16));
    });
    return differences(out, SIZE, [&](int i) {
        return 3 * (3 * x[i] + (i < GROUP ? -1 : 1) * l->start) + (i & 16 ? 1 : -1) * l->start;
    });
}

int main(int argc, char **argv)
{
    return run_programs(argc, argv,
                        {{"sub_groups_of_8", sub_groups_of<8>},
                         {"sub_groups_of_16", sub_groups_of<16>},
                         {"sub_groups_of_32", sub_groups_of<32>},
                         PROGRAM(masks_and_uniform_results),
                         PROGRAM(local_memory),
                         PROGRAM(function_pointers)});
}

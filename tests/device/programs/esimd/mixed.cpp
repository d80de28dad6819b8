// ESIMD and ordinary kernels in one program, and the functions that they call.
#include "check.hpp"
#include <sycl/ext/intel/experimental/grf_size_properties.hpp>

constexpr int THREADS = 4;

__attribute__((noinline)) int scramble(int x)
{
    return x * 37 ^ x >> 3;
}

__attribute__((noinline)) SYCL_EXTERNAL simd<int, 40> fold(simd<int, 40> v,
                                                           simd<short, 8> &ends) SYCL_ESIMD_FUNCTION
{
    ends += v.select<8, 5>(4);
    v.select<20, 2>(0) += v.select<20, 1>(20).read();
    return v;
}

// The two kinds take turns on one buffer, and share a function.
int both_kinds()
{
    int *data = numbers<int>(THREADS * 40, 100);
    std::vector<int> host(data, data + THREADS * 40);
    auto ordinary = [=](item it) {
        int &own = data[it.get_global_id(0)];
        own = scramble(own) + sycl::shift_group_left(it.get_sub_group(), 1, 0);
    };
    launch(THREADS * 40, 32, ordinary);
    launch(THREADS, 2, [=](item it) SYCL_ESIMD_KERNEL {
        int *own = data + it.get_global_id(0) * 40;
        simd<short, 8> ends(scramble(it.get_local_id(0)), 1);
        simd<int, 40> v = fold(simd<int, 40>(own), ends);
        v.select<8, 1>(3) -= ends;
        v.copy_to(own);
    });
    launch(THREADS * 40, 32, ordinary);

    for (int &x : host)
        x = scramble(x) + 1;
    return differences(data, THREADS * 40, [&](int i) {
        const int *v = &host[i / 40 * 40], k = i % 40;
        int x = v[k] + (k % 2 ? 0 : v[20 + k / 2]);
        if (k >= 3 && k < 11)
            x -= short(scramble(i / 40 % 2) + k - 3 + v[4 + 5 * (k - 3)]);
        return scramble(x) + 1;
    });
}

// Keeps 5 KiB in registers through a loop.
struct many_sums {
    static constexpr int WIDTH = 128, ROWS = 10, STEPS = 3;
    int *in, *out, steps;

    void operator()(item it) const SYCL_ESIMD_KERNEL
    {
        simd<int, ROWS *WIDTH> sums = 1;
        for (int step = 0; step < steps; step++) {
            const simd<int, WIDTH> row = block_load<int, WIDTH>(in + step * WIDTH);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                sums.select<WIDTH, 1>(r * WIDTH) = sums.select<WIDTH, 1>(r * WIDTH) * (r + 2) + row;
        }
        sums.copy_to(out + it.get_global_id(0) * ROWS * WIDTH);
    }
};

struct many_sums_in_256 : many_sums {
    auto get(sycl::ext::oneapi::experimental::properties_tag) const
    {
        return sycl::ext::oneapi::experimental::properties{
            sycl::ext::intel::experimental::grf_size<256>};
    }
};

template <class Kernel> int registers()
{
    constexpr int WIDTH = Kernel::WIDTH, EACH = Kernel::ROWS * WIDTH;
    int *in = numbers<int>(Kernel::STEPS * WIDTH, 100), *out = numbers<int>(2 * EACH);
    launch(2, 1, Kernel{many_sums{in, out, Kernel::STEPS}});
    return differences(out, 2 * EACH, [&](int i) {
        int sum = 1;
        for (int step = 0; step < Kernel::STEPS; step++)
            sum = sum * (i % EACH / WIDTH + 2) + in[step * WIDTH + i % WIDTH];
        return sum;
    });
}

// spvgen refuses this. The required size gives the kernel a module of its own.
int raw_message()
{
    constexpr uint32_t UGM = 15, LOAD_16_DWORDS = 0x0210D580; // in one register of 64 bytes
    int *in = numbers<int>(16, 100), *out = numbers<int>(16);
    launch(1, 1, [=](item) SYCL_ESIMD_KERNEL [[sycl::reqd_work_group_size(1)]] {
        simd<int, 16> x = 0;
#ifndef NO_RAW_MESSAGE
        x = experimental::raw_send(x, simd<uint64_t, 8>(uint64_t(in)), 0, LOAD_16_DWORDS, 0, UGM, 1,
                                   1);
#endif
        x.copy_to(out);
    });
    return differences(out, 16, [&](int i) { return in[i]; });
}

int main(int argc, char **argv)
{
    return run_programs(argc, argv,
                        {PROGRAM(both_kinds),
                         PROGRAM(raw_message),
                         {"many_registers", registers<many_sums>},
                         {"large_register_file", registers<many_sums_in_256>}});
}

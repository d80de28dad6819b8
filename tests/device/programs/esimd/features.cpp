// ESIMD programs for what lies beyond vectors and messages, on devices with named barriers.
#include "check.hpp"

ESIMD_PRIVATE ESIMD_REGISTER(256) simd<int, 32> pinned;
ESIMD_PRIVATE simd<int, 16> unpinned;
constexpr sycl::specialization_id<int> factor(1);

__attribute__((noinline)) static void accumulate(int step) SYCL_ESIMD_FUNCTION
{
    pinned.select<16, 2>(1) += unpinned * step;
    unpinned += 1;
}

static int private_globals()
{
    int *in = numbers<int>(96, 100), *out = numbers<int>(64);
    launch(2, 1, [=](item it) SYCL_ESIMD_KERNEL {
        int thread = it.get_global_id(0);
        pinned.copy_from(in + thread * 32);
        unpinned.copy_from(in + 64 + thread * 16);
        accumulate(2);
        accumulate(thread);
        pinned.copy_to(out + thread * 32);
    });
    return differences(out, 64, [=](int i) {
        return in[i] + i % 2 * (in[64 + i / 2] * 2 + (in[64 + i / 2] + 1) * (i / 32));
    });
}

static int producers_and_consumers()
{
    int *in = numbers<int>(32, 100), *out = numbers<int>(64);
    launch(4, 4, [=](item it) SYCL_ESIMD_KERNEL {
        enum { producer = 1, consumer = 2 };
        int thread = it.get_local_id(0), pair = thread / 2;
        named_barrier_init<3>();
        slm_init<128>();
        if (thread % 2) {
            slm_block_store(pair * 64, simd<int, 16>(in + pair * 16));
            named_barrier_signal(1 + pair, producer, 1, 1);
        } else {
            named_barrier_signal(1 + pair, consumer, 1, 1);
            named_barrier_wait(1 + pair);
            slm_block_load<int, 16>(pair * 64).copy_to(out + thread * 16);
        }
    });
    return differences(out, 64, [=](int i) { return i & 16 ? 0 : in[i / 32 * 16 + i % 16]; });
}

static int inline_assembly()
{
    float *in = numbers<float>(64, 100), *out = numbers<float>(32);
    launch(1, 1, [=](item) SYCL_ESIMD_KERNEL {
        simd<float, 32> a(in), b(in + 32);
#ifdef __SYCL_DEVICE_ONLY__
        __asm__("mul (M1, 32) %0 %1 %2" : "=r"(a.data_ref()) : "r"(a.data()), "r"(b.data()));
#endif
        a.copy_to(out);
    });
    return differences(out, 32, [=](int i) { return in[i] * in[i + 32]; });
}

static int long_arithmetic()
{
    uint32_t *in = numbers<uint32_t>(32, 1 << 24, -(1 << 23)), *out = numbers<uint32_t>(64);
    launch(1, 1, [=](item) SYCL_ESIMD_KERNEL {
        simd<uint32_t, 16> a(in), b(in + 16), carry, borrow;
        addc(carry, a, b).copy_to(out);
        subb(borrow, a, b).copy_to(out + 16);
        carry.copy_to(out + 32);
        borrow.copy_to(out + 48);
    });
    return differences(out, 64, [=](int i) {
        uint32_t a = in[i % 16], b = in[16 + i % 16], all[] = {a + b, a - b, a + b < a, a < b};
        return all[i / 16];
    });
}

static int time_passes()
{
    int *in = numbers<int>(16), *out = numbers<int>(1);
    launch(1, 1, [=](item) SYCL_ESIMD_KERNEL {
        uint64_t start = rdtsc();
        experimental::wait(simd<int, 16>(in));
        *out = rdtsc() > start;
    });
    return differences(out, 1, [](int) { return 1; });
}

static int specialization()
{
    int *in = numbers<int>(16, 100), *out = numbers<int>(16);
    queue()
        .submit([=](sycl::handler &handler) {
            handler.set_specialization_constant<factor>(7);
            handler.single_task([=](sycl::kernel_handler constants) SYCL_ESIMD_KERNEL {
                (simd<int, 16>(in) * constants.get_specialization_constant<factor>()).copy_to(out);
            });
        })
        .wait();
    return differences(out, 16, [=](int i) { return in[i] * 7; });
}

int main(int argc, char **argv)
{
    return run_programs(argc, argv,
                        {PROGRAM(private_globals), PROGRAM(producers_and_consumers),
                         PROGRAM(inline_assembly), PROGRAM(long_arithmetic), PROGRAM(time_passes),
                         PROGRAM(specialization)});
}

"""The device's clock."""

import numpy as np
from assembled import run
from support import USES_SPVGEN, build, expect, launch, require, test, uses_debian_driver


@test
def time_passes_between_reads() -> None:
    require(USES_SPVGEN or not uses_debian_driver())
    first, halves, last = run([("i32", np.zeros(64, np.uint32))], [
        ("i64", "$r = OpReadClockKHR %i64 %n1"), ("i32x2", "$r = OpReadClockKHR %i32x2 %n3"),
        ("i64", "$r = OpReadClockKHR %i64 %n2")],
        head='OpCapability ShaderClockKHR OpExtension "SPV_KHR_shader_clock"')
    expect((first < halves.view(np.uint64)) & (halves.view(np.uint64) < last), True, "order")


@test
def each_lane_keeps_the_time_at_which_it_left_a_loop() -> None:
    require(USES_SPVGEN)
    times = np.zeros(8, np.uint64)
    launch(build("""ulong __attribute__((overloadable)) clock_read_sub_group(void);
        uint2 __attribute__((overloadable)) clock_read_hilo_device(void);
        ulong __builtin_IB_read_cycle_counter(void);
        kernel void TEST(global ulong *times) {
            ulong start = as_ulong(clock_read_hilo_device()), last;
            int n = get_global_id(0);
            do last = clock_read_sub_group(); while (n--);
            times[get_global_id(0)] = last < __builtin_IB_read_cycle_counter() ? last - start : 0;
        }""", "-w"), 8, 8, times)
    expect(np.diff(times.view(np.int64), prepend=0) > 0, True, "order")

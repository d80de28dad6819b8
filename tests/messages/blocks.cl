__attribute__((intel_reqd_sub_group_size(16))) kernel void sum(global uint *out, global uint *in)
{
    const uint8 v = intel_sub_group_block_read8(in + get_group_id(0) * 128);

    out[get_global_id(0)] = v.s0 + v.s1 + v.s2 + v.s3 + v.s4 + v.s5 + v.s6 + v.s7;
}

kernel void copy(global uint *out, global uint *in)
{
    const size_t first = get_group_id(0) * 256;

    intel_sub_group_block_write8(out + first, intel_sub_group_block_read8(in + first) + 1);
}

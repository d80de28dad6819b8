/* Litmus tests of read-write images, on the terms of buffers.cl. The image is a row of zeros.
 * Each work-item reads before anyone's write, which leaves an old copy in its caches. */

#ifdef IMAGE_READ_BACK
kernel void NAME(PARAMETERS, read_write image2d_t image)
{
    PROLOGUE;
    WRITE(ME, READ(ME) + ME + 1);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, UPDATE_ORDER, SCOPE);
    seen[ME] = READ(ME);
}
#endif

#ifdef IMAGE_BARRIER
/* Each reads the pixel of the work-item at the other end of its group. */
kernel void NAME(PARAMETERS, read_write image2d_t image)
{
    PROLOGUE;
    WRITE(ME, READ(ME) + ME + 1);
    work_group_barrier(CLK_IMAGE_MEM_FENCE, SCOPE);
    const int other = NUMBER(get_local_size(0) - 1 - get_local_id(0));

    seen[other] = READ(other);
}
#endif

#ifdef IMAGE_PASSING
/* Message passing. All lanes take the fences, since IGC's flush of the sampler is sent only if one
 * of the first eight is enabled. */
kernel void NAME(PARAMETERS, read_write image2d_t image)
{
    PROLOGUE;
    const int zero = READ(ME + 1);

    for (bool waits = true; sub_group_any(waits);) {
        const bool has_turn = waits && LOAD(flags) == ME;

        AFTER_ACQUIRING;
        if (has_turn) {
            seen[ME] = READ(ME) + 1;
            WRITE(ME + 1, zero + ME + 1);
        }
        BEFORE_RELEASING;
        if (has_turn) {
            STORE(flags, ME + 1);
            waits = false;
        }
    }
}
#endif

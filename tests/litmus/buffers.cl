/* Litmus tests of buffers and local memory, compiled once for each scope, order and memory.
 *
 * Every work-item takes part, as number ME of EVERYONE. No test has a data race. Yet the words that
 * change hands share their cache lines, so a reader has an old copy unless a fence removes it.
 * Waiting is in loops that a whole sub-group leaves together, or its lanes would block each other. */

#ifdef MESSAGE_PASSING
/* Each in turn reads what the last one wrote, and tells the next. */
kernel void NAME(PARAMETERS)
{
    PROLOGUE;
    for (bool waits = true; sub_group_any(waits);) {
        if (waits && LOAD(flags) == ME) {
            AFTER_ACQUIRING;
            seen[ME] = data[ME] + data[0];
            data[ME + 1] = data[0] = ME + 1;
            BEFORE_RELEASING;
            STORE(flags, ME + 1);
            waits = false;
        }
    }
}
#endif

#ifdef SPIN_LOCK
/* Each draws a ticket from a plain counter, under a lock. */
kernel void NAME(PARAMETERS)
{
    PROLOGUE;
    for (bool waits = true; sub_group_any(waits);) {
        int expected = 0;

        if (waits && atomic_compare_exchange_strong_explicit(flags, &expected, 1, LOCK_ORDER,
                                                             memory_order_relaxed, SCOPE)) {
            AFTER_ACQUIRING;
            seen[ME] = data[0]++;
            BEFORE_RELEASING;
            STORE(flags, 0);
            waits = false;
        }
    }
}
#endif

#ifdef LAST_ITEM
/* The last to arrive adds up what all wrote. */
kernel void NAME(PARAMETERS)
{
    PROLOGUE;
    data[ME] += ME + 1;
    BEFORE_RELEASING;
    if (atomic_fetch_add_explicit(flags, 1, UPDATE_ORDER, SCOPE) == EVERYONE - 1) {
        AFTER_ACQUIRING;
        for (int i = 0; i < EVERYONE; i++)
            seen[0] += data[i];
    }
}
#endif

#ifdef LAST_GROUP
/* The same, but one work-item speaks for its group, and hands on what the barriers showed it. */
kernel void NAME(PARAMETERS)
{
    local int is_last;

    PROLOGUE;
    data[ME] += ME + 1;
    GROUP_BARRIER;
    if (get_local_id(0) == 0) {
        BEFORE_RELEASING;
        is_last = atomic_fetch_add_explicit(flags, 1, UPDATE_ORDER, SCOPE) == get_num_groups(0) - 1;
        AFTER_ACQUIRING;
    }
    GROUP_BARRIER;
    if (is_last && get_local_id(0) == get_local_size(0) - 1) {
        for (int i = 0; i < EVERYONE; i++)
            seen[0] += data[i];
    }
}
#endif

#ifdef STORE_BUFFERING
/* Of two that each raise a flag and then look at the other's, one at least sees it raised. */
kernel void NAME(PARAMETERS)
{
    PROLOGUE;
    STORE(flags + ME, 1);
    BEFORE_RELEASING;
    seen[ME] = LOAD(flags + (ME ^ 1));
}
#endif

#ifdef COHERENCE
/* With no order at all, each still gets to see a store, and never a value older than it has seen. */
kernel void NAME(PARAMETERS)
{
    PROLOGUE;
    for (int latest = 0; sub_group_any(latest <= ME);) {
        const int turn = LOAD(flags);

        seen[ME] |= turn < latest;
        latest = turn;
        if (turn == ME)
            STORE(flags, latest = ME + 1);
    }
}
#endif

#ifdef PROMPT_STORE
/* An atomic store must be seen within a reasonable time, with no fence. The last to arrive gives
 * the others' stores a few rounds of its own loads. */
kernel void NAME(PARAMETERS)
{
    global atomic_int *marks = (global atomic_int *)words;

    PROLOGUE;
    STORE(marks + ME, ME + 1);
    if (atomic_fetch_add_explicit(flags, 1, UPDATE_ORDER, SCOPE) == EVERYONE - 1) {
        for (int round = 0; round < 8; round++) {
            seen[0] = 0;
            for (int i = 0; i < EVERYONE; i++)
                seen[0] += LOAD(marks + i);
        }
        STORE(flags, -1);
    }
    /* On some devices a thread ends with a fence, so where all run at once, none ends too soon. */
    while (alternates && sub_group_any(LOAD(flags) != -1))
        ;
}
#endif

#ifdef VOLATILE_LOCK
/* The lock of OpenCL 1.2 programs. Nothing promises that its plain store is ever seen, but they rely
 * on it, so the simulator must let them finish. */
kernel void NAME(PARAMETERS)
{
    volatile global int *lock = words;

    PROLOGUE;
    for (bool waits = true; sub_group_any(waits);) {
        if (waits && *lock == 0 && atomic_cmpxchg(lock, 0, 1) == 0) {
            seen[ME] = atomic_fetch_add_explicit(flags, 1, memory_order_relaxed, SCOPE);
            *lock = 0;
            waits = false;
        }
    }
}
#endif

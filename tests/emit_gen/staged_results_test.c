#include "tests/emit_gen/allocated.h"

#define KERNEL(body)                                                                             \
    "kernel @k(%a0: local) simd=16 {\nb0:\n%id = workitem i32 local_id 0\n%odd = ult bool %id, " \
    "7\n%at = add i32 %a0, %id\n" body "}\n"
#define LOAD(name) name " = load i32 local volatile %at\n"
#define STORE(value) "store i32 local volatile %at, " value "\n"

/* The last message with a result. */
static const struct mir_inst *last_load(const struct mir_func *func)
{
    const struct mir_inst *load = NULL;

    for (const struct mir_block *b = func->blocks; b < func->blocks + func->block_count; b++) {
        for (uint32_t i = 0; i < b->insts.count; i++) {
            const struct mir_inst *inst = mir_inst(func, b->insts.items[i]);

            if (inst->op == MIR_SEND && inst->def_count > 0)
                load = inst;
        }
    }
    assert_non_null(load);
    return load;
}

static uint32_t first_phi_slot(const struct mir_func *func)
{
    const struct mir_block *block = func->blocks;

    while (block->phi_count == 0)
        block++;
    return mir_operands(func, mir_inst(func, block->insts.items[0]))->slot;
}

/* Puts the last load's result where the first phi is, whatever the allocator chose. */
static bool is_staged_in_slot_of_phi(struct gen_unit *unit)
{
    struct mir_func *func = kernel_of(unit);

    mir_operands(func, last_load(func))->slot = (uint8_t)first_phi_slot(func);
    gen_stage_results(unit->ctx, &unit->mir);
    return last_load(func)->flags & MIR_STAGED;
}

DEVICE_TEST(nothing_is_staged_where_no_lane_waits, "mtl")
{
    struct gen_unit *unit = allocated_unit(ctx, KERNEL(LOAD("%x") STORE("%x") "ret\n"));

    gen_stage_results(ctx, &unit->mir);
    assert_false(last_load(kernel_of(unit))->flags & MIR_STAGED);
}

DEVICE_TEST(lanes_wait_with_the_phi_of_a_later_block, "mtl")
{
    assert_true(is_staged_in_slot_of_phi(
        allocated_unit(ctx, KERNEL("br %odd, b1, b2\nb1:\n" LOAD(
                                "%x") "jump b2\n"
                                      "b2:\n%p = phi i32 b0 5, b1 %x\n" STORE("%p") "ret\n"))));
}

/* The branch in b2 makes the latch's copy for the lanes that go there. */
DEVICE_TEST(lanes_wait_at_a_latch_with_its_copies_made, "mtl")
{
    assert_true(is_staged_in_slot_of_phi(
        allocated_unit(ctx, KERNEL("jump b1\nb1:\n%p = phi i32 b0 %id, b4 5\n" STORE(
                                "%p") "br %odd, b2, b5\n"
                                      "b2:\n%c = ult bool %id, 3\nbr %c, b3, b4\n"
                                      "b3:\n" LOAD("%x") STORE("%x") "jump b2\n"
                                                                     "b4:\njump b1\nb5:\nret\n"))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_staged_where_no_lane_waits),
        cmocka_unit_test(lanes_wait_with_the_phi_of_a_later_block),
        cmocka_unit_test(lanes_wait_at_a_latch_with_its_copies_made),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

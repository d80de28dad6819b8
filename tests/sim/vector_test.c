/* The vector handlers against the general executor, on seeded instructions and registers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/execute/execute.h"
#include "sim/host_vectors.h"
#include "tests/sim/expect.h"
#include "tests/sim/random.h"

enum { TRIALS = 60000, USED_GRFS = 24, USED_BYTES = 3072 };

/* Eight bytes that are often an edge case of some type, or numbers of like size. */
static uint64_t random_value(void)
{
    const uint64_t bits = random_bits();
    const uint64_t signs = bits & ONE_OF(0, 0x8000800080008000, 0x8000000080000000);

    switch (below(8)) {
    case 0:
        return signs ^ ONE_OF(0, 0, 1, 0x7FF0000000000000, 0x7FF0000000000001, 0x3FF0000000000000,
                              0x41E0000000000000, 0x41F0000000000000, INT64_MAX, UINT64_MAX);
    case 1:
        return signs ^ 0x100000001 * ONE_OF(1, 0x7F800000, 0x7F800001, 0x3F800000, 0x3F000000,
                                            0x00800000, 0x007FFFFF, 0x4F000000, 0x4F800000,
                                            0x477FF000, 0x33000000, 0x7F7FFFFF, INT32_MAX);
    case 2: return signs ^ 0x1000100010001 * ONE_OF(1, 0x7C00, 0x7C01, 0x3C00, 0x03FF, 0x7BFF);
    case 3: return bits & 0x0000003F0000003F;
    case 4: return (bits & 0x83FFFFFF83FFFFFF) | 0x4000000040000000;
    case 5: return (bits & 0x8E018E018E018E01) | 0x3000300030003000;
    default: return bits;
    }
}

/* Half of the instructions have few oddities, as most real ones do and fused handlers need. */
static bool is_tame;

static bool is_odd(uint32_t rarity)
{
    return one_in(is_tame ? 8 * rarity : rarity);
}

static enum sim_type random_type(bool is_float)
{
    return is_float ? SIM_HF + below(3) : one_in(2) ? SIM_UD + below(2) : SIM_UB + below(8);
}

static struct sim_operand random_register(enum sim_type type, uint32_t width)
{
    const uint8_t stride = is_odd(3) ? (uint8_t)ONE_OF(2, 4) : 1;
    const uint32_t bytes = sim_type_bytes(type);

    return (struct sim_operand){
        .file = one_in(10) ? SIM_FILE_ACC : SIM_FILE_GRF,
        .type = type,
        .offset_bytes = (uint8_t)(one_in(3) ? below(32 / bytes) * bytes : 0),
        .width = (uint8_t)width,
        .hstride = stride,
        .vstride = (uint8_t)(width * stride),
        .mme = SIM_NO_MME,
    };
}

static struct sim_operand random_source(enum sim_type type, uint32_t exec_size)
{
    struct sim_operand source = random_register(type, min_u32(exec_size, 1U << below(4)));

    source.reg = (uint16_t)below(source.file == SIM_FILE_ACC ? 2 : USED_GRFS);
    source.negate = is_odd(4);
    source.absolute = is_odd(6);
    if (one_in(5)) {
        source.vstride = source.hstride = 0;
    } else if (one_in(10)) {
        source.vstride = (uint8_t)ONE_OF(0, 1, 4);
    } else if (one_in(5)) {
        source.file = SIM_FILE_IMM;
        source.imm = random_value() & low_mask(8 * sim_type_bytes(type));
        if (one_in(6)) {
            source.type = sim_type_is_float(type) ? SIM_VF : SIM_UV + below(2);
            source.imm = (uint32_t)random_bits();
        }
    } else if (one_in(16)) {
        source.file = SIM_FILE_GRF;
        source.indirect = true;
        source.per_row = one_in(2);
        source.vstride = source.per_row ? 0 : source.vstride;
    }
    return source;
}

static struct sim_inst random_instruction(void)
{
    static const uint8_t source_counts[] = {
#define X(name, mnemonic, format, sources) sources,
        SIM_OPCODES(X)
#undef X
    };
    is_tame = one_in(2);
    const bool is_float = one_in(2);
    const bool is_mixed = one_in(3);
    const enum sim_type type = random_type(is_float);
    struct sim_inst inst = {.size_bytes = SIM_FULL_BYTES, .exec_size = (uint8_t)(1U << below(6))};

    inst.opcode = one_in(2)
                      ? SIM_OP_MOV + below(SIM_OP_MATH - SIM_OP_MOV + 1)
                      : (enum sim_opcode)ONE_OF(SIM_OP_MOV, SIM_OP_SEL, SIM_OP_CMP, SIM_OP_ADD,
                                                SIM_OP_MUL, SIM_OP_MAD, SIM_OP_MATH, SIM_OP_MACH);
    inst.src_count = source_counts[inst.opcode];
    inst.first_lane = (uint8_t)(below(SIM_MAX_LANES / inst.exec_size) * inst.exec_size & ~3U);
    inst.function = (uint8_t)(inst.opcode == SIM_OP_MATH ? 1 + below(SIM_MATH_IREM) : below(256));
    inst.no_mask = one_in(3);
    inst.saturate = is_odd(5);
    inst.acc_write = one_in(sim_has_carry(&inst) || sim_is_multiply_high(&inst) ? 2 : 16);
    inst.flag = (uint8_t)below(4);
    if (one_in(inst.opcode == SIM_OP_SEL ? 2 : 4)) {
        inst.predicate = one_in(4) ? SIM_PRED_ANY + below(4) : SIM_PRED_LANE;
        inst.predicate_inverted = one_in(2);
    }
    if (inst.opcode == SIM_OP_CMP || inst.opcode == SIM_OP_CSEL ||
        one_in(inst.opcode == SIM_OP_SEL ? 2 : 6))
        inst.condition = one_in(12) ? SIM_COND_OVERFLOW + below(2) : SIM_COND_EQ + below(6);
    inst.dst = random_register(is_mixed ? random_type(one_in(2)) : type, inst.exec_size);
    inst.dst.reg = (uint16_t)below(inst.dst.file == SIM_FILE_ACC ? 2 : USED_GRFS);
    if (inst.condition && one_in(2))
        inst.dst.file = SIM_FILE_NULL;
    for (uint32_t i = 0; i < inst.src_count; i++)
        inst.src[i] = random_source(is_mixed ? random_type(is_float) : type, inst.exec_size);
    if (inst.opcode == SIM_OP_MATH && inst.function < SIM_MATH_FDIV)
        inst.src[1] = (struct sim_operand){.type = type, .width = 1};
    return inst;
}

static void randomise(struct thread *thread, const uint8_t *values, bool is_checked)
{
    memcpy(thread->registers, values + below(USED_BYTES / 8) * 8, USED_BYTES);
    memcpy(thread->registers + AT_ACC, values + below(USED_BYTES / 8) * 8, AT_ADDRESS - AT_ACC);
    memcpy(thread->acc_high, values + below(USED_BYTES / 8) * 8, 4 * SIM_MAX_LANES);
    memset(thread->unwritten, 0, REGISTER_BYTES);
    for (uint32_t i = 0; i < ADDRESS_WORDS; i++)
        store_element(thread->registers + AT_ADDRESS + 2 * i, 2,
                      one_in(200) ? random_bits() : below(128) * 8);
    for (uint32_t count = is_checked && one_in(3) ? 1U << below(8) : 0; count > 0; count--) {
        const uint32_t at = one_in(8) ? AT_FLAG - 8 + below(48) : below(USED_BYTES / 2);

        thread->unwritten[at] = (uint8_t)random_bits();
    }
    store_u32(thread->registers + AT_CR, one_in(2) ? CR_KEEP_F_DENORMALS | CR_KEEP_DF_DENORMALS
                                                   : (uint32_t)random_bits() & 0x14F0);
    thread->active = one_in(2) ? UINT32_MAX : (uint32_t)random_bits();
    thread->has_acc_high = one_in(2);
    thread->state = THREAD_RUNNING;
}

/* Returns how many reports it drew. */
static uint64_t run(struct thread *thread, struct op *op, op_handler *handler)
{
    const uint32_t gate = op->is_gated ? sim_predicate(thread, op) : UINT32_MAX;

    memset(op->reported, 0, sizeof op->reported);
    thread->sim->stopped = false;
    thread->sim->counts.reports = 0;
    thread->op = op;
    handler(thread, op, sim_unmasked_lanes(thread, op) & gate);
    return thread->sim->counts.reports;
}

static bool are_alike(const struct thread *a, const struct thread *b)
{
    return memcmp(a->registers, b->registers, REGISTER_BYTES) == 0 &&
           memcmp(a->unwritten, b->unwritten, REGISTER_BYTES) == 0 &&
           memcmp(a->acc_high, b->acc_high, 4 * SIM_MAX_LANES) == 0 &&
           a->has_acc_high == b->has_acc_high;
}

static void compare_handlers(const char *device, bool is_checked)
{
    static struct thread fast, general;
    static uint64_t values[2 * USED_BYTES / 8];
    const struct sim_options options = {.unchecked = !is_checked, .strict = true};
    struct sim *sim = sim_create(sim_platform_by_name(device), &(struct sim_host){0}, &options);
    struct group group = {0};
    uint32_t compared = 0;

    sim->grf_limit = SIM_NORMAL_GRFS * sim->platform->grf_bytes;
    fast.sim = sim;
    fast.group = &group;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        struct op op = {.inst = random_instruction()};
        char text[SIM_TEXT_BYTES];

        for (size_t i = 0; trial % 64 == 0 && i < COUNT_OF(values); i++)
            values[i] = random_value();
        if (sim_prepare_op(sim, &op) || op.run == sim_run_alu || op.inst.opcode == SIM_OP_SMOV)
            continue;
        randomise(&fast, (const uint8_t *)values, is_checked);
        general = fast;
        compared++;
        if (run(&fast, &op, op.run) == run(&general, &op, sim_run_alu) &&
            are_alike(&fast, &general))
            continue;
        sim_disassemble(sim->platform, &op.inst, 0, text);
        fail_msg("trial %u, cr0 0x%x: %s", trial, load_u32(fast.registers + AT_CR), text);
    }
    sim_destroy(sim);
    if (!sim_host_has_vectors())
        skip();
    assert_true(compared > TRIALS / 4);
}

TEST(vector_handlers_match_the_general_executor)
{
    compare_handlers("tgllp", true);
    compare_handlers("bmg", true);
}

TEST(they_match_with_checks_off)
{
    compare_handlers("pvc", false);
}

/* Too rare to meet by chance: the product is a tie, and the addend too small for a float's sum. */
TEST(a_half_mad_rounds_once)
{
    expect_r10("mov (8) r4.0<1>:uw 0x8001:uw\n mov (8) r5.0<1>:uw 0x3E00:uw\n"
               "mov (8) r6.0<1>:uw 0x3C01:uw\n"
               "mad (8) r7.0<1>:hf r4.0<8;1>:hf r5.0<8;1>:hf r6.0<1>:hf\n"
               "mov (8) r10.0<1>:ud r7.0<8;8,1>:uw\n",
               0x3E01);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_handlers_match_the_general_executor),
        cmocka_unit_test(they_match_with_checks_off),
        cmocka_unit_test(a_half_mad_rounds_once),
    };

    take_seed(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Loads a binary as the simulator does, then decodes and checks whatever code it holds, and reports
 * on it as spvgen-check would. */
#include "sim/check/program.h"
#include "sim/zebin/lines.h"
#include "tests/fuzz/fuzz.h"

static void describe_breach(void *user, const char *rule, uint32_t address,
                            const struct sim_inst *inst, const char *text)
{
    const struct sim_zebin *zebin = user;
    char line[SIM_TEXT_BYTES];

    (void)rule, (void)text;
    if (inst)
        sim_disassemble(zebin->platform, inst, address, line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sim_zebin zebin;
    const struct sim_rules rules = {.strict = true, .report = describe_breach, .user = &zebin};

    if (!sim_zebin_load(data, size, &zebin)) {
        for (uint32_t i = 0; i < zebin.kernel_count; i++) {
            sim_check_kernel(&zebin, &zebin.kernels[i], rules);
            sim_find_line(&zebin, zebin.kernels[i].section, size % 1024);
        }
    }
    sim_zebin_free(&zebin);
    return 0;
}

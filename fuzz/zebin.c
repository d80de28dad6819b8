/* Loads a binary as the simulator does, then decodes and checks whatever code it holds. */
#include "fuzz/fuzz.h"
#include "sim/program.h"

static void ignore_breach(void *user, const char *rule, uint32_t address,
                          const struct sim_inst *inst, const char *text)
{
    (void)user, (void)rule, (void)address, (void)inst, (void)text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sim_zebin zebin;

    if (!sim_zebin_load(data, size, &zebin)) {
        for (uint32_t i = 0; i < zebin.kernel_count; i++)
            sim_check_kernel(&zebin, &zebin.kernels[i],
                             (struct sim_rules){.strict = true, .report = ignore_breach});
    }
    sim_zebin_free(&zebin);
    return 0;
}

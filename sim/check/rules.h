/* The hardware rules that the code alone decides. docs/hardware-rules.md lists their ids. */
#ifndef SIM_RULES_H
#define SIM_RULES_H

#include "sim/decode/decode.h"
#include "sim/decode/message.h"

struct sim_rules {
    const struct sim_platform *platform;
    uint32_t grf_count;  /* that the kernel declares */
    uint32_t simd_width; /* of the kernel; 0 if not known */
    bool strict;         /* also apply the rules that Intel's own code breaks */
    /* Called for each breach. `rule` is an id such as "R3". */
    void (*report)(void *user, const char *rule, uint32_t address, const struct sim_inst *inst,
                   const char *text);
    void *user;
};

/* Applies the rules that concern one instruction alone, and those of its message if the
 * descriptors are immediate. */
void sim_check_instruction(const struct sim_rules *rules, const struct sim_inst *inst,
                           uint32_t address);

/* For a message with a descriptor in a0, once its value is known. */
void sim_check_message(const struct sim_rules *rules, const struct sim_inst *inst, uint32_t address,
                       uint32_t desc, uint32_t ex_desc);

#endif

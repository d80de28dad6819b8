/* Selects a REGION. Its sources stay where they are, and its table goes to lowering as it is. */
#include "emit_gen/select/selector.h"
#include "ir/build/region.h"

static enum gen_type unsigned_type(enum ir_type type)
{
    return GEN_UB + lowest_bit(ir_type_bytes(type));
}

void select_region(struct selector *selector, ir_value value)
{
    const struct ir_inst *inst = inst_of(selector, value);
    const struct ir_region region = inst->imm.region;
    const struct ir_args args = ir_args(selector->source, value);
    struct mir_operand operands[1 + IR_MOST_REGION_SOURCES + IR_ROW_BYTES / 2] = {
        typed(own(selector, value), unsigned_type(inst->type))};

    for (uint32_t i = 0; i < args.count; i++) {
        const struct ir_inst *arg = inst_of(selector, args.items[i]);

        if (i >= region.source_count)
            operands[1 + i] = immediate(GEN_UD, (uint32_t)arg->imm.bits);
        else if (i == 0 && region.updates_first)
            operands[1] = typed(use_lanes(selector, args.items[0]), GEN_UD);
        else
            operands[1 + i] = typed(in_register(selector, use(selector, args.items[i])),
                                    ir_type_bytes(arg->type) < DWORD_BYTES ? GEN_UW : GEN_UD);
    }
    selector->func->has_regions = true;
    emit(selector,
         (struct mir_inst){.op = MIR_REGION,
                           .function = region.cell_bytes,
                           .flags = MIR_EARLY_DEFS | (region.updates_first ? MIR_TIED : 0),
                           .def_count = 1,
                           .detail = region.source_count},
         operands, 1 + args.count);
}

/* Restates a function's notes (ir/debug/notes.h) in terms of what has been selected. It asks for no
 * value, so one that a user has absorbed is unknown. */
#include "emit_gen/debug/describe.h"
#include "emit_gen/select/selector.h"

static const mir_value *list_selected(struct selector *selector)
{
    const struct ir_func *source = selector->source;
    mir_value *selected = arena_raw_array(&selector->ctx->scratch, mir_value, source->insts.count);

    for (ir_value value = 0; value < source->insts.count; value++) {
        const struct ir_inst *inst = inst_of(selector, value);

        selected[value] = selector->values[value].own;
        if (inst->op == IR_EXTRACT && selector->shape->is_varying[inst->args[0]])
            selected[value] = asked_result(selector, inst->args[0], (uint32_t)inst->imm.bits).value;
    }
    return selected;
}

/* Optimised code may store to a variable early, late or never, so its memory proves nothing. */
static void select_homes(const struct selector *selector, struct gen_notes *notes)
{
    const struct ir_func *source = selector->source;

    for (uint32_t i = 0; selector->ctx->options.no_optimise && i < source->notes->homes.count;
         i++) {
        struct ir_note home = source->notes->homes.items[i];
        const struct ir_inst *address = inst_of(selector, home.value);

        if (address->op != IR_SLOT)
            continue;
        const struct ir_extent slot = source->slots.items[address->imm.ref.index];
        const uint32_t first = selector->slot_addresses[address->imm.ref.index];

        if (first == IR_NO_INDEX || home.addend >= slot.size_bytes ||
            (selector->has_frame && slot.alignment > GEN_FRAME_ALIGNMENT))
            continue;
        home.value = (first & ~(uint32_t)ADDRESS_TAG) + home.addend;
        home.size_bytes = min_u32(home.size_bytes, slot.size_bytes - home.addend);
        vector_push(&selector->ctx->kernel, &notes->homes, home);
    }
}

void select_notes(struct selector *selector, struct gen_notes *notes)
{
    const mir_value *selected = list_selected(selector);

    notes->reaching = ir_find_reaching(&selector->ctx->kernel, selector->unit->ir->module->source,
                                       selector->source);
    for (uint32_t i = 0; i < notes->reaching->assignments.count; i++)
        ir_salvage(selector->source, NULL, selected, &notes->reaching->assignments.items[i]);
    select_homes(selector, notes);
}

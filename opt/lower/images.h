/* Shared by the two parts of the pass `images`. */
#ifndef OPT_LOWER_IMAGES_H
#define OPT_LOWER_IMAGES_H

#include "ir/analysis/shape.h"
#include "ir/images.h"
#include "ir/unit.h"

/* As a value, a constant sampler is its bits, argument n is FIRST_ARGUMENT + n, and a handle is its
 * offset with this bit above it. */
#define HANDLE_BIT (UINT64_C(1) << 32)
enum { FIRST_ARGUMENT = IR_SAMPLER_STATES };

enum operand { IMAGE, SAMPLER, OPERAND_KINDS };

struct resolver {
    struct context *ctx;
    const struct ir_unit *unit;
    index_vector passed; /* the image and sampler arguments that the kernel uses as values */
    bool has_handles;
    const struct ir_shape *shape; /* of the function in hand, if the unit has handles */
    uint32_t copy_count;
};

/* What an operand may be. */
struct candidates {
    index_vector numbers;
    bool has_handle;
};

static inline uint32_t operand_count(const struct ir_inst *inst)
{
    return !ir_op_is(inst->op, IR_CLASS_IMAGE) ? 0 : inst->op == IR_IMAGE_SAMPLE ? 2 : 1;
}

static inline bool is_argument(const struct ir_func *func, const struct ir_inst *inst)
{
    return inst->op == IR_PARAM && func->kernel &&
           ir_is_image_or_sampler(&func->kernel->args[inst->imm.ref.index]);
}

/* Notes the arguments that are used as values. Returns whether the function needs rewriting. */
bool opt_survey_images(struct resolver *resolver, const struct ir_func *func);
/* For an image instruction, once the whole unit is surveyed. Refuses what cannot be reached. */
struct candidates opt_find_image_candidates(const struct resolver *resolver,
                                            const struct ir_func *func, ir_value value,
                                            enum operand operand);

#endif

/* What the middle end and the back end both ask about images and samplers. */
#ifndef IR_IMAGES_H
#define IR_IMAGES_H

#include "ir/ir.h"

/* A bindless handle is the offset of the image's state in a heap. Level Zero follows that state
 * with one of a buffer that describes the image, and then with the sampler's (compute-runtime's
 * BindlessImageSlot). */
enum { IR_HANDLE_TO_DESCRIPTION = 64, IR_HANDLE_TO_SAMPLER = 128 };

static inline enum ir_image_shape ir_without_depth(enum ir_image_shape shape)
{
    switch (shape) {
    case IR_IMAGE_2D_DEPTH: return IR_IMAGE_2D;
    case IR_IMAGE_2D_ARRAY_DEPTH: return IR_IMAGE_2D_ARRAY;
    case IR_IMAGE_2D_MSAA_DEPTH: return IR_IMAGE_2D_MSAA;
    case IR_IMAGE_2D_ARRAY_MSAA_DEPTH: return IR_IMAGE_2D_ARRAY_MSAA;
    default: return shape;
    }
}

static inline bool ir_allows_access(const struct ir_kernel_arg *image, enum ir_op op)
{
    return image->access != (op == IR_IMAGE_WRITE ? IR_ACCESS_READ_ONLY : IR_ACCESS_WRITE_ONLY);
}

static inline bool ir_is_image_or_sampler(const struct ir_kernel_arg *arg)
{
    return arg->kind == IR_ARG_IMAGE || arg->kind == IR_ARG_SAMPLER;
}

/* Or samplers. */
static inline bool ir_takes_images(const struct ir_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        if (ir_is_image_or_sampler(&kernel->args[i]))
            return true;
    }
    return false;
}

#endif

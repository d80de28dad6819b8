/* Shared by the parts of selection that deal with images. */
#ifndef EMIT_GEN_SELECT_IMAGES_H
#define EMIT_GEN_SELECT_IMAGES_H

#include "emit_gen/select/selector.h"
#include "ir/images.h"

enum { CHANNELS = 4, MAX_COORDINATES = 3, MAX_PARAMETERS = 3 * MAX_COORDINATES };

struct surface {
    bool is_handle, is_read_only;
    uint32_t argument;         /* unless it is a handle */
    struct mir_operand offset; /* of its state, if it is bindless: a uniform dword */
};

enum sampler_kind { SAMPLER_ARGUMENT, SAMPLER_CONSTANT, SAMPLER_HANDLE };

struct sampler {
    enum sampler_kind kind;
    struct zebin_inline_sampler state; /* of an argument, only the slot */
    uint32_t argument;
    struct mir_operand pointer; /* of a handle: a uniform dword for the message's header */
    bool differs_between_threads;
};

struct image_access {
    struct selector *selector;
    struct ir_image image;
    struct surface surface;
    const ir_value *coordinates, *details;
    uint32_t axis_count; /* the coordinates without the layer */
};

/* What a message takes for each lane, in its order. */
struct parameters {
    struct mir_operand items[MAX_PARAMETERS];
    uint8_t count;
};

static inline void add_parameter(struct parameters *parameters, struct mir_operand operand)
{
    parameters->items[parameters->count++] = operand;
}

enum { FETCH_LEVEL_AT = 2, TYPED_LEVEL_AT = MAX_COORDINATES };

/* Among coordinates, after zeros for those that the image lacks. */
static inline void insert_level(struct parameters *parameters, uint32_t at,
                                struct mir_operand level)
{
    while (parameters->count < at)
        add_parameter(parameters, immediate(GEN_D, 0));
    memmove(parameters->items + at + 1, parameters->items + at,
            (parameters->count++ - at) * sizeof level);
    parameters->items[at] = level;
}

static inline struct mir_operand combined(struct selector *selector, enum gen_opcode opcode,
                                          enum gen_condition condition, struct mir_operand a,
                                          struct mir_operand b)
{
    const struct mir_operand result =
        new_value(selector, a.type, varies(selector, a) || varies(selector, b));

    emit_binary(selector, opcode, result, a, b)->condition = (uint8_t)condition;
    return result;
}

static inline void add_test(struct predicate *predicate, enum gen_condition condition,
                            struct mir_operand a, struct mir_operand b)
{
    predicate->operands[2 * predicate->count] = a;
    predicate->operands[2 * predicate->count + 1] = b;
    predicate->tests[predicate->count++] = (struct mir_test){GEN_CMP, (uint8_t)condition, false};
}

static inline void emit_choice(struct selector *selector, const struct predicate *predicate,
                               struct mir_operand result, struct mir_operand chosen,
                               struct mir_operand other)
{
    const struct mir_operand operands[] = {result, chosen, other};

    emit_tested(selector, (struct mir_inst){.op = MIR_ALU, .opcode = GEN_SEL, .def_count = 1},
                operands, COUNT_OF(operands), predicate);
}

static inline bool has_float_coordinates(const struct image_access *access)
{
    return inst_of(access->selector, access->coordinates[0])->type == IR_F32;
}

static inline struct mir_operand given_coordinate(const struct image_access *access, uint32_t index)
{
    return typed(use(access->selector, access->coordinates[index]),
                 has_float_coordinates(access) ? GEN_F : GEN_D);
}

static inline struct mir_operand detail(const struct image_access *access, uint32_t index)
{
    const ir_value value = access->details[index];

    return typed(use(access->selector, value),
                 inst_of(access->selector, value)->type == IR_F32 ? GEN_F : GEN_D);
}

/* access.c */

/* `texels` are the data of a store, or else the results. */
void emit_image_access(const struct image_access *access, enum gen_access kind,
                       const struct sampler *sampler, const struct parameters *parameters,
                       const struct mir_operand *texels);

void emit_unsampled_read(const struct image_access *access, enum gen_access kind,
                         const struct parameters *parameters, const struct mir_operand *results);

/* sampling.c */

void select_sample(const struct image_access *access, ir_value value,
                   const struct mir_operand *results);

/* operands.c */

/* These take the instruction that uses them. */
struct surface find_surface(struct selector *selector, ir_value user);
struct sampler find_sampler(struct selector *selector, ir_value user);
struct mir_operand image_fact(struct selector *selector, const struct surface *surface,
                              enum ir_image_query query);
struct mir_operand sampler_fact(struct selector *selector, const struct sampler *sampler,
                                enum zebin_argument_kind kind);
/* The sampler may be null. `operands` has room for IMAGE_STATE_OPERANDS more. */
enum { IMAGE_STATE_OPERANDS = 2 };
void emit_image_message(struct selector *selector, const struct surface *surface,
                        const struct sampler *sampler, struct mir_message selected,
                        struct mir_operand *operands);

/* blocks.c */

void select_image_block(struct selector *selector, ir_value value, const struct surface *surface);

#endif

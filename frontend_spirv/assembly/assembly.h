/* Translates inline vISA to IR (docs/inline-assembly.md).
 *
 * A variable is an array of bytes that all lanes share. The translation runs the statements on
 * symbolic bytes: each cell says which byte of which lane's IR value it holds. So an alias or a
 * move costs nothing, arithmetic is ordinary IR, and only a read of another lane's cells takes an
 * instruction of its own. */
#ifndef FRONTEND_SPIRV_ASSEMBLY_H
#define FRONTEND_SPIRV_ASSEMBLY_H

#include "frontend_spirv/assembly/statement.h"
#include "frontend_spirv/body/function.h"
#include "ir/splice.h"

enum { VISA_ANY_LANE = UINT8_MAX, VISA_DWORD_BYTES = 4, VISA_MOST_GROUPS = 4 };

struct visa_cell {
    ir_value value; /* an integer of up to 32 bits; IR_NONE if the byte was never written */
    uint8_t lane;   /* VISA_ANY_LANE if all agree */
    uint8_t byte;
};

struct visa_variable {
    struct visa_word name;
    enum visa_type type;
    struct visa_variable *parent; /* null if it has its own cells */
    uint32_t offset_bytes;        /* in the parent */
    uint32_t size_bytes;
    struct visa_cell *cells;
    uint32_t depth;      /* of its scope */
    uint32_t pointer_id; /* of an operand that points to private memory, or 0 */
};

/* The channels of an instruction that one IR operation stands for. */
struct visa_group {
    uint32_t first_channel; /* counted from the instruction's first */
    uint32_t count, first_lane;
};

/* For each lane, the first cell of an element; null where the lane has none. */
struct visa_elements {
    struct visa_cell *of[IR_MAX_SIMD_WIDTH];
    uint32_t size_bytes;
};

enum visa_splice_stage { VISA_BEFORE_SPLICE, VISA_IN_SPLICE, VISA_AFTER_SPLICE };

struct visa_pins {
    struct visa_variable file; /* the registers, which pinned variables are aliases into */
    VECTOR(struct visa_variable *) variables;
    enum visa_splice_stage stage;
    struct ir_splice needs;
    index_vector args;
    const char *first_statement;
};

struct assembler {
    struct spirv_reader *reader;
    struct ir_builder *builder;
    struct visa_parser parser;
    struct visa_statement statement;
    uint32_t lanes, grf_bytes;
    VECTOR(struct visa_variable *) variables; /* those in scope, the operands first */
    uint32_t depth;
    struct visa_pins pins;
    bool follows_fence; /* the last instruction was fence_sw */
    bool has_effects;   /* beyond its variables */
};

/* ---- call.c ---- */

const char *visa_text(const struct spirv_module *module, struct spirv_inst call);

/* ---- variables.c ---- */

/* Without a parent, it gets cells of its own. */
struct visa_variable *visa_add_variable(struct assembler *assembler, struct visa_variable variable);
void visa_declare(struct assembler *assembler);
void visa_close_scope(struct assembler *assembler);
struct visa_variable *visa_variable(const struct assembler *assembler, struct visa_word name);
bool visa_is_null(const struct visa_operand *operand);
/* The variable whose cells it shares, and its offset there. */
const struct visa_variable *visa_root(const struct visa_variable *variable, uint32_t *offset_bytes);
/* Refuses what lies outside the variable's root. */
struct visa_cell *visa_cells(const struct assembler *assembler,
                             const struct visa_variable *variable, uint64_t offset_bytes,
                             uint32_t size_bytes);
/* For the group's channels, from a byte of the variable on, with a step between them. */
struct visa_elements visa_array(const struct assembler *assembler,
                                const struct visa_variable *variable, struct visa_group group,
                                uint32_t offset_bytes, uint32_t size_bytes, uint32_t step_bytes);
/* A row is an element for every lane. */
struct visa_elements visa_row(const struct assembler *assembler,
                              const struct visa_variable *variable, uint32_t offset_bytes,
                              uint32_t size_bytes);
/* One element, the same for every lane. */
struct visa_elements visa_scalar(const struct assembler *assembler,
                                 const struct visa_variable *variable, uint32_t offset_bytes,
                                 uint32_t size_bytes);
/* The value may have any type of the elements' size. */
void visa_write(struct assembler *assembler, const struct visa_elements *elements, ir_value value,
                bool is_uniform);

/* ---- gather.c ---- */

/* Gives each lane its element, as an integer. */
ir_value visa_read(struct assembler *assembler, const struct visa_elements *elements);
/* True in the lanes whose bits are set. */
ir_value visa_in_lanes(struct assembler *assembler, uint32_t mask);

/* ---- instructions.c ---- */

void visa_run_instruction(struct assembler *assembler);
void visa_check_operands(const struct assembler *assembler, uint32_t count);
void visa_check_suffixes(const struct assembler *assembler, uint32_t least, uint32_t most);
uint32_t visa_suffix(const struct assembler *assembler, uint32_t index, const char *words);
uint32_t visa_group_count(const struct assembler *assembler);
struct visa_group visa_group(const struct assembler *assembler, uint32_t index);
/* A bool; a constant if there is none. */
ir_value visa_predicate(struct assembler *assembler, struct visa_group group);
/* Leaves the elements as they are where the condition is false. */
void visa_write_if(struct assembler *assembler, const struct visa_elements *elements,
                   ir_value condition, ir_value value, bool is_uniform);

/* ---- arithmetic.c ---- */

/* A number's bits, as an integer. */
struct visa_number {
    ir_value bits;
    enum visa_type type;
    uint32_t modifiers;
};

struct visa_operation {
    uint32_t row; /* of the table of operations */
    uint32_t source_count;
    uint32_t detail; /* the relation of a cmp, or the table of a bfn */
    bool saturates, is_move, is_selection;
};

/* Refuses an instruction that is no arithmetic either. */
struct visa_operation visa_find_operation(const struct assembler *assembler);
/* Gives bits of the type. A selection takes its first source where `condition` holds. */
ir_value visa_compute(struct assembler *assembler, struct visa_operation operation,
                      const struct visa_number *sources, ir_value condition, enum visa_type type);

/* ---- messages.c, synchronisation.c, matrices.c, splices.c ---- */

/* Each returns false unless the instruction is its own. */
bool visa_run_message(struct assembler *assembler);
bool visa_run_synchronisation(struct assembler *assembler);
bool visa_run_matrix_instruction(struct assembler *assembler);
bool visa_run_in_splice(struct assembler *assembler);

/* Of the suffixes from `first` on, as enum ir_caching numbers them. */
uint8_t visa_caching(const struct assembler *assembler, uint32_t first, bool is_store);
/* No access moves across this point, which costs no instruction. */
void visa_keep_order(struct ir_builder *builder);
void visa_pin(struct assembler *assembler);
void visa_finish_pins(struct assembler *assembler);

#endif

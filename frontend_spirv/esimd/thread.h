/* The state of reading an ESIMD function.
 *
 * A thread runs as a sub-group with every lane on. A scalar is the same in all lanes. A *row* is
 * an IR value that holds one element of a vector in each lane.
 *
 * A vector is still a list of elements, but one may be a *reference* to some bytes of a row, as a
 * block store would lay that row out. So shuffles, constant regions and casts only rearrange
 * references. Code appears when an operation needs rows, and then only if no row fits as it is. */
#ifndef FRONTEND_SPIRV_ESIMD_THREAD_H
#define FRONTEND_SPIRV_ESIMD_THREAD_H

#include "frontend_spirv/esimd/esimd.h"
#include "ir/id_map.h"

enum { ESIMD_USUAL_LANES = 16, ESIMD_MOST_LANES = 32, ESIMD_DWORD_BYTES = 4 };

/* A scalar counts as a vector of one element. */
struct esimd_vector {
    const ir_value *elements;
    uint32_t count;
    enum ir_type type;
};

/* The rows that a phi takes from one predecessor. */
struct esimd_edge {
    uint32_t phi_id, source;
    const ir_value *rows;
};

struct esimd {
    struct spirv_reader *reader;
    struct ir_builder *builder;
    struct ir_kernel *kernel; /* null in a function */
    uint32_t lanes;
    index_vector rows; /* that references point into */
    VECTOR(struct esimd_gathered) gathered;
    struct id_map gathered_from; /* by its first and last elements: the latest of those */
    VECTOR(struct esimd_edge) edges;
    index_vector phis; /* their ids */
    VECTOR(struct esimd_variable) variables;
    VECTOR(struct esimd_pointer) pointers; /* into those */
    struct id_map pointer_ids;
    const ir_value *globals;  /* the addresses of the program's thread_variables */
    bool keeps_references;    /* the handler at work only moves elements about */
    bool has_private_address; /* a generic pointer or an integer may point to a variable */
    bool has_assumed_none;
};

/* A call of an llvm.genx intrinsic. */
struct esimd_call {
    struct esimd *esimd;
    struct spirv_inst inst;
    const char *name; /* without the prefix and the types */
    uint32_t detail;  /* from its table */
};

/* ---- thread.c, calls.c ---- */

/* Null where spirv_function_type would fail, since the function may never be reached. */
const struct spirv_type *esimd_any_signature(const struct spirv_symbol *function);
/* Where the call is left out, the results stay as they are, and IR_NONE becomes 0. */
void esimd_call_if(struct spirv_reader *reader, ir_value condition, ir_func_id callee,
                   const ir_value *args, ir_value *results);
/* Once for the sub-group, as a failed assertion. */
void esimd_report_unless(struct spirv_reader *reader, ir_value is_sound, const char *message);

/* ---- rows.c ---- */

static inline uint32_t esimd_row_count(const struct esimd *esimd, uint32_t element_count)
{
    return divide_rounding_up(element_count, esimd->lanes);
}

static inline ir_value esimd_lane(const struct esimd *esimd)
{
    return spirv_query(esimd->builder, IR_QUERY_SUB_GROUP_LOCAL_ID);
}

ir_value *esimd_room(struct esimd *esimd, uint32_t count);
/* Whether values of the type may hold references. */
bool esimd_has_rows(const struct spirv_type *type);
bool esimd_has_numbers(const struct spirv_type *type);
bool esimd_is_constant(const struct esimd *esimd, ir_value element);
bool esimd_is_undefined(const struct esimd *esimd, ir_value element);
/* The row that a reference points into. */
ir_value esimd_row_of(const struct esimd *esimd, ir_value reference);
struct esimd_vector esimd_operand(struct esimd *esimd, uint32_t id);
/* One element, in all lanes. */
ir_value esimd_scalar(struct esimd *esimd, struct esimd_vector vector, uint32_t index);
/* The elements from `first` on. Lanes past the vector's end hold anything. It is made only once for
 * the uses that the first one dominates. */
ir_value esimd_row(struct esimd *esimd, struct esimd_vector vector, uint32_t first);
ir_value *esimd_rows(struct esimd *esimd, struct esimd_vector vector);
const ir_value *esimd_operand_rows(struct esimd *esimd, uint32_t id);
/* The first `count` elements of the rows' bytes. The type is no wider than theirs. */
struct esimd_vector esimd_refer_to(struct esimd *esimd, const ir_value *rows, enum ir_type type,
                                   uint32_t count);
/* Whether esimd_cast to that wider type takes no code. */
bool esimd_is_packed(const struct esimd *esimd, struct esimd_vector vector, enum ir_type type);
/* The same bytes. A last element that they do not fill has anything in the rest. */
struct esimd_vector esimd_cast(struct esimd *esimd, struct esimd_vector vector, enum ir_type type);
/* Makes it the result of the instruction, whose type must fit. */
void esimd_give(struct esimd *esimd, struct spirv_inst inst, struct esimd_vector vector);
/* True in the lanes that have an element in the row from `first` on. */
ir_value esimd_lanes_in_use(struct esimd *esimd, uint32_t count, uint32_t first);

/* ---- gather.c ---- */

/* What a lane is to get: a scalar, or the bytes of a row from `byte` on. */
struct esimd_source {
    ir_value value; /* IR_NONE if anything will do */
    bool is_row;
    uint8_t byte;
};

ir_value esimd_gather(struct esimd *esimd, const struct esimd_source *sources, enum ir_type type);
/* Likewise, where each lane's element is so many narrower ones. */
ir_value esimd_join(struct esimd *esimd, const struct esimd_source *sources, uint32_t per_lane,
                    enum ir_type type);

/* ---- windows.c ---- */

/* Two or more rows. Positions in them count elements, as i32. */
struct esimd_array {
    ir_value *rows;
    uint32_t count;
};

/* A window is the first `count` lanes of a row, and the elements from one position on. To read, the
 * count may be 0: then each lane has its own position. */
ir_value esimd_read_window(struct esimd *esimd, struct esimd_array array, ir_value at,
                           uint32_t count);
/* Replaces the array's rows. A window that would leave them is moved inside. */
void esimd_write_window(struct esimd *esimd, struct esimd_array array, ir_value at, uint32_t count,
                        ir_value row);

/* ---- elements.c ---- */

/* Each returns false to leave it to the ordinary handler. */
bool esimd_extract_element(struct esimd *esimd, struct spirv_inst inst);
bool esimd_insert_element(struct esimd *esimd, struct spirv_inst inst);

/* ---- phis.c ---- */

void esimd_read_phi(struct esimd *esimd, struct spirv_inst inst);
/* Before a branch: makes the rows that its targets' phis take. */
void esimd_leave_block(struct esimd *esimd);

/* ---- variables.c ---- */

void esimd_find_variables(struct esimd *esimd);
/* The pointee, if the pointer is into a variable where each lane has only its own elements. */
const struct spirv_type *esimd_points_to_rows(const struct esimd *esimd, uint32_t id);

/* ---- memory.c ---- */

/* An address for each element. */
struct esimd_places {
    struct esimd_vector addresses, mask; /* a mask of one element stands for all */
    struct spirv_place base;             /* its address is added to each */
    enum ir_type element;                /* as it lies in memory; the data may be wider */
    uint64_t channels; /* bit n: the nth element from each address, in its own part of the data */
};

/* A generic place in the space that it is known to lie in, if any. */
struct spirv_place esimd_resolve(struct ir_builder *builder, struct spirv_place place);
void esimd_note_private_address(struct esimd *esimd);
/* Where an address that came as a 64-bit integer points. */
enum ir_space esimd_flat_space(struct esimd *esimd);
struct esimd_vector esimd_load_block(struct esimd *esimd, struct spirv_place place,
                                     enum ir_type type, uint32_t count);
void esimd_store_block(struct esimd *esimd, struct spirv_place place, struct esimd_vector data);
/* Takes LOAD, which fills in the rows, or STORE. For the variables that variables.c finds. */
void esimd_move_own_elements(struct esimd *esimd, enum ir_op op, struct spirv_place place,
                             const struct spirv_type *type, ir_value *rows);
/* Ends a spirv_begin_if. */
struct esimd_vector esimd_end_if(struct esimd *esimd, ir_block_id join, struct esimd_vector entered,
                                 const ir_value *skipped_rows);
struct esimd_vector esimd_load_each(struct esimd *esimd, const struct esimd_places *places,
                                    struct esimd_vector old);
void esimd_store_each(struct esimd *esimd, const struct esimd_places *places,
                      struct esimd_vector data);
void esimd_prefetch_each(struct esimd *esimd, const struct esimd_places *places);
/* Takes the values, the comparands, and what elements that are masked off give. */
struct esimd_vector esimd_update_each(struct esimd *esimd, const struct esimd_places *places,
                                      enum ir_atomic kind, const struct esimd_vector operands[3]);

/* ---- intrinsics.c ---- */

/* Returns false unless the name is an intrinsic's. */
bool esimd_call_intrinsic(struct esimd *esimd, struct spirv_inst inst, const char *name);
/* Refuses the call unless the condition holds. `what` is the use that is not supported. */
void esimd_require(const struct esimd_call *call, bool condition, const char *what);
uint32_t esimd_argument_id(const struct esimd_call *call, uint32_t index);
struct esimd_vector esimd_argument(const struct esimd_call *call, uint32_t index);
struct esimd_vector esimd_integers(const struct esimd_call *call, uint32_t index);
/* Booleans: `count` of them, or one. */
struct esimd_vector esimd_mask(const struct esimd_call *call, uint32_t index, uint32_t count);
ir_value esimd_integer(const struct esimd_call *call, uint32_t index, enum ir_type type);
uint32_t esimd_constant(const struct esimd_call *call, uint32_t index);
/* A value of the result's type, all undefined. */
struct esimd_vector esimd_blank_result(const struct esimd_call *call);

/* ---- arithmetic.c, messages.c ---- */

/* Returns false unless it is one that works element by element. */
bool esimd_call_arithmetic(struct esimd_call *call);
/* From the hints for L1 and L3. */
enum ir_caching esimd_caching(uint32_t l1, uint32_t l3);

/* ---- The intrinsics' handlers, and their details ---- */

enum esimd_access { ESIMD_LOAD, ESIMD_MERGE, ESIMD_STORE, ESIMD_PREFETCH };
enum { ESIMD_ACCESS_MASK = 3, ESIMD_SLM = 4, ESIMD_SURFACE = 8, ESIMD_LAYOUT_SHIFT = 4 };

typedef void esimd_handler(const struct esimd_call *call);
esimd_handler esimd_read_region, esimd_write_region, esimd_call_vote;
esimd_handler esimd_call_lsc, esimd_call_lsc_atomic, esimd_call_atomic, esimd_call_svm,
    esimd_call_svm_channels, esimd_call_scaled, esimd_call_owords;
esimd_handler esimd_call_fence, esimd_call_lsc_fence, esimd_call_barrier, esimd_call_slm_init;
esimd_handler esimd_call_dpas, esimd_call_2d, esimd_call_2d_descriptor;

#endif

/* The state of reading one function, and what the instruction handlers share. */
#ifndef FRONTEND_SPIRV_FUNCTION_H
#define FRONTEND_SPIRV_FUNCTION_H

#include "frontend_spirv/body/cfg.h"
#include "frontend_spirv/body/memory.h"
#include "frontend_spirv/body/structured.h"
#include "frontend_spirv/integers/integers.h"
#include "frontend_spirv/opcodes.h"
#include "frontend_spirv/program.h"

enum { CALLEE = 3, CALL_ARGUMENTS = 4 };
/* OpExtInst has its set and number before the operands. */
enum { EXTENDED_SET = 3, EXTENDED_NUMBER = 4, EXTENDED_0 = 5 };

struct spirv_value {
    const struct spirv_type *type;
    const ir_value *scalars; /* type->scalar_count of them; they never change or move */
};

struct spirv_definition {
    struct spirv_value value;
    uint32_t id;
    uint32_t block;
    /* Set for a pointer that is known to lie in a built-in variable. */
    struct spirv_symbol *builtin;
    ir_value builtin_offset; /* an i64, in bytes */
    /* Set for the whole value of a built-in variable. */
    const struct spirv_symbol *loaded_builtin;
    bool is_unaligned; /* a pointer that an access chain took into a packed structure */
    bool is_volatile;  /* a pointer into something that is decorated Volatile */
};

struct spirv_phi {
    uint32_t offset;
    uint32_t definition;
};

struct spirv_reader {
    struct ir_builder builder;
    struct context *ctx;
    struct spirv_module *module;
    const struct ir_maths *maths;
    struct ir_func *func; /* a draft in the scratch arena */
    uint32_t epoch;
    bool may_contract;
    bool is_kernel;
    bool lends_variables; /* to its callers, so it must be inlined */
    struct spirv_environment environment;
    struct {
        ir_value base;
        ir_value taken_slot; /* holds a count of bytes */
    } array_stack;

    struct spirv_cfg cfg;
    uint32_t block; /* the one being read */
    VECTOR(struct spirv_definition) definitions;
    VECTOR(struct spirv_phi) phis;
    struct spirv_definition result; /* what the handler has produced, if anything */

    const struct spirv_type *return_type;
    uint32_t file_id; /* the OpString that a line last named */
    const char *file_name;
    struct {
        uint32_t entry, inlined_at; /* as in struct ir_source_line */
    } scope;
    uint64_t private_bytes;
    ir_value return_pointer;               /* where a large result goes */
    const struct spirv_type *element_wise; /* the matrix whose elements a handler is to see */
    struct esimd *esimd;                   /* null unless the code is ESIMD */
    ir_value builtin_table;                /* see builtin_pointers.c */
};

/* ---- function.c ---- */

/* Starts on the entry block of a draft. Without a symbol, the draft serves to fold constants. */
void spirv_begin_function(struct spirv_reader *reader, struct spirv_module *module,
                          const struct spirv_symbol *symbol);
/* Once the parameters are defined, reads the blocks and makes them the tidy body of `func`. */
void spirv_finish_function(struct spirv_reader *reader, struct ir_func *func);
/* Whether the instruction may stand anywhere and does nothing. */
bool spirv_is_annotation(const struct spirv_module *module, struct spirv_inst inst);
/* Returns the OpFunctionParameter offsets, after checking them against the function's type. */
const uint32_t *spirv_parameter_offsets(const struct spirv_symbol *symbol);
/* Runs the instruction's handler, which leaves any value in `result`. */
void spirv_dispatch(struct spirv_reader *reader, struct spirv_inst inst);
/* Gives `result` this id. */
void spirv_define_result(struct spirv_reader *reader, uint32_t id);

/* ---- values.c: operands, checked for dominance and type ---- */

/* Unlike the rest, this does not let the address of a built-in variable escape. The result is good
 * until the next operand is fetched. */
const struct spirv_definition *spirv_definition(struct spirv_reader *reader, uint32_t id);
struct spirv_value spirv_operand(struct spirv_reader *reader, uint32_t id);
const ir_value *spirv_typed_operand(struct spirv_reader *reader, uint32_t id,
                                    const struct spirv_type *type);
/* A value of exactly this kind. */
struct spirv_value spirv_operand_of_kind(struct spirv_reader *reader, uint32_t id,
                                         enum spirv_type_kind kind);
/* A scalar or vector of this kind, with `count` components; with any number if `count` is 0. */
struct spirv_value spirv_components(struct spirv_reader *reader, uint32_t id,
                                    enum spirv_type_kind kind, uint32_t count);
/* The same for integers of any width, which TYPE_INT does not cover. */
struct spirv_value spirv_integers(struct spirv_reader *reader, uint32_t id, uint32_t count);
/* For instructions that take no odd integers; the second refuses vectors longer than OpenCL C's
 * too. */
void spirv_check_usual_width(const struct spirv_reader *reader, const struct spirv_type *type);
void spirv_check_usual_type(const struct spirv_reader *reader, const struct spirv_type *type);
/* Room in the scratch arena, counted as work if it is large. */
ir_value *spirv_scalars(struct spirv_reader *reader, uint32_t count);
/* A vector of `count` numbers of this type, or one number that stands for them all. */
void spirv_spread_operand(struct spirv_reader *reader, uint32_t id, enum ir_type type,
                          uint32_t count, ir_value *components);
void spirv_check_word_count(const struct spirv_reader *reader, struct spirv_inst inst,
                            uint32_t expected);
/* An integer scalar of any width, extended or truncated to `type`. */
ir_value spirv_integer_operand(struct spirv_reader *reader, uint32_t id, enum ir_type type,
                               bool is_signed);
/* Returns whether the integer operand is a constant, and if so sets `bits`, to at most
 * UINT64_MAX. */
bool spirv_is_known(struct spirv_reader *reader, uint32_t id, uint64_t *bits);
/* IGC's enum LSC_LDCC or LSC_STCC. It is a hint, so one that is not constant is the default. */
enum ir_caching spirv_caching_operand(struct spirv_reader *reader, uint32_t id);

const struct spirv_type *spirv_result_type(const struct spirv_reader *reader,
                                           struct spirv_inst inst);
/* The same, and it must be a scalar or vector of this kind, with `count` components unless 0. */
const struct spirv_type *spirv_result_of(const struct spirv_reader *reader, struct spirv_inst inst,
                                         enum spirv_type_kind kind, uint32_t count);
const struct spirv_type *spirv_integer_result(const struct spirv_reader *reader,
                                              struct spirv_inst inst, uint32_t count);
/* Starts the instruction's result and returns its scalars, to be filled in. */
ir_value *spirv_result(struct spirv_reader *reader, const struct spirv_type *type);
/* The instruction's result is made of scalars that exist. */
void spirv_reuse_as_result(struct spirv_reader *reader, const struct spirv_type *type,
                           const ir_value *scalars);

/* ---- constants.c, initialisers.c ---- */

/* The value here of a constant or program-scope variable. */
const struct spirv_definition *spirv_global_value(struct spirv_reader *reader, uint32_t id);
/* Sets `*scalars` of a type to zeros, or to undefined values. */
void spirv_fill(struct spirv_reader *reader, const struct spirv_type *type, bool is_undefined,
                ir_value *scalars);

/* Returns whether the value is a 64-bit address of a global or a function, plus a number. */
bool spirv_find_address(const struct ir_func *func, ir_value value, struct ir_relocation *found);

/* ---- builtin_pointers.c ---- */

/* The instruction's result points `offset_bytes`, an i64, into the variable. */
void spirv_point_into_builtin(struct spirv_reader *reader, const struct spirv_type *type,
                              struct spirv_symbol *variable, ir_value offset_bytes);
/* Notes that the reader loses track of a pointer into a built-in variable. */
void spirv_let_builtin_escape(struct spirv_reader *reader, const struct spirv_definition *pointer);
void spirv_emit_builtin_table(struct spirv_reader *reader);
/* What a pointer's value refers to. It may be generic where the type is not. */
struct spirv_place spirv_pointed_place(struct spirv_reader *reader, struct spirv_value pointer,
                                       uint32_t alignment);

/* ---- pointer_vectors.c, variable_arrays.c, clock.c ---- */

/* Returns false unless it computes on a vector of pointers. If so, reads it for each component. */
bool spirv_read_on_pointer_vector(struct spirv_reader *reader, struct spirv_inst inst);

enum { SPIRV_ARRAY_STACK_VALUES = 2 }; /* its base, and how many bytes are taken */

/* At a function's start. `passed` is null unless the caller has a stack. */
void spirv_begin_array_stack(struct spirv_reader *reader, const struct spirv_symbol *function,
                             const ir_value *passed);
/* Adds the stack, if there is one, to a call's arguments. */
void spirv_pass_array_stack(struct spirv_reader *reader, index_vector *args);
bool spirv_call_clock(struct spirv_reader *reader, struct spirv_inst inst, const char *name,
                      const char *parameters);

/* ---- intrinsics.c ---- */

/* Returns false if the callee stands for none of LLVM's intrinsics. */
bool spirv_call_intrinsic(struct spirv_reader *reader, struct spirv_inst inst,
                          const struct spirv_symbol *callee);

/* ---- control.c ---- */

/* Refuses one that is out of place or too short. Returns how many operands its IR phis have. */
uint32_t spirv_check_phi(const struct spirv_reader *reader, struct spirv_inst inst);
void spirv_emit_phi_constants(struct spirv_reader *reader);
void spirv_fill_phis(struct spirv_reader *reader);
/* Ends the current IR block with the one edge that stands for the SPIR-V edge to `block`. */
void spirv_jump(struct spirv_reader *reader, uint32_t block);

/* ---- composite.c, integer.c, integer_functions.c ---- */

/* Gives the one of `count` components of this type that the low bits of an i32 choose. */
void spirv_pick(struct spirv_reader *reader, const struct spirv_type *component,
                const ir_value *scalars, uint32_t count, ir_value index, ir_value *results);
struct spirv_int spirv_add_saturating(struct ir_builder *builder, struct spirv_int a,
                                      struct spirv_int b, bool is_signed);
/* Applies a binary operation from left to right. */
ir_value spirv_combine(struct ir_builder *builder, enum ir_op op, const ir_value *scalars,
                       uint32_t count);

/* ---- integer_functions.c, math_functions.c, vector_access.c ---- */

/* Returns false if the OpenCL.std instruction is not one of theirs. */
bool spirv_read_integer_function(struct spirv_reader *reader, struct spirv_inst inst);
bool spirv_read_math_function(struct spirv_reader *reader, struct spirv_inst inst);
/* vloadn, vstoren and their half forms. */
void spirv_read_vector_access(struct spirv_reader *reader, struct spirv_inst inst);

/* ---- printf.c, assertions.c ---- */

void spirv_read_printf(struct spirv_reader *reader, struct spirv_inst inst, uint32_t format_word);
/* Prints as a failed assertion does, which makes Level Zero abort where it has an assert buffer. */
void spirv_report_failure(struct spirv_reader *reader, const char *format,
                          const struct spirv_value *args, uint32_t arg_count);
/* Reports it if the call is to SYCL's handler. Returns whether that replaces the call: without an
 * assert buffer the module's own handler runs too, since it is what makes the host abort. */
bool spirv_report_assertion(struct spirv_reader *reader, struct spirv_inst inst,
                            const struct spirv_symbol *callee);

/* ---- float.c, conversions.c ---- */

/* Gives the builder the float flags that the options and the result's decorations allow, and
 * returns the precision that goes with them. */
enum math_precision spirv_set_float_flags(struct spirv_reader *reader, struct spirv_inst inst);
enum math_rounding spirv_rounding(const struct spirv_module *module, uint32_t mode);
/* Converts the last operand as `opcode` does; rounding and saturation come from `decorated`. */
void spirv_convert(struct spirv_reader *reader, uint32_t opcode, struct spirv_inst inst,
                   const struct spirv_id *decorated);
/* The integer of the same width. */
ir_value spirv_to_bits(struct ir_builder *builder, ir_value value);
/* Reinterprets scalars as others that have as many bits in all, lowest first. */
void spirv_repack(struct ir_builder *builder, const ir_value *from, uint32_t from_count,
                  enum ir_type to, ir_value *results);

/* ---- barriers.c, counted_barriers.c, atomics.c ---- */

struct spirv_ordering {
    struct ir_sync sync;
    bool releases, acquires;
};

struct spirv_ordering spirv_read_ordering(struct spirv_reader *reader, uint32_t scope_id,
                                          uint32_t semantics_id);
/* Emits a BARRIER, or a FENCE if it orders any memory. */
void spirv_emit_sync(struct ir_builder *builder, enum ir_op op, struct ir_sync sync);
void spirv_emit_barrier_part(struct ir_builder *builder, enum ir_barrier_part part,
                             struct ir_sync sync);

/* Returns whether a group instruction's scope is the work-group, and not the sub-group. */
bool spirv_is_work_group_scope(struct spirv_reader *reader, uint32_t scope_id);
void spirv_emit_barrier(struct ir_builder *builder, uint32_t memories);
/* Waits for every work-group of a cooperative launch. */
void spirv_emit_device_barrier(struct spirv_reader *reader, uint32_t memories);
/* A relaxed update. Gives the old value. */
ir_value spirv_emit_atomic(struct ir_builder *builder, struct spirv_place place,
                           enum ir_atomic kind, ir_value value);

struct spirv_update {
    enum ir_atomic kind;
    ir_value value, comparand;
};

/* The same, in memory that the program names. */
ir_value spirv_update_memory(struct spirv_reader *reader, struct spirv_place place,
                             struct spirv_update update);
/* From a call's cl_mem_fence_flags at word `at`, and any memory_scope after that. */
struct ir_sync spirv_call_ordering(struct spirv_reader *reader, struct spirv_inst inst,
                                   uint32_t at);
/* For calls to OpenCL C's functions. An atomic without a value argument takes 1. */
void spirv_call_atomic(struct spirv_reader *reader, struct spirv_inst inst, enum ir_atomic kind,
                       bool is_ordered);
void spirv_call_fence(struct spirv_reader *reader, struct spirv_inst inst);
void spirv_call_split_barrier(struct spirv_reader *reader, struct spirv_inst inst, bool waits);
void spirv_call_named_barrier_init(struct spirv_reader *reader, struct spirv_inst inst);
void spirv_call_named_barrier(struct spirv_reader *reader, struct spirv_inst inst);

/* ---- groups.c, shuffles.c, collectives.c, group_imports.c, group_memory.c ---- */

void spirv_require_sub_group(struct spirv_reader *reader, struct spirv_inst inst);
ir_value spirv_cluster_size(struct spirv_reader *reader, uint32_t id);
/* The result is the operand at word `at`, as lane `source` has it. Returns its scalars. */
ir_value *spirv_shuffle_operand(struct spirv_reader *reader, struct spirv_inst inst, uint32_t at,
                                ir_value source);
/* Returns false if `name`, which follows "intel_sub_group_", is unknown. `parameters` are mangled.
 */
bool spirv_call_intel_sub_group(struct spirv_reader *reader, struct spirv_inst inst,
                                const char *name, const char *parameters);
void spirv_check_lane_type(const struct spirv_reader *reader, const struct spirv_type *type);
/* The type of what a block access reads, or of its last operand if it writes. */
const struct spirv_type *spirv_block_type(struct spirv_reader *reader, struct spirv_inst inst,
                                          bool is_read);
/* A block read, or with a `data_id` a write. */
void spirv_move_block(struct spirv_reader *reader, const struct spirv_type *type,
                      uint32_t pointer_id, uint32_t data_id, enum ir_caching caching);
/* These take any scalar type. */
ir_value spirv_shuffle(struct ir_builder *builder, ir_value value, ir_value lane);
ir_value spirv_first_active_lane(struct ir_builder *builder);
/* For an operand that should be the same in all lanes. Programs count on IGC taking the first's. */
ir_value spirv_from_first_lane(struct ir_builder *builder, ir_value value);
ir_value spirv_reduce_lanes(struct spirv_reader *reader, ir_value value, struct ir_reduction how);
ir_value spirv_reduce_clusters(struct spirv_reader *reader, ir_value value, enum ir_op op,
                               ir_value size);
ir_value spirv_reduce_work_group(struct spirv_reader *reader, ir_value value,
                                 struct ir_reduction how);
ir_value spirv_broadcast_in_work_group(struct ir_builder *builder, ir_value value,
                                       ir_value is_source);

/* ---- prefetches.c ---- */

/* Each lane asks for the bytes at its own address. */
void spirv_prefetch(struct ir_builder *builder, struct spirv_place place, uint64_t size_bytes);
/* The sub-group asks for `lane_bytes` times its size. */
void spirv_prefetch_block(struct ir_builder *builder, struct spirv_place place,
                          uint64_t lane_bytes);

/* ---- arguments.c, registers.c, images.c ---- */

void spirv_read_register_request(const struct spirv_symbol *function, struct ir_kernel *kernel);
/* `body` is the wrapper itself, or the function of the same type that it calls. */
void spirv_read_arguments(struct spirv_reader *reader, struct ir_func *kernel,
                          const struct spirv_symbol *wrapper, const struct spirv_symbol *body);
/* For calls to OpenCL C's functions. The query is an enum ir_image_query. */
void spirv_call_image_read(struct spirv_reader *reader, struct spirv_inst inst);
void spirv_call_image_query(struct spirv_reader *reader, struct spirv_inst inst, uint32_t what);
/* The ids are of the image, the coordinates, the width, the height and what a write stores. */
void spirv_move_media_block(struct spirv_reader *reader, struct spirv_inst inst,
                            const uint32_t *ids, bool is_read);
enum ir_image_shape spirv_image_shape(const struct spirv_type *image);

/* ---- workitem.c, imports.c, debug/lines.c ---- */

/* Returns whether the variable is a built-in, by its decoration or its name. */
bool spirv_is_builtin_variable(struct spirv_symbol *symbol);
void spirv_load_builtin(struct spirv_reader *reader, const struct spirv_symbol *variable,
                        ir_value offset_bytes, const struct spirv_type *type);
/* Reads `vector[index]` if the operand is a built-in with dimensions, and else returns false.
 * Translators turn get_local_size(n) into this, and OpenCL C defines it for any n. */
bool spirv_extract_builtin(struct spirv_reader *reader, uint32_t vector_id, ir_value index,
                           const struct spirv_type *type);
/* Each returns false if the undefined function is not one that the reader provides. */
bool spirv_call_builtin(struct spirv_reader *reader, struct spirv_inst inst, const char *name);
bool spirv_call_provided(struct spirv_reader *reader, struct spirv_inst inst, const char *name);
/* As an i32. */
ir_value spirv_query(struct ir_builder *builder, enum ir_query query);
/* The number of work-items in the work-group, as an i32. */
ir_value spirv_group_size(struct ir_builder *builder);
/* Masks of lanes, as i32. */
ir_value spirv_lanes_below(struct ir_builder *builder, ir_value lane, bool is_inclusive);
ir_value spirv_all_lanes(struct ir_builder *builder);
void spirv_read_debug_info(struct spirv_reader *reader, struct spirv_inst inst);
void spirv_forget_line(struct spirv_reader *reader);

/* ---- The handlers ---- */

#define DECLARE_HANDLER(name, words, handler) \
    void spirv_read_##handler(struct spirv_reader *reader, struct spirv_inst inst);
#define DECLARE_NOTHING(name)
/* NOLINTNEXTLINE(readability-redundant-declaration): several opcodes share a handler */
SPIRV_OPCODES(DECLARE_HANDLER, DECLARE_HANDLER, DECLARE_NOTHING)
#undef DECLARE_HANDLER
#undef DECLARE_NOTHING

static inline bool spirv_is_local_value(const struct spirv_reader *reader,
                                        const struct spirv_id *record, uint32_t id)
{
    return record->kind == ID_VALUE && record->index < reader->definitions.count &&
           reader->definitions.items[record->index].id == id;
}

static inline ir_value spirv_i32(struct ir_builder *builder, uint32_t value)
{
    return ir_const(builder, IR_I32, value);
}

static inline ir_value spirv_select(struct ir_builder *builder, ir_value condition, ir_value a,
                                    ir_value b)
{
    return ir_ternary(builder, IR_SELECT, condition, a, b);
}

static inline enum ir_type spirv_ir_type(const struct ir_builder *builder, ir_value value)
{
    return ir_type_of(builder->func, value);
}

#endif

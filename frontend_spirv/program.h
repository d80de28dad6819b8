/* All the modules of one compile, and the work list of what their kernels reach. */
#ifndef FRONTEND_SPIRV_PROGRAM_H
#define FRONTEND_SPIRV_PROGRAM_H

#include "frontend_spirv/module/module.h"

enum spirv_task_kind { TASK_KERNEL, TASK_FUNCTION, TASK_VARIABLE, TASK_CONSTANT };

/* What a call passes on besides its arguments. A function is read once for each that reaches it,
 * and for each required sub-group size, which shapes matrices, 2D blocks and inline assembly.
 * All zeros is the default, in which code is exported and called through pointers. */
struct spirv_environment {
    uint8_t roundings[SPIRV_FLOAT_WIDTHS]; /* enum math_rounding */
    bool flushes[SPIRV_FLOAT_WIDTHS];      /* each operation, by instructions of its own */
    bool overrides_flushing;               /* the thread keeps denormals, despite the option */
    uint8_t esimd_lanes;                   /* 0 unless it is ESIMD code */
    bool is_invoked;                       /* that code runs for an ordinary kernel */
    bool has_array_stack;                  /* in two more parameters: see variable_arrays.c */
};

/* Something to read. Its place in the IR module exists from the moment that it is reached. */
struct spirv_task {
    enum spirv_task_kind kind;
    struct spirv_module *module;
    uint32_t id;        /* of the function, variable or constant */
    uint32_t ir_index;  /* an ir_func_id or ir_global_id */
    const char *kernel; /* the first that reaches it, for messages; may be null */
    const struct spirv_entry_point *entry;
    uint32_t sub_group_size;              /* that the kernels which lead here require, or 0 */
    struct spirv_environment environment; /* of a function */
    uint32_t next_variant;                /* as its symbol's `first_variant` */
    bool is_root;
    uint8_t matrix_widths; /* the sub-group sizes that it has matrices for, added together */
    index_vector users;    /* tasks; kept only under `keep_going`, or for matrices */
    const struct ir_refusal *refusal; /* why it, or something that it reaches, cannot be read */
};

struct spirv_global_origin {
    const struct spirv_symbol *variable; /* null if it is something else */
    uint32_t printf_copy;                /* 1 + the global that the host reads in its place, or 0 */
    bool is_zeroed;                      /* a local variable with a null initialiser */
};

/* See esimd/globals.c and esimd/simt.c. */
struct spirv_thread_variable {
    const struct spirv_symbol *symbol;
    bool is_in_rows;
};

struct spirv_simt_function {
    const struct spirv_symbol *symbol;
    uint32_t width;
};

struct spirv_program {
    struct context *ctx;
    struct ir_module *ir;
    struct ir_maths maths;
    struct spirv_device device;
    struct spirv_module *modules;
    uint32_t module_count;

    VECTOR(struct spirv_task) tasks;
    uint32_t current_task; /* or IR_NO_INDEX */
    uint32_t epoch;        /* counts the functions read, to date cached values */
    int64_t steps_left;    /* see SPIRV_BASE_STEPS */
    uint64_t variable_bytes;
    bool may_contract; /* no kernel forbids it, so functions that kernels share may too */
    bool has_zeroed_variables, has_variable_arrays;
    bool has_matrices; /* some module declares a cooperative one */
    VECTOR(struct spirv_symbol *) builtins;
    VECTOR(struct spirv_thread_variable) thread_variables;
    VECTOR(struct spirv_simt_function) simt_functions;
    bool knows_thread_variables; /* and those functions */
    uint32_t escaped_classes;    /* as builtin_pointers.c numbers them */
    struct spirv_names shared_strings;
    VECTOR(struct spirv_global_origin) origins; /* per IR global */
    uint32_t named_barriers;                    /* 1 + the local global that holds them, or 0 */
    uint32_t string_mapper; /* 1 + the function that finds printf's strings at run time, or 0 */
};

static inline uint32_t spirv_required_lanes(const struct spirv_program *program)
{
    return program->current_task == IR_NO_INDEX
               ? 0
               : program->tasks.items[program->current_task].sub_group_size;
}

/* ---- reader.c ---- */

/* Indexes and links the inputs. Their declarations are still to be read. */
struct spirv_program *spirv_open_program(struct context *ctx, struct ir_maths maths,
                                         const struct spirv_input *inputs, uint32_t input_count);

/* ---- symbols.c ---- */

/* Each queues what is new and returns its place in the IR module. */
ir_func_id spirv_reach_function(struct spirv_symbol *symbol);
/* The function must have a body. */
ir_func_id spirv_reach_variant(struct spirv_symbol *symbol, struct spirv_environment environment);
ir_global_id spirv_reach_variable(struct spirv_symbol *symbol);
/* Whether the host or the driver looks the variable up by name. */
bool spirv_is_exported(const struct spirv_symbol *variable);
/* A read-only global that holds the constant. */
ir_global_id spirv_reach_constant(struct spirv_module *module, uint32_t id);
ir_global_id spirv_add_global(struct spirv_program *program, struct ir_global global,
                              const struct spirv_symbol *variable);
uint32_t spirv_add_task(struct spirv_program *program, struct spirv_task task);
struct spirv_symbol *spirv_task_symbol(const struct spirv_task *task);
/* Returns a copy that outlives the reader, or null for null. */
const char *spirv_keep_string(struct context *ctx, const char *text);

/* Counts work that the input's size does not bound against the limit. */
void spirv_charge(const struct spirv_module *module, uint32_t step_count);

/* ---- debug/ ---- */

/* Like spirv_keep_string(), with one copy of each text. */
const char *spirv_share_string(struct spirv_program *program, const char *text);
/* Reads the declarations of the source. Needs the constants. */
void spirv_read_source(struct spirv_module *module);
/* Once every function is read, and if any module had such declarations. */
void spirv_finish_source(struct spirv_program *program);

/* ---- initialisers.c ---- */

void spirv_read_initialiser(struct spirv_module *module, ir_global_id global, uint32_t constant_id);

/* ---- cooperative_types.c ---- */

/* Once every function is read, gives each kernel the sub-group size of the matrices it reaches. */
void spirv_bind_matrix_widths(struct spirv_program *program);

/* ---- zeroing.c ---- */

/* Once every function is read, reads again each kernel that reaches a zeroed local variable. */
void spirv_zero_local_variables(struct spirv_program *program);
void spirv_emit_zeroing(struct ir_builder *builder, index_vector variables);

/* ---- function.c, calls.c, intrinsics.c, kernel.c, printf_strings.c ---- */

/* Whether it is a translator's stand-in for one of LLVM's intrinsics, whose body is never read. */
bool spirv_is_intrinsic(const struct spirv_symbol *function);
void spirv_read_function(struct spirv_symbol *symbol, struct spirv_environment environment,
                         struct ir_func *func);
/* The enum ir_func_flag bits that the function's control mask and the options ask for. */
uint32_t spirv_control_flags(const struct spirv_symbol *symbol);
/* Sets the parameter and result types. */
void spirv_declare_function(const struct spirv_symbol *symbol, struct spirv_environment environment,
                            struct ir_func *func);
/* Returns the namesake that an entry point merely passes its arguments to, or its own function. */
struct spirv_symbol *spirv_kernel_body(const struct spirv_module *module,
                                       const struct spirv_entry_point *entry);
bool spirv_may_contract(const struct spirv_symbol *function);
/* The kernel starts by zeroing the local variables in `zeroed`. */
void spirv_read_kernel(struct spirv_module *module, const struct spirv_entry_point *entry,
                       struct ir_func *func, index_vector zeroed);
/* Fills in `string_mapper`, once every string is known. */
void spirv_finish_printf(struct spirv_program *program);

#endif

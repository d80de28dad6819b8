/* The SSA form: functions as flat arrays of scalar instructions.
 *
 * Pointers are integers: i64 for global, constant and generic memory, i32 for local and private
 * memory (widened to 64 bits when stored). Null is 0 everywhere. Indices survive growth and
 * pointers do not, so never hold a pointer into a function across a builder call. */
#ifndef IR_IR_H
#define IR_IR_H

#include "base/bits.h"
#include "base/context.h"
#include "ir/ops.h"
#include "target/matrices.h"

typedef uint32_t ir_value;    /* an instruction's index; 0 is none */
typedef uint32_t ir_block_id; /* 0 is the entry block, which has no predecessor */
typedef uint32_t ir_func_id;
typedef uint32_t ir_global_id;

enum { IR_NONE = 0, IR_ENTRY_BLOCK = 0 };
#define IR_NO_INDEX UINT32_MAX

enum ir_inst_flag {
    IR_CONTRACT = 1 << 0, /* FMUL and FADD: may fuse when both have it */
    IR_FAST = 1 << 1,     /* floats: no NaNs, infinities or signed zeros; may reassociate */
    IR_EXACT = 1 << 2,    /* FDIV and FSQRT: correctly rounded */
    IR_NO_SIGNED_WRAP = 1 << 3,
    IR_NO_UNSIGNED_WRAP = 1 << 4,
    IR_VOLATILE = 1 << 5,  /* LOAD and STORE; atomic loads and stores are volatile ones */
    IR_INVARIANT = 1 << 6, /* LOAD: nothing writes the memory while the kernel runs */
};

enum ir_space {
    IR_SPACE_PRIVATE,
    IR_SPACE_GLOBAL,
    IR_SPACE_CONSTANT,
    IR_SPACE_LOCAL,
    IR_SPACE_GENERIC,
    IR_SPACE_SURFACE, /* an i32 offset into the buffer that is kernel argument access.surface */
};

enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUB,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE, /* the only one with a comparand */
    IR_ATOMIC_FADD,
    IR_ATOMIC_FMIN,
    IR_ATOMIC_FMAX,
};

enum { IR_MAX_COMPONENTS = 32 };

/* What an access asks of L1 and L3, numbered as in descriptors and in IGC's built-in functions. To
 * a store, CACHED means write-through in L1 and write-back in L3. */
enum ir_caching {
    IR_CACHING_DEFAULT,
    IR_UNCACHED_UNCACHED,
    IR_UNCACHED_CACHED,
    IR_CACHED_UNCACHED,
    IR_CACHED_CACHED,
    IR_STREAMING_UNCACHED,
    IR_STREAMING_CACHED,
    IR_INVALIDATED_CACHED, /* a load's line leaves L1 once it is read */
    IR_WRITTEN_BACK_CACHED = IR_INVALIDATED_CACHED,
    IR_CACHING_COUNT,
};

/* Atomics are relaxed: the reader puts fences around those with an order. */
struct ir_access {
    uint8_t space;          /* enum ir_space */
    uint8_t element;        /* enum ir_type of each component; never bool */
    uint8_t count;          /* of adjacent components */
    uint8_t alignment_log2; /* of the address */
    union {
        uint8_t atomic;  /* enum ir_atomic */
        uint8_t caching; /* of a load or store: enum ir_caching */
    };
    uint8_t is_paired; /* of a block: its elements are 8 bytes, each two components */
    uint16_t surface;
};

enum ir_2d_layout {
    IR_2D_PLAIN,
    IR_2D_TRANSFORMED, /* each dword holds a column's elements from neighbouring rows (VNNI) */
    IR_2D_TRANSPOSED,
};

struct ir_block_2d {
    uint8_t element_bytes;
    uint8_t width, height; /* of one block as it lies in memory, in elements */
    uint8_t count;
    uint8_t layout;     /* enum ir_2d_layout */
    uint8_t caching;    /* enum ir_caching */
    uint8_t item_bytes; /* that a lane takes of the data in its turn */
    uint8_t lanes;      /* the sub-group size, which the unit must then have */
};

struct ir_copy {
    uint8_t to_space, from_space; /* enum ir_space */
    uint8_t to_alignment_log2, from_alignment_log2;
};

enum ir_scope { IR_SCOPE_SUB_GROUP, IR_SCOPE_WORK_GROUP, IR_SCOPE_DEVICE, IR_SCOPE_SYSTEM };
enum ir_memory { IR_MEMORY_LOCAL = 1 << 0, IR_MEMORY_GLOBAL = 1 << 1, IR_MEMORY_IMAGE = 1 << 2 };

enum ir_ordering {
    IR_ORDER_BOTH,
    IR_ORDER_RELEASE,
    IR_ORDER_ACQUIRE,
    IR_ORDER_PROGRAM, /* only that accesses are issued in the program's order */
};

struct ir_sync {
    uint8_t memories; /* enum ir_memory bits; may be 0 */
    uint8_t scope;    /* enum ir_scope */
    uint8_t order;    /* enum ir_ordering */
};

/* A split barrier is a signal and, some time later, a wait for the others' signals. */
enum ir_barrier_part { IR_WHOLE_BARRIER, IR_BARRIER_SIGNAL, IR_BARRIER_WAIT };

enum { IR_MAX_BARRIERS = 32 };

struct ir_barrier {
    struct ir_sync sync;
    uint8_t part; /* enum ir_barrier_part */
};

enum ir_scan { IR_SCAN_REDUCE, IR_SCAN_INCLUSIVE, IR_SCAN_EXCLUSIVE };

struct ir_reduction {
    uint8_t op;      /* ADD, MUL, a minimum or maximum, AND, OR, XOR, FADD or FMUL */
    uint8_t scan;    /* enum ir_scan */
    uint8_t cluster; /* lanes per cluster of a plain reduction, a power of two; 0: all */
};

/* See ir/build/region.h. */
struct ir_region {
    uint8_t source_count, cell_bytes;
    bool updates_first; /* the first source gives only cells that it has in place */
};

/* Has a PICK or PLACE see its array as rows of `lanes` elements, laid end to end. The index counts
 * 4 for each element, and all lanes are active. */
struct ir_window {
    uint8_t lanes; /* the SIMD width; 0 if there is no window */
    /* The first so many lanes have the elements from the index on. If 0, each lane of a PICK has
     * its own index. */
    uint8_t count;
};

/* What the spliced code needs of the driver. */
struct ir_splice {
    uint8_t has_dpas, has_barrier;
};

struct ir_dot {
    bool is_a_signed; /* and so are the addend and the result */
    bool is_b_signed; /* only if a is */
    bool saturates;
};

struct ir_dpas {
    struct gen_product product;
    uint8_t element;                 /* enum ir_type of the results */
    uint8_t count, a_count, b_count; /* components; the first is of C and of the result */
};

static inline uint32_t ir_dpas_width(struct ir_dpas dpas, uint32_t native_width)
{
    return native_width * dpas.product.rows / dpas.count;
}

enum ir_image_shape {
    IR_IMAGE_1D,
    IR_IMAGE_1D_ARRAY,
    IR_IMAGE_BUFFER,
    IR_IMAGE_2D,
    IR_IMAGE_2D_ARRAY,
    IR_IMAGE_3D,
    IR_IMAGE_2D_DEPTH,
    IR_IMAGE_2D_ARRAY_DEPTH,
    IR_IMAGE_2D_MSAA,
    IR_IMAGE_2D_ARRAY_MSAA,
    IR_IMAGE_2D_MSAA_DEPTH,
    IR_IMAGE_2D_ARRAY_MSAA_DEPTH,
};

/* An image instruction's last operands: f32 with a sampler, else i32. */
enum ir_image_detail {
    IR_DETAIL_NONE,
    IR_DETAIL_LEVEL,
    IR_DETAIL_GRADIENTS, /* each dimension's along x, then each one's along y */
    IR_DETAIL_SAMPLE,
};

struct ir_image {
    uint8_t shape;       /* enum ir_image_shape */
    uint8_t coordinates; /* how many, the layer included */
    /* Not 0 for a sub-group's block access: each lane has that many bytes of one row, as the
     * first component or two. The coordinates are uniform, and x counts bytes. */
    uint8_t block_bytes;
    /* Not 0 for a media block, whose width and height in elements follow the coordinates. Each lane
     * has that many components. */
    uint8_t media_components;
    uint8_t detail;    /* enum ir_image_detail */
    bool has_integers; /* the texels are i32 rather than f32 */
    bool is_writable;  /* as the image's type says */
};

enum ir_image_query {
    IR_IMAGE_WIDTH,
    IR_IMAGE_HEIGHT,
    IR_IMAGE_DEPTH,
    IR_IMAGE_ARRAY_SIZE,
    IR_IMAGE_CHANNEL_TYPE, /* the CL_ values, as the driver passes them */
    IR_IMAGE_CHANNEL_ORDER,
    IR_IMAGE_LEVELS,
    IR_IMAGE_SAMPLES,
};

/* A constant sampler: SPIR-V's addressing mode, and two flags. */
enum {
    IR_SAMPLER_ADDRESSING_MASK = 7,
    IR_SAMPLER_NORMALISED = 1 << 3,
    IR_SAMPLER_LINEAR = 1 << 4,
    IR_SAMPLER_STATES = 1 << 5,
};

/* The reader may ask any query as i32 or i64. */
/* On every device. */
enum { IR_MAX_GROUP_SIZE = 1024, IR_MAX_SIMD_WIDTH = 32 };

enum ir_query {
    /* With a dimension. */
    IR_QUERY_LOCAL_ID,
    IR_QUERY_GROUP_ID,
    IR_QUERY_LOCAL_SIZE,
    IR_QUERY_ENQUEUED_LOCAL_SIZE,
    IR_QUERY_GLOBAL_SIZE,
    IR_QUERY_GLOBAL_OFFSET,
    IR_QUERY_GROUP_COUNT,
    IR_QUERY_GLOBAL_ID, /* derived */
    /* Without. */
    IR_QUERY_WORK_DIM,
    IR_QUERY_SUB_GROUP_LOCAL_ID,
    IR_QUERY_SUB_GROUP_MAX_SIZE, /* the SIMD width */
    IR_QUERY_PRINTF_BUFFER,      /* i64 global pointer */
    IR_QUERY_ASSERT_BUFFER,      /* likewise, if ir_has_assert_buffer() */
    IR_QUERY_SYNC_BUFFER,   /* likewise: zeros that the work-groups of a cooperative launch share */
    IR_QUERY_THREAD_INDEX,  /* in the work-group, in the low byte; from Xe-HPG on */
    IR_QUERY_BUFFER_OFFSET, /* of the kernel argument given in place of a dimension */
    IR_QUERY_EVEN_LANE_X,   /* likewise given n: the local id x of lane 2n, active or not */
    IR_QUERY_FIRST_LOCAL_ID,   /* with a dimension: that of lane 0, active or not */
    IR_QUERY_GLOBAL_LINEAR_ID, /* derived, like all that follow */
    IR_QUERY_LOCAL_LINEAR_ID,
    IR_QUERY_SUB_GROUP_ID,
    IR_QUERY_SUB_GROUP_SIZE,
    IR_QUERY_SUB_GROUP_COUNT,
    IR_QUERY_ENQUEUED_SUB_GROUP_COUNT,
    IR_QUERY_COUNT
};

/* Of the queries that are not derived. */
static inline bool ir_query_varies(uint64_t query)
{
    return query == IR_QUERY_LOCAL_ID || query == IR_QUERY_SUB_GROUP_LOCAL_ID;
}

struct ir_reference {
    uint32_t index, offset_bytes;
};

struct ir_extent {
    uint32_t size_bytes, alignment;
};

/* Value numbering compares `bits`, so start from zero when filling in another member. */
union ir_immediate {
    uint64_t bits;
    struct ir_reference ref;
    struct ir_access access;
    struct ir_block_2d block_2d;
    struct ir_copy copy;
    struct ir_sync sync;
    struct ir_barrier barrier;
    struct ir_reduction reduction;
    struct ir_dot dot;
    struct ir_dpas dpas;
    struct ir_region region;
    struct ir_window window;
    struct ir_splice splice;
    struct ir_image image;
    struct ir_extent pool;
};

struct ir_inst {
    uint8_t op;     /* enum ir_op */
    uint8_t type;   /* enum ir_type */
    uint16_t flags; /* enum ir_inst_flag bits */
    ir_block_id block;
    union {
        ir_value args[IR_INLINE_ARGS]; /* those not in use are IR_NONE */
        struct {
            uint32_t first, count; /* in func->pool */
        } pooled;
    };
    union ir_immediate imm;
};
_Static_assert(sizeof(struct ir_inst) == 32, "two instructions share a cache line");

enum ir_unroll { IR_UNROLL_DEFAULT, IR_UNROLL_NEVER, IR_UNROLL_WANTED, IR_UNROLL_PARTLY };

struct ir_block {
    index_vector insts; /* phis first, one terminator last */
    index_vector preds;
    ir_block_id succs[2];
    uint8_t succ_count;
    uint8_t unroll; /* enum ir_unroll, on a loop header */
};

struct ir_source_line {
    const char *file;
    uint32_t line, column;
    uint32_t scope;      /* an entry of module->source, or 0 */
    uint32_t inlined_at; /* the line of the call whose body this is in, or 0 */
    uint32_t depth;      /* of that chain */
};

enum ir_arg_kind {
    IR_ARG_VALUE, /* scalars, vectors and structures: PARAM reads aligned pieces of at most 8 bytes
                   */
    IR_ARG_POINTER,
    IR_ARG_IMAGE,
    IR_ARG_SAMPLER,
};

enum ir_arg_access { IR_ACCESS_READ_WRITE, IR_ACCESS_READ_ONLY, IR_ACCESS_WRITE_ONLY };

struct ir_kernel_arg {
    enum ir_arg_kind kind;
    enum ir_space space; /* of a pointer */
    enum ir_arg_access access;
    enum ir_image_shape shape;
    uint32_t size_bytes;
    uint32_t alignment; /* of a value, or of what a pointer points at */
    bool is_restrict;
    const char *name, *type_name, *type_qualifiers; /* for clGetKernelArgInfo; may be null */
};

struct ir_slm_variable {
    const char *name; /* may be null */
    uint32_t offset_bytes, size_bytes;
    ir_global_id global;
};

struct ir_kernel {
    struct ir_kernel_arg *args;
    uint32_t arg_count;
    uint32_t required_group_size[3], group_size_hint[3]; /* 0: not given */
    uint32_t required_simd_width;
    bool is_esimd; /* a thread is one work-item, and runs with all of those lanes on */
    uint8_t named_barrier_count; /* besides the one of the whole group */
    enum grf_mode grf_mode;      /* that it asks for itself */
    const char *vector_type_hint;
    bool stays_in_arguments; /* known: it reaches no global memory but its arguments' buffers */
    uint32_t slm_bytes;      /* reserved from address 0; all of it once SLM is laid out */
    VECTOR(struct ir_slm_variable) slm_variables; /* likewise */
    uint32_t slm_lock; /* likewise: the address of the word that guards emulated atomics, or 0 */
};

enum ir_func_flag {
    IR_FUNC_EXPORTED = 1 << 0, /* external linkage */
    IR_FUNC_DECLARATION = 1 << 1,
    IR_FUNC_ADDRESS_TAKEN = 1 << 2,
    IR_FUNC_ALWAYS_INLINE = 1 << 3,
    IR_FUNC_NEVER_INLINE = 1 << 4,
    IR_FUNC_NO_OPTIMISE = 1 << 5,
    IR_FUNC_STACK_CALL = 1 << 6,
    IR_FUNC_KEEP = 1 << 7,
    IR_FUNC_BUILTIN = 1 << 8, /* a library body or emulation helper */
    IR_FUNC_PRINTF_HELPER = 1 << 9,
    IR_FUNC_NO_MEMORY = 1 << 10, /* calls to it neither read nor write what the caller can see */
    IR_FUNC_MUST_INLINE =
        1 << 11, /* it or a callee has images or splices, or lends its variables */
    IR_FUNC_KEEPS_DENORMALS = 1 << 12, /* a kernel that options.flush_denormals leaves out */
};

struct ir_func {
    const char *name;
    uint32_t flags; /* enum ir_func_flag bits */
    uint32_t word_offset;
    /* Null unless it is an entry point. Nothing calls one: the reader makes a second, plain
     * function of a kernel that is also called. */
    struct ir_kernel *kernel;
    /* Aggregates are split into scalars, or go through a pointer to a slot of the caller. */
    uint8_t *param_types, *result_types; /* enum ir_type; a kernel has neither */
    uint32_t param_count, result_count;
    uint32_t call_sites;   /* in the whole module, as it was read */
    uint32_t inline_depth; /* how often its innermost code has been copied into a caller */

    struct arena *arena;          /* that the vectors below grow in */
    VECTOR(struct ir_inst) insts; /* only leaves and those listed in a block exist */
    VECTOR(struct ir_block) blocks;
    index_vector pool;
    VECTOR(struct ir_extent) slots; /* private variables */
    index_vector lines;     /* with options.debug_lines, per value: index in module->lines, or 0 */
    struct ir_notes *notes; /* ir/debug/notes.h; null unless it has variables of the source */

    /* Kept by ir/build/tidy.h. */
    index_vector lists; /* holds the blocks' vectors */
    uint32_t leaf_end;  /* the first value that is no leaf */
    /* Which operations and types occur, so that passes can skip the function. */
    bool has_op[IR_OP_COUNT], has_type[IR_TUPLE + 1];
    uint32_t loop_count;
    bool is_folded; /* the last change was a rewrite (ir/build/rewrite.h) that left nothing to fold
                     */
};

struct ir_relocation {
    uint32_t offset_bytes; /* of an address in the initialiser */
    bool is_function;
    uint32_t target; /* ir_func_id or ir_global_id */
    int64_t addend;
    bool is_short; /* the address has 32 bits, not 64 */
};

struct ir_global {
    const char *name;      /* may be null */
    const char *host_name; /* from HostAccessINTEL; may be null */
    enum ir_space space;   /* global, constant or local */
    uint32_t size_bytes, alignment;
    const uint8_t *initialiser; /* null: zeros */
    VECTOR(struct ir_relocation) relocations;
    bool is_exported, is_imported;
    bool is_unread;        /* the reader has yet to fill in the initialiser */
    bool is_printf_string; /* only the host reads it */
};

/* A kernel that cannot be compiled, under options.keep_going. */
struct ir_refusal {
    enum failure failure;
    const char *message;
    struct location where;
};

/* Lives in ctx->module. Ids are stable: a deleted function leaves a null entry. */
struct ir_module {
    VECTOR(struct ir_func *) funcs;
    VECTOR(struct ir_global) globals;
    VECTOR(struct ir_source_line) lines; /* entry 0 means unknown */
    struct ir_source *source;            /* ir/debug/source.h; null without debug information */
    VECTOR(struct ir_refusal) refusals;
    uint64_t copy_budget;  /* instructions that inlining and unrolling may still add by choice */
    uint32_t *builtin_ids; /* what builtins/ has imported so far */
    uint32_t constant_samplers; /* a bit for each of IR_SAMPLER_STATES that the program declares */
};

static inline struct ir_inst *ir_inst(const struct ir_func *func, ir_value value)
{
    return &func->insts.items[value];
}

static inline struct ir_block *ir_block(const struct ir_func *func, ir_block_id id)
{
    return &func->blocks.items[id];
}

static inline enum ir_type ir_type_of(const struct ir_func *func, ir_value value)
{
    return (enum ir_type)ir_inst(func, value)->type;
}

static inline bool ir_is_const(const struct ir_func *func, ir_value value)
{
    return ir_inst(func, value)->op == IR_CONST;
}

struct ir_args {
    ir_value *items; /* the optional ones of WORKITEM and ATOMIC may be IR_NONE */
    uint32_t count;
};

static inline struct ir_args ir_args(const struct ir_func *func, ir_value value)
{
    struct ir_inst *inst = ir_inst(func, value);
    const uint32_t count = ir_op_infos[inst->op].arg_count;

    if (count != IR_POOLED)
        return (struct ir_args){inst->args, count};
    if (inst->pooled.count == 0)
        return (struct ir_args){inst->args, 0};
    return (struct ir_args){func->pool.items + inst->pooled.first, inst->pooled.count};
}

/* A filter for sweeps that look for a few operands: false if all have 0 in a table per value. */
static inline bool ir_may_use(const struct ir_inst *inst, const uint32_t *table)
{
    const ir_value *args = inst->args;

    return ir_op_infos[inst->op].arg_count == IR_POOLED ||
           (table[args[0]] | table[args[1]] | table[args[2]] | table[args[3]]) != 0;
}

static inline bool ir_func_has_op(const struct ir_func *func, enum ir_op op)
{
    return func->has_op[op];
}

/* Whether it is a stack call, makes one that names no such function, or may overflow. */
static inline bool ir_func_needs_stack(const struct ir_func *func)
{
    return func->flags & (IR_FUNC_STACK_CALL | IR_FUNC_DECLARATION) ||
           ir_func_has_op(func, IR_CALL_INDIRECT) || ir_func_has_op(func, IR_CHECK_STACK);
}

/* Whether it calls through a pointer, or into another binary. */
static inline bool ir_calls_outside(const struct ir_module *module, const struct ir_inst *inst)
{
    return inst->op == IR_CALL_INDIRECT ||
           (inst->op == IR_CALL &&
            module->funcs.items[inst->imm.ref.index]->flags & IR_FUNC_DECLARATION);
}

bool ir_func_has_class(const struct ir_func *func, enum ir_op_class op_class);

static inline bool ir_func_has_type(const struct ir_func *func, enum ir_type type)
{
    return func->has_type[type];
}

static inline ir_value ir_terminator(const struct ir_func *func, ir_block_id block)
{
    return vector_last(&ir_block(func, block)->insts);
}

static inline uint32_t ir_phi_count(const struct ir_func *func, ir_block_id block)
{
    const index_vector *insts = &ir_block(func, block)->insts;
    uint32_t count = 0;

    while (count < insts->count && ir_inst(func, insts->items[count])->op == IR_PHI)
        count++;
    return count;
}

static inline bool ir_type_is_float(enum ir_type type)
{
    return type >= IR_F16 && type <= IR_F64;
}

static inline bool ir_type_is_integer(enum ir_type type)
{
    return type >= IR_I8 && type <= IR_I64;
}

static inline uint32_t ir_type_bits(enum ir_type type)
{
    static const uint8_t bits[IR_TUPLE + 1] = {
        [IR_BOOL] = 1, [IR_I8] = 8,   [IR_I16] = 16, [IR_I32] = 32,
        [IR_I64] = 64, [IR_F16] = 16, [IR_F32] = 32, [IR_F64] = 64,
    };

    return bits[type];
}

static inline uint32_t ir_type_bytes(enum ir_type type)
{
    return (ir_type_bits(type) + 7) / 8;
}

static inline enum ir_type ir_integer_type(uint32_t size_bytes)
{
    return (enum ir_type)(IR_I8 + lowest_bit(size_bytes));
}

static inline enum ir_type ir_pointer_type(enum ir_space space)
{
    return space == IR_SPACE_GLOBAL || space == IR_SPACE_CONSTANT || space == IR_SPACE_GENERIC
               ? IR_I64
               : IR_I32;
}

static inline bool ir_is_access(const struct ir_inst *inst)
{
    return ir_op_is(inst->op, IR_CLASS_ACCESS);
}

static inline bool ir_is_load(enum ir_op op)
{
    return op == IR_LOAD || op == IR_BLOCK_LOAD;
}

static inline bool ir_is_store(enum ir_op op)
{
    return op == IR_STORE || op == IR_BLOCK_STORE;
}

static inline bool ir_is_block_access(enum ir_op op)
{
    return op == IR_BLOCK_LOAD || op == IR_BLOCK_STORE;
}

static inline uint32_t ir_access_bytes(struct ir_access access)
{
    return access.count * ir_type_bytes(access.element);
}

/* Returns a function with an empty entry block, not yet in any module. */
struct ir_func *ir_func_new(struct arena *arena, const char *name);
ir_func_id ir_module_add_func(struct context *ctx, struct ir_module *module, struct ir_func *func);
ir_block_id ir_add_block(struct ir_func *func);
/* Returns the slot's index. */
uint32_t ir_add_slot(struct ir_func *func, uint32_t size_bytes, uint32_t alignment);
/* For passes that edit in place. The new value is in no block's list yet, and is not folded or
 * interned. `args` is for pooled operations; null leaves them IR_NONE. */
ir_value ir_add_inst(struct ir_func *func, struct ir_inst inst, const ir_value *args,
                     uint32_t arg_count);
/* Adds the instruction at the end of `inst.block`. */
ir_value ir_append(struct ir_func *func, struct ir_inst inst, const ir_value *args,
                   uint32_t arg_count);
void ir_add_edge(struct ir_func *func, ir_block_id from, ir_block_id to);
/* Where `pred` stands among the predecessors, and so among each phi's operands. */
uint32_t ir_pred_index(const struct ir_func *func, ir_block_id block, ir_block_id pred);

/* A CONST or an UNDEF, for passes that edit without the builder. */
static inline ir_value ir_add_leaf(struct ir_func *func, enum ir_op op, uint8_t type, uint64_t bits)
{
    return ir_add_inst(func, (struct ir_inst){.op = (uint8_t)op, .type = type, .imm.bits = bits},
                       NULL, 0);
}

static inline uint64_t ir_float_one(enum ir_type type)
{
    return type == IR_F16 ? 0x3c00 : type == IR_F32 ? 0x3f800000 : UINT64_C(0x3ff0000000000000);
}

#endif

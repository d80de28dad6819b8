/* One SPIR-V module, indexed: its ids, types, constants and symbols. Function bodies stay words
 * until something reaches them. */
#ifndef FRONTEND_SPIRV_MODULE_H
#define FRONTEND_SPIRV_MODULE_H

#include "base/bits.h"
#include "frontend_spirv/limits.h"
#include "frontend_spirv/module/names.h"
#include "frontend_spirv/module/types.h"
#include "frontend_spirv/reader.h"
#include "frontend_spirv/spirv.h"

struct spirv_program;

enum { SPIRV_HEADER_WORDS = 5 };
/* Word 1 of an instruction with a result is its type, and word 2 its id. */
enum { RESULT_TYPE = 1, RESULT_ID = 2, OPERAND_0 = 3, OPERAND_1, OPERAND_2, OPERAND_3 };

/* A copy of an instruction's first word, unpacked. Word 0 is that word, as in the specification. */
struct spirv_inst {
    const uint32_t *words;
    uint32_t word_count;
    uint32_t opcode;
};

enum spirv_id_kind {
    ID_UNDEFINED,
    ID_TYPE,            /* index: into `types` */
    ID_FORWARD_POINTER, /* the same, until its OpTypePointer */
    ID_CONSTANT,        /* index: into `constants` */
    ID_SYMBOL,          /* index: into `symbols` */
    ID_STRING,          /* index: its word offset */
    ID_INSTRUCTION_SET, /* index: an enum spirv_instruction_set; its import names it */
    ID_DEBUG_INFO,      /* index: its word offset */
    ID_OTHER,           /* declared, but never an operand that we read */
    ID_VALUE,           /* index: into the values of the function being read */
    ID_LABEL,           /* index: into its blocks */
};

enum spirv_instruction_set {
    SET_OPENCL,
    SET_OPENCL_DEBUG,
    SET_SHADER_DEBUG,
    SET_IGNORED,
    SET_REFUSED
};

enum spirv_decoration {
    DECORATED_NO_SIGNED_WRAP = 1 << 0,
    DECORATED_NO_UNSIGNED_WRAP = 1 << 1,
    DECORATED_SATURATED = 1 << 2,
    DECORATED_NO_CONTRACTION = 1 << 3,
    DECORATED_CONSTANT = 1 << 4,
    DECORATED_PACKED = 1 << 5,
    DECORATED_BY_VALUE = 1 << 6,
    DECORATED_RESTRICT = 1 << 7,
    DECORATED_NO_WRITE = 1 << 8,
    DECORATED_REFERENCED_INDIRECTLY = 1 << 9,
    DECORATED_ESIMD = 1 << 10,
    DECORATED_MAX_ERROR = 1 << 11, /* `name` holds that float instead */
    DECORATED_ROUNDING = 1 << 12,  /* `rounding` is set */
    DECORATED_FAST_MATH = 1 << 13, /* `fast_math` is set */
    DECORATED_SPEC_ID = 1 << 14,   /* `name` holds the SpecId instead */
    DECORATED_VOLATILE = 1 << 15,  /* of a structure: one of its members is */
    DECORATED_ALIGNMENT = 1 << 16, /* `alignment_log2` is set */
    /* Not decorations: how many words a literal of its type has past the first, for OpSwitch. */
    DECORATED_EXTRA_WORD = 1 << 17,
    DECORATED_EXTRA_WORDS = 3 * DECORATED_EXTRA_WORD,
    DECORATED_FROM_INTEGER = 1 << 19, /* nor this: a type that OpConvertUToPtr gives */
    DECORATED_SATURATED_FLOAT = 1 << 28,
};

enum spirv_fast_math {
    FAST_NO_NANS = 1 << 0,
    FAST_NO_INFINITIES = 1 << 1,
    FAST_NO_SIGNED_ZEROS = 1 << 2,
    FAST_RECIPROCAL = 1 << 3,
    FAST_CONTRACT = 1 << 4,
    FAST_REASSOCIATE = 1 << 5,
};

struct spirv_id {
    uint32_t index;
    uint32_t name;        /* the word offset of its OpName, or 0 */
    uint32_t decorations; /* enum spirv_decoration */
    uint8_t kind;         /* an enum spirv_id_kind */
    uint8_t rounding;     /* a SpvFPRoundingMode */
    uint8_t fast_math;    /* enum spirv_fast_math */
    uint8_t alignment_log2;
};

enum spirv_constant_kind {
    CONSTANT_SCALAR,
    CONSTANT_NULL,
    CONSTANT_UNDEFINED,
    CONSTANT_COMPOSITE,
    CONSTANT_SAMPLER,
    CONSTANT_FUNCTION_POINTER,
    CONSTANT_EXPRESSION, /* OpSpecConstantOp, evaluated by reading it as an instruction */
};

/* The value that a module-level id has in the function being read. */
struct spirv_cached_value {
    uint32_t epoch;
    uint32_t index;
};

struct spirv_constant {
    const struct spirv_type *type;
    enum spirv_constant_kind kind;
    uint32_t offset;
    union {
        uint64_t bits;
        const uint32_t *parts; /* ids, `type->count` of them */
    };
    uint64_t high_bits; /* of an integer wider than 64 */
    struct spirv_cached_value cached;
    uint32_t task; /* 1 + the task that lays it out in memory, or 0 */
};

enum spirv_linkage { LINKAGE_NONE, LINKAGE_EXPORT, LINKAGE_IMPORT, LINKAGE_ONCE };

enum { SPIRV_FLOAT_WIDTHS = 3 /* half, float and double */ };
enum spirv_denormals { DENORMALS_INHERITED, DENORMALS_KEPT, DENORMALS_FLUSHED };

/* What a function's decorations and execution modes ask for. */
struct spirv_float_modes {
    bool has_rounding[SPIRV_FLOAT_WIDTHS];
    uint8_t roundings[SPIRV_FLOAT_WIDTHS]; /* enum math_rounding */
    uint8_t denormals[SPIRV_FLOAT_WIDTHS]; /* enum spirv_denormals */
    bool is_alternative;
};

/* A function or a program-scope variable. */
struct spirv_symbol {
    struct spirv_module *module;
    uint32_t id;
    uint32_t offset, end_offset;
    bool is_function;
    bool has_body;
    bool is_builtin; /* a variable with a BuiltIn decoration */
    enum spirv_linkage linkage;
    uint32_t builtin;
    uint32_t builtin_row; /* 1 + its index in the program's `builtins`, once it is used */
    bool has_escaped;     /* its address, that is */
    const char *link_name;
    const char *host_name;
    bool is_written_by_host;
    uint32_t first_mode; /* 1 + an index into `modes`, or 0 */
    struct spirv_float_modes float_modes;

    struct spirv_symbol *definition; /* what a use of it means, which may be an import */
    struct spirv_symbol *duplicate;  /* another definition with the same name */
    uint32_t task;                   /* 1 + its index in the program's tasks, once it is reached */
    uint32_t first_variant;          /* likewise, of a copy for another environment */
    bool is_kernel_body;             /* an entry point, or the function that one merely calls */
    bool is_invoke_simd;             /* DPC++'s built-in function */
    uint8_t invoked_widths;          /* see esimd/invoke.c */
    struct spirv_cached_value cached;
};

struct spirv_entry_point {
    const char *name;
    uint32_t function_id;
    uint32_t offset;
};

struct spirv_mode {
    uint32_t offset;
    uint32_t next; /* as `first_mode` */
};

struct spirv_module {
    struct context *ctx;
    struct spirv_program *program;
    struct arena *arena; /* lasts until all modules are read */
    const char *name;    /* for messages; null if it is the only input */
    const uint32_t *words;
    uint32_t word_count;
    uint32_t id_bound;
    struct spirv_id *ids;

    index_vector declarations;     /* word offsets of types and constants, in order */
    index_vector strings;          /* word offsets */
    index_vector layouts;          /* word offsets of Offset and ArrayStride decorations */
    index_vector alignments_by_id; /* word offsets of AlignmentId decorations */
    struct spirv_cache_controls *cache_controls; /* per id; null if there are none */
    union spirv_debug_id *debug_ids; /* per id; null unless debug instructions are being read */
    VECTOR(struct spirv_type *) types;
    VECTOR(struct spirv_constant) constants;
    VECTOR(struct spirv_symbol) symbols;
    VECTOR(struct spirv_entry_point) entry_points;
    VECTOR(struct spirv_mode) modes;
    struct spirv_names argument_strings; /* indexed when a kernel first needs it */
    /* For messages: what it declares and we do not support, as a clause. Null if nothing. */
    const char *lacking;
    bool has_function_pointers; /* it declares the capability */
    /* Bit s is for enum ir_space s: the local or private pointers that the program may make of
     * integers. They hold 64 bits, of which an address needs only 32. */
    uint8_t wide_spaces;
    bool is_32_bit; /* its pointers take 4 bytes of memory, and in the IR what they always do */
    bool has_pointers_from_integers, has_pointer_vectors;
    bool has_variable_arrays, has_image_handles; /* it declares the capability */
    bool has_float_controls2; /* the capability, under which FPFastMathMode says all that is allowed
                               */
    bool has_emitted_constants; /* some constant or variable takes instructions to compute */
};

/* ---- errors.c. Each names the module and the instruction at ctx->where.word_offset. ---- */

_Noreturn void spirv_invalid(const struct spirv_module *module, const char *format, ...)
    PRINTF_LIKE(2);
_Noreturn void spirv_unsupported(const struct spirv_module *module, const char *format, ...)
    PRINTF_LIKE(2);
_Noreturn void spirv_over_limit(const struct spirv_module *module, const char *format, ...)
    PRINTF_LIKE(2);
/* For an opcode that is out of place, refused or unknown. */
_Noreturn void spirv_refuse_opcode(const struct spirv_module *module, uint32_t opcode);

/* ---- Instructions and operands ---- */

/* The offset is that of an instruction that the index has seen, so its length is sound. */
static inline struct spirv_inst spirv_inst_at(const struct spirv_module *module, uint32_t offset)
{
    const uint32_t *words = module->words + offset;

    return (struct spirv_inst){words, *words >> SpvWordCountShift, *words & SpvOpCodeMask};
}

/* The same, and errors now point at it. */
static inline struct spirv_inst spirv_visit(const struct spirv_module *module, uint32_t offset)
{
    module->ctx->where.word_offset = offset;
    return spirv_inst_at(module, offset);
}

static inline uint32_t spirv_word(const struct spirv_module *module, struct spirv_inst inst,
                                  uint32_t index)
{
    if (index >= inst.word_count)
        spirv_invalid(module, "an operand is missing");
    return inst.words[index];
}

static inline struct spirv_id *spirv_id(const struct spirv_module *module, uint32_t id)
{
    if (id == 0 || id >= module->id_bound)
        spirv_invalid(module, "%%%u is outside the id bound %u", id, module->id_bound);
    return &module->ids[id];
}

static inline void spirv_define(struct spirv_module *module, uint32_t id, enum spirv_id_kind kind,
                                uint32_t index)
{
    struct spirv_id *record = spirv_id(module, id);

    if (record->kind != ID_UNDEFINED)
        spirv_invalid(module, "%%%u is defined twice", id);
    record->kind = (uint8_t)kind;
    record->index = index;
}

/* Whether the instruction belongs to an extended set that does not change what the code does. */
static inline bool spirv_is_debug_info(const struct spirv_module *module, struct spirv_inst inst)
{
    if (inst.opcode != SpvOpExtInst && inst.opcode != SpvOpExtInstWithForwardRefsKHR)
        return false;
    const struct spirv_id *set = spirv_id(module, spirv_word(module, inst, 3));

    return set->kind == ID_INSTRUCTION_SET && set->index != SET_OPENCL && set->index != SET_REFUSED;
}

/* ---- cache_controls.c ---- */

void spirv_decorate_cache_control(struct spirv_module *module, struct spirv_inst inst);
/* What the pointer's decorations ask of a load or a store through it. */
enum ir_caching spirv_caching(const struct spirv_module *module, uint32_t pointer_id,
                              bool is_store);

/* ---- header.c, support.c, index.c ---- */

void spirv_read_header(struct spirv_module *module, const struct spirv_input *input);
/* Whether nothing follows but the zeros and line ends that tools leave after a module. */
bool spirv_ends_at(const struct spirv_module *module, uint32_t offset);
void spirv_note_capability(struct spirv_module *module, uint32_t capability);
void spirv_note_extension(struct spirv_module *module, const char *name);
/* Names, in the plural, what an opcode that we refuse belongs to; null for other opcodes. */
const char *spirv_refused_feature(uint32_t opcode);

/* Checks the header and finds the symbols, entry points, decorations and declarations. */
void spirv_index_module(struct spirv_module *module, struct context *ctx,
                        const struct spirv_input *input, bool is_one_of_several);
/* Visits the instruction, and fails unless it lies within the module. */
struct spirv_inst spirv_checked_inst(const struct spirv_module *module, uint32_t offset);
/* Returns the literal string at word `*index`, and moves `*index` past it. */
const char *spirv_string(const struct spirv_module *module, struct spirv_inst inst,
                         uint32_t *index);
/* Returns the text of an OpString, or null if the id is something else. */
const char *spirv_string_of(const struct spirv_module *module, uint32_t id);
/* Returns what OpName calls the id, or null. */
const char *spirv_debug_name(const struct spirv_module *module, uint32_t id);
struct spirv_symbol *spirv_function_symbol(const struct spirv_module *module, uint32_t id);

/* ---- specialization.c ---- */

/* Gives a scalar constant the value that the caller set for this module, if any. */
void spirv_specialise(const struct spirv_module *module, uint32_t id,
                      struct spirv_constant *constant);

/* ---- decorations.c ---- */

/* Returns false for a decoration of a symbol, which must wait until the symbols are known. */
bool spirv_decorate(struct spirv_module *module, struct spirv_inst inst);
void spirv_decorate_symbol(struct spirv_module *module, struct spirv_inst inst);
void spirv_decorate_from_group(struct spirv_module *module, struct spirv_inst inst);
void spirv_decorate_member(struct spirv_module *module, struct spirv_inst inst);
/* Needs the types. Refuses an explicit layout that is not OpenCL's. */
void spirv_check_layouts(const struct spirv_module *module);
/* Needs the constants. */
void spirv_apply_alignments_by_id(struct spirv_module *module);

/* ---- floats/modes.c ---- */

void spirv_decorate_float_mode(struct spirv_symbol *function, uint32_t decoration, uint32_t bits,
                               uint32_t mode);

/* ---- declarations.c ---- */

/* Decodes and checks the types and constants, with the caller's specialization. */
void spirv_read_declarations(struct spirv_module *module);
/* Returns the operands from word `first` on, joined with those of the instructions that
 * continue this one. */
const uint32_t *spirv_continued_operands(struct spirv_module *module, struct spirv_inst inst,
                                         uint32_t first, uint32_t *count);
/* Gives a scalar constant those of the bits that its type has room for. */
void spirv_set_bits(struct spirv_constant *constant, uint64_t low, uint64_t high);
/* How many of an OpSpecConstantOp's operands, from word 4 on, are ids. */
uint32_t spirv_expression_id_count(struct spirv_inst inst);
/* The type of a constant or program-scope variable. */
const struct spirv_type *spirv_global_type(const struct spirv_module *module, uint32_t id);

struct spirv_variable {
    const struct spirv_type *pointer_type;
    const struct spirv_type *type;
    uint32_t initialiser; /* an id, or 0 */
    uint32_t alignment;
};

/* Decodes OpVariable or OpUntypedVariableKHR. */
struct spirv_variable spirv_decode_variable(const struct spirv_module *module,
                                            struct spirv_inst inst);

static inline struct spirv_variable spirv_variable_of(const struct spirv_symbol *symbol)
{
    return spirv_decode_variable(symbol->module, spirv_inst_at(symbol->module, symbol->offset));
}

/* ---- constants.c ---- */

/* The value of an integer constant, zero-extended; UINT64_MAX if it is larger. */
uint64_t spirv_constant_integer(struct spirv_module *module, uint32_t id);

/* ---- link.c ---- */

/* Sets the `definition` and `duplicate` of every symbol. */
void spirv_link(struct context *ctx, struct spirv_module *modules, uint32_t module_count);
/* Returns what a use of the symbol means, after checking that it is defined once, with the same
 * type. Returns null if it is not defined at all. */
struct spirv_symbol *spirv_resolve(struct spirv_symbol *symbol);
/* The best name that it has, or else its id, as in "%12". */
const char *spirv_symbol_name(const struct spirv_symbol *symbol);
const struct spirv_type *spirv_function_type(const struct spirv_symbol *function);

#endif

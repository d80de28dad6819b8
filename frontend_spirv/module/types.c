/* Declares types. One that we lack is recorded, and refused only when reachable code uses it. */
#include "frontend_spirv/matrix/cooperative.h"

enum { TYPE_ID = 1, HANDLE_BYTES = 8 };

static void add_to_shape(struct spirv_type *type, uint64_t feature)
{
    const uint64_t mixed = (type->shape + feature + 1) * UINT64_C(0x9e3779b97f4a7c15);

    type->shape = (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    type->shape ^= type->shape >> 32;
}

static void make_scalar(struct spirv_type *type, enum spirv_type_kind kind, enum ir_type scalar,
                        uint32_t size_bytes)
{
    type->kind = kind;
    type->scalar = scalar;
    type->bits = ir_type_bits(scalar);
    type->count = type->scalar_count = 1;
    type->element = type;
    type->size_bytes = type->alignment = size_bytes;
    type->is_sized = true;
    add_to_shape(type, scalar);
}

static void make_refused(struct spirv_type *type, const char *what)
{
    make_scalar(type, TYPE_OPAQUE, IR_I64, HANDLE_BYTES);
    type->refused = what;
}

/* LLVM aligns an integer as the next usual one, or as the largest, and pads it to that. */
static void make_odd_integer(struct spirv_type *type, uint32_t bits)
{
    make_scalar(type, TYPE_ODD_INT, spirv_container(bits),
                next_power_of_two(divide_rounding_up(bits, 8)));
    type->bits = bits;
    type->scalar_count = divide_rounding_up(bits, 64);
    type->alignment = min_u32(type->alignment, 8);
    add_to_shape(type, bits);
}

static void declare_small_float(struct spirv_type *type, uint32_t bits, uint32_t encoding)
{
    static const struct {
        uint16_t encoding;
        uint8_t bits, format;
    } encodings[] = {
        {SpvFPEncodingBFloat16KHR, 16, FORMAT_BFLOAT16},
        {SpvFPEncodingFloat8E4M3EXT, 8, FORMAT_E4M3},
        {SpvFPEncodingFloat8E5M2EXT, 8, FORMAT_E5M2},
        {SpvFPEncodingFloat4E2M1EXT, 4, FORMAT_E2M1},
        {SpvFPEncodingFloat4E2M1INTEL, 4, FORMAT_E2M1},
    };

    for (uint32_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].encoding != encoding || encodings[i].bits != bits)
            continue;
        make_scalar(type, TYPE_SMALL_FLOAT, spirv_container(bits), divide_rounding_up(bits, 8));
        type->bits = bits;
        type->format = encodings[i].format;
        add_to_shape(type, type->format);
        return;
    }
    make_refused(type, "float encodings other than bfloat16, E4M3, E5M2 and E2M1");
}

static void declare_number(struct spirv_module *module, struct spirv_inst inst,
                           struct spirv_type *type)
{
    const uint32_t bits = spirv_word(module, inst, 2);
    const bool is_usual = bits == 16 || bits == 32 || bits == 64;

    if (inst.opcode == SpvOpTypeInt && (is_usual || bits == 8))
        make_scalar(type, TYPE_INT, ir_integer_type(bits / 8), bits / 8);
    else if (inst.opcode == SpvOpTypeInt && bits >= 1 && bits <= SPIRV_MAX_INTEGER_BITS)
        make_odd_integer(type, bits);
    else if (inst.opcode == SpvOpTypeInt)
        make_refused(type, "integers of no bits, or of more than 128,");
    else if (inst.word_count > 3)
        declare_small_float(type, bits, inst.words[3]);
    else if (is_usual)
        make_scalar(type, TYPE_FLOAT, bits == 16 ? IR_F16 : bits == 32 ? IR_F32 : IR_F64, bits / 8);
    else
        make_refused(type, "floating-point types other than half, float and double");
}

/* Returns the type, after passing on what its container inherits. */
static const struct spirv_type *include(struct spirv_module *module, struct spirv_type *container,
                                        uint32_t id)
{
    const struct spirv_type *part = spirv_any_type(module, id);

    if (part->depth >= SPIRV_MAX_TYPE_DEPTH)
        spirv_over_limit(module, "types are nested deeper than the limit of %u",
                         SPIRV_MAX_TYPE_DEPTH);
    container->depth = max_u32(container->depth, part->depth + 1);
    if (!container->refused)
        container->refused = part->refused;
    container->has_matrix |= part->has_matrix;
    add_to_shape(container, part->shape);
    return part;
}

static const struct spirv_type *include_sized(struct spirv_module *module,
                                              struct spirv_type *container, uint32_t id)
{
    const struct spirv_type *part = include(module, container, id);

    if (!part->is_sized)
        spirv_invalid(module, "the type %%%u has no size", id);
    return part;
}

static uint32_t saturate(uint64_t count)
{
    return count > UINT32_MAX ? UINT32_MAX : (uint32_t)count;
}

static _Noreturn void refuse_size(const struct spirv_module *module)
{
    spirv_over_limit(module, "the type is larger than the limit of 2^%u bytes or 2^32 elements",
                     highest_bit(SPIRV_MAX_TYPE_BYTES));
}

static void declare_vector(struct spirv_module *module, struct spirv_inst inst,
                           struct spirv_type *type)
{
    const struct spirv_type *element = include_sized(module, type, spirv_word(module, inst, 2));
    const uint32_t operand = spirv_word(module, inst, 3);
    const uint64_t count =
        inst.opcode == SpvOpTypeVector ? operand : spirv_constant_integer(module, operand);
    /* As in LLVM, odd integers lie in a vector with no bits between them. */
    const uint64_t component_bits =
        spirv_has_odd_width(element) ? element->bits : 8 * element->size_bytes;

    if (element->refused)
        make_refused(type, element->refused);
    else if (count == 0 || count > SPIRV_MAX_VALUE_SCALARS ||
             count * component_bits > 8 * SPIRV_MAX_ALIGNMENT)
        make_refused(type, "vectors of no components, or of more than 16384 or 64 KiB,");
    if (type->refused)
        return;
    if (element->kind == TYPE_VECTOR ||
        (element->kind != TYPE_BOOL && element->kind != TYPE_POINTER &&
         !spirv_has_integers(element) && !spirv_has_floats(element)))
        spirv_invalid(module, "a vector's components must be scalars");
    make_scalar(type, TYPE_VECTOR, element->scalar,
                next_power_of_two(divide_rounding_up((uint32_t)(count * component_bits), 8)));
    type->element = element;
    type->bits = element->bits;
    type->format = element->format;
    module->has_pointer_vectors |= element->kind == TYPE_POINTER;
    type->count = (uint32_t)count;
    type->scalar_count = type->count * element->scalar_count;
}

static void declare_array(struct spirv_module *module, struct spirv_inst inst,
                          struct spirv_type *type)
{
    const struct spirv_type *element = include_sized(module, type, spirv_word(module, inst, 2));
    const uint64_t count = inst.opcode == SpvOpTypeArray
                               ? spirv_constant_integer(module, spirv_word(module, inst, 3))
                               : 0;

    if (count > UINT32_MAX || (count > 0 && element->size_bytes > SPIRV_MAX_TYPE_BYTES / count))
        refuse_size(module);
    type->kind = TYPE_ARRAY;
    type->element = element;
    type->count = (uint32_t)count;
    type->size_bytes = element->size_bytes * count;
    type->alignment = element->alignment;
    type->scalar_count = saturate(element->scalar_count * count);
    type->is_sized = true;
}

static void declare_struct(struct spirv_module *module, struct spirv_inst inst,
                           struct spirv_type *type)
{
    const uint32_t *ids = spirv_continued_operands(module, inst, 2, &type->count);
    struct spirv_member *members = arena_array(module->arena, struct spirv_member, type->count);

    type->is_packed = spirv_id(module, type->id)->decorations & DECORATED_PACKED;
    add_to_shape(type, type->is_packed);
    for (uint32_t i = 0; i < type->count; i++) {
        const struct spirv_type *member = include_sized(module, type, ids[i]);
        const uint32_t alignment = type->is_packed ? 1 : member->alignment;

        members[i] = (struct spirv_member){member, align_u64(type->size_bytes, alignment),
                                           type->scalar_count};
        type->size_bytes = members[i].offset_bytes + member->size_bytes;
        type->alignment = max_u32(type->alignment, alignment);
        type->scalar_count = saturate((uint64_t)type->scalar_count + member->scalar_count);
        if (type->size_bytes > SPIRV_MAX_TYPE_BYTES)
            refuse_size(module);
    }
    type->kind = TYPE_STRUCT;
    type->members = members;
    type->size_bytes = align_u64(type->size_bytes, type->alignment);
    type->is_sized = true;
}

static void declare_function(struct spirv_module *module, struct spirv_inst inst,
                             struct spirv_type *type)
{
    type->kind = TYPE_FUNCTION;
    type->element = include(module, type, spirv_word(module, inst, 2));
    type->count = inst.word_count - 3;
    if (type->count > SPIRV_MAX_PARAMETERS)
        spirv_over_limit(module, "the function has more than the limit of %u parameters",
                         SPIRV_MAX_PARAMETERS);
    struct spirv_member *parameters = arena_array(module->arena, struct spirv_member, type->count);

    for (uint32_t i = 0; i < type->count; i++)
        parameters[i].type = include(module, type, inst.words[3 + i]);
    type->members = parameters;
}

static void declare_pointer(struct spirv_module *module, struct spirv_inst inst,
                            struct spirv_type *type)
{
    type->storage_class = spirv_word(module, inst, 2);
    switch (type->storage_class) {
    case SpvStorageClassFunction: type->space = IR_SPACE_PRIVATE; break;
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassDeviceOnlyINTEL:
    case SpvStorageClassHostOnlyINTEL: type->space = IR_SPACE_GLOBAL; break;
    case SpvStorageClassWorkgroup: type->space = IR_SPACE_LOCAL; break;
    case SpvStorageClassGeneric: type->space = IR_SPACE_GENERIC; break;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassInput:
    case SpvStorageClassCodeSectionINTEL: type->space = IR_SPACE_CONSTANT; break;
    default: make_refused(type, "storage classes that OpenCL lacks"); return;
    }
    if (inst.opcode == SpvOpTypePointer)
        type->pointee_id = spirv_word(module, inst, 3);
    make_scalar(type, TYPE_POINTER, ir_pointer_type(type->space),
                module->is_32_bit ? SPIRV_POINTER_BYTES / 2 : SPIRV_POINTER_BYTES);
    if (module->wide_spaces >> type->space & 1)
        type->scalar = IR_I64;
    add_to_shape(type, type->space);
}

static void declare_image(struct spirv_module *module, struct spirv_inst inst,
                          struct spirv_type *type)
{
    enum { DIMENSION = 3, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, ACCESS };

    spirv_word(module, inst, FORMAT);
    const uint32_t dimension = inst.words[DIMENSION];
    const uint32_t access =
        inst.word_count > ACCESS ? inst.words[ACCESS] : SpvAccessQualifierReadOnly;
    const struct spirv_image_type image = {(uint8_t)dimension, (uint8_t)access,
                                           inst.words[ARRAYED] != 0, inst.words[DEPTH] == 1,
                                           inst.words[MULTISAMPLED] != 0};

    if (access > SpvAccessQualifierReadWrite)
        spirv_invalid(module, "%u is not an access qualifier", access);
    if ((dimension > SpvDim3D && dimension != SpvDimBuffer) ||
        (image.is_array && dimension > SpvDim2D) ||
        ((image.is_depth || image.is_multisampled) && dimension != SpvDim2D)) {
        make_refused(type, "image shapes that OpenCL lacks");
    } else {
        make_scalar(type, TYPE_IMAGE, IR_I64, HANDLE_BYTES);
        type->image = image;
        add_to_shape(type, dimension << 3 | (uint32_t)image.is_multisampled << 2 |
                               (uint32_t)image.is_array << 1 | image.is_depth);
    }
}

static void declare_sampled_image(struct spirv_module *module, struct spirv_inst inst,
                                  struct spirv_type *type)
{
    const struct spirv_type *image = include(module, type, spirv_word(module, inst, 2));

    if (image->kind != TYPE_IMAGE && !image->refused)
        spirv_invalid(module, "%%%u is not an image type", image->id);
    make_scalar(type, TYPE_SAMPLED_IMAGE, IR_I64, HANDLE_BYTES);
    type->element = image;
    type->count = type->scalar_count = 2;
    type->size_bytes *= 2;
}

static void declare_matrix(struct spirv_module *module, struct spirv_inst inst,
                           struct spirv_type *type)
{
    make_scalar(type, TYPE_MATRIX, IR_I64, HANDLE_BYTES);
    type->element = include_sized(module, type, spirv_word(module, inst, 2));
    type->refused = spirv_shape_matrix(module, inst, type);
    add_to_shape(type, (uint32_t)type->matrix.use << 16 | (uint32_t)type->matrix.rows << 8 |
                           type->matrix.columns);
}

static bool declares_refused_type(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpTypeMatrix:
    case SpvOpTypeDeviceEvent:
    case SpvOpTypeReserveId:
    case SpvOpTypeQueue:
    case SpvOpTypePipe:
    case SpvOpTypePipeStorage:
    case SpvOpTypeNamedBarrier:
    case SpvOpTypeBufferSurfaceINTEL: return true;
    default: return opcode >= SpvOpTypeVmeImageINTEL && opcode <= SpvOpTypeAvcSicResultINTEL;
    }
}

static bool declares_type(uint32_t opcode)
{
    return (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeForwardPointer) ||
           opcode == SpvOpTypeUntypedPointerKHR || opcode == SpvOpTypeVectorIdEXT ||
           opcode == SpvOpTypeCooperativeMatrixKHR || opcode == SpvOpTypeJointMatrixINTEL ||
           declares_refused_type(opcode);
}

static void complete_forward_pointer(struct spirv_module *module, struct spirv_id *record,
                                     const struct spirv_type *pointer)
{
    struct spirv_type *forward = module->types.items[record->index];

    if (forward->storage_class != pointer->storage_class)
        spirv_invalid(module, "the storage class differs from that of the forward declaration");
    forward->pointee_id = pointer->pointee_id;
    record->kind = ID_TYPE;
}

bool spirv_declare_type(struct spirv_module *module, struct spirv_inst inst)
{
    if (!declares_type(inst.opcode))
        return false;
    struct spirv_type *type = arena_new(module->arena, struct spirv_type);
    struct spirv_id *record = spirv_id(module, spirv_word(module, inst, TYPE_ID));

    type->id = inst.words[TYPE_ID];
    type->alignment = 1;
    switch (inst.opcode) {
    case SpvOpTypeVoid: type->kind = TYPE_VOID; break;
    case SpvOpTypeOpaque: type->kind = TYPE_OPAQUE; break;
    case SpvOpTypeBool: make_scalar(type, TYPE_BOOL, IR_BOOL, 1); break;
    case SpvOpTypeSampler: make_scalar(type, TYPE_SAMPLER, IR_I64, HANDLE_BYTES); break;
    case SpvOpTypeNamedBarrier: make_scalar(type, TYPE_NAMED_BARRIER, IR_I64, HANDLE_BYTES); break;
    case SpvOpTypeEvent: make_scalar(type, TYPE_EVENT, IR_I64, HANDLE_BYTES); break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: declare_number(module, inst, type); break;
    case SpvOpTypeVector:
    case SpvOpTypeVectorIdEXT: declare_vector(module, inst, type); break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: declare_array(module, inst, type); break;
    case SpvOpTypeStruct: declare_struct(module, inst, type); break;
    case SpvOpTypeFunction: declare_function(module, inst, type); break;
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeJointMatrixINTEL: declare_matrix(module, inst, type); break;
    case SpvOpTypeImage: declare_image(module, inst, type); break;
    case SpvOpTypeSampledImage: declare_sampled_image(module, inst, type); break;
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
    case SpvOpTypeForwardPointer: declare_pointer(module, inst, type); break;
    default: make_refused(type, spirv_refused_feature(inst.opcode));
    }
    add_to_shape(type, (uint64_t)type->count << 8 | type->kind);

    if (record->kind == ID_FORWARD_POINTER && inst.opcode == SpvOpTypePointer) {
        complete_forward_pointer(module, record, type);
    } else if (inst.opcode != SpvOpTypeForwardPointer || record->kind != ID_FORWARD_POINTER) {
        spirv_define(module, type->id,
                     inst.opcode == SpvOpTypeForwardPointer ? ID_FORWARD_POINTER : ID_TYPE,
                     module->types.count);
        vector_push(module->arena, &module->types, type);
    }
    return true;
}

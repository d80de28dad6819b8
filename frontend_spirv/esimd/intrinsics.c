/* Finds the handler of an llvm.genx intrinsic, and reads its arguments. */
#include "frontend_spirv/esimd/messages.h"

enum { MOST_NAME_BYTES = 40, OWORD_LOG2 = 4, HAS_CHANNELS = 1 << ESIMD_LAYOUT_SHIFT };

/* A name that ends in a dot stands for all that start so. */
static const struct {
    const char *name;
    esimd_handler *call;
    uint8_t detail;
} intrinsics[] = {
    {"rdregioni", esimd_read_region, 0},
    {"rdregionf", esimd_read_region, 0},
    {"wrregioni", esimd_write_region, 0},
    {"wrregionf", esimd_write_region, 0},
    {"lane.id", esimd_call_lane_id, 0},
    {"any", esimd_call_vote, false},
    {"all", esimd_call_vote, true},
    {"vload", esimd_call_vector_access, ESIMD_LOAD},
    {"vstore", esimd_call_vector_access, ESIMD_STORE},
    {"lsc.load.stateless", esimd_call_lsc, ESIMD_LOAD},
    {"lsc.load.slm", esimd_call_lsc, ESIMD_LOAD | ESIMD_SLM},
    {"lsc.load.merge.stateless", esimd_call_lsc, ESIMD_MERGE},
    {"lsc.load.merge.slm", esimd_call_lsc, ESIMD_MERGE | ESIMD_SLM},
    {"lsc.store.stateless", esimd_call_lsc, ESIMD_STORE},
    {"lsc.store.slm", esimd_call_lsc, ESIMD_STORE | ESIMD_SLM},
    {"lsc.prefetch.stateless", esimd_call_lsc, ESIMD_PREFETCH},
    {"lsc.xatomic.stateless", esimd_call_lsc_atomic, 0},
    {"lsc.xatomic.slm", esimd_call_lsc_atomic, ESIMD_SLM},
    {"svm.atomic.", esimd_call_atomic, 0},
    {"dword.atomic.", esimd_call_atomic, ESIMD_SURFACE},
    {"svm.gather", esimd_call_svm, ESIMD_MERGE},
    {"svm.scatter", esimd_call_svm, ESIMD_STORE},
    {"svm.gather4.scaled", esimd_call_svm_channels, ESIMD_MERGE},
    {"svm.scatter4.scaled", esimd_call_svm_channels, ESIMD_STORE},
    {"gather.masked.scaled2", esimd_call_scaled, ESIMD_LOAD | ESIMD_SURFACE},
    {"scatter.scaled", esimd_call_scaled, ESIMD_STORE | ESIMD_SURFACE},
    {"gather4.masked.scaled2", esimd_call_scaled, ESIMD_LOAD | ESIMD_SURFACE | HAS_CHANNELS},
    {"scatter4.scaled", esimd_call_scaled, ESIMD_STORE | ESIMD_SURFACE | HAS_CHANNELS},
    {"oword.ld.unaligned", esimd_call_owords, ESIMD_LOAD | ESIMD_SURFACE},
    {"oword.ld", esimd_call_owords, ESIMD_LOAD | ESIMD_SURFACE | OWORD_LOG2 << ESIMD_LAYOUT_SHIFT},
    {"oword.st", esimd_call_owords, ESIMD_STORE | ESIMD_SURFACE | OWORD_LOG2 << ESIMD_LAYOUT_SHIFT},
    {"media.ld", esimd_call_media_block, ESIMD_LOAD},
    {"media.st", esimd_call_media_block, ESIMD_STORE},
    {"fence", esimd_call_fence, 0},
    {"lsc.fence", esimd_call_lsc_fence, 0},
    {"barrier", esimd_call_barrier, false},
    {"sbarrier", esimd_call_barrier, true},
    {"nbarrier", esimd_call_named_barrier, 0},
    {"nbarrier.arrive", esimd_call_named_arrival, 0},
    {"dummy.mov", esimd_call_wait, 0},
    {"slm.init", esimd_call_slm_init, 0},
    {"dpas2", esimd_call_dpas, ESIMD_SUMS},
    {"dpas.nosrc0", esimd_call_dpas, 0},
    {"dpasw", esimd_call_dpas, ESIMD_SUMS | ESIMD_SPLIT},
    {"dpasw.nosrc0", esimd_call_dpas, ESIMD_SPLIT},
    {"lsc.load2d.stateless", esimd_call_2d, ESIMD_LOAD},
    {"lsc.store2d.stateless", esimd_call_2d, ESIMD_STORE},
    {"lsc.prefetch2d.stateless", esimd_call_2d, ESIMD_PREFETCH},
    {"lsc.load.2d.ugm.desc", esimd_call_2d_descriptor, ESIMD_MERGE},
    {"lsc.load.2d.ugm.desc.transpose", esimd_call_2d_descriptor,
     ESIMD_MERGE | IR_2D_TRANSPOSED << ESIMD_LAYOUT_SHIFT},
    {"lsc.load.2d.ugm.desc.vnni", esimd_call_2d_descriptor,
     ESIMD_MERGE | IR_2D_TRANSFORMED << ESIMD_LAYOUT_SHIFT},
    {"lsc.store.2d.ugm.desc", esimd_call_2d_descriptor, ESIMD_STORE},
    {"lsc.prefetch.2d.ugm.desc", esimd_call_2d_descriptor, ESIMD_PREFETCH},
};

/* The types that it is overloaded on follow its name: ".v16i32", ".f32". */
static size_t length_without_types(const char *name)
{
    size_t length = 0;

    while (name[length] &&
           !(name[length] == '.' && name[length + 1] && strchr("vifp", name[length + 1]) &&
             name[length + 2] >= '0' && name[length + 2] <= '9'))
        length++;
    return length;
}

bool esimd_call_intrinsic(struct esimd *esimd, struct spirv_inst inst, const char *name)
{
    char stem[MOST_NAME_BYTES] = {0};
    struct esimd_call call = {esimd, inst, stem, 0};

    if (!spirv_skip_prefix(&name, "llvm.genx."))
        return false;
    memcpy(stem, name, min_u32((uint32_t)length_without_types(name), sizeof stem - 1));
    for (uint32_t i = 0; i < COUNT_OF(intrinsics); i++) {
        const char *rest = stem;

        if (spirv_skip_prefix(&rest, intrinsics[i].name) && (!*rest || rest[-1] == '.')) {
            call.detail = intrinsics[i].detail;
            intrinsics[i].call(&call);
            return true;
        }
    }
    if (!esimd_call_arithmetic(&call))
        spirv_unsupported(esimd->reader->module,
                          "the ESIMD intrinsic llvm.genx.%s is not supported", stem);
    return true;
}

void esimd_require(const struct esimd_call *call, bool condition, const char *what)
{
    if (!condition)
        spirv_unsupported(call->esimd->reader->module,
                          "the ESIMD intrinsic llvm.genx.%s is not supported with %s", call->name,
                          what);
}

uint32_t esimd_argument_id(const struct esimd_call *call, uint32_t index)
{
    return spirv_word(call->esimd->reader->module, call->inst, CALL_ARGUMENTS + index);
}

struct esimd_vector esimd_argument(const struct esimd_call *call, uint32_t index)
{
    return esimd_operand(call->esimd, esimd_argument_id(call, index));
}

struct esimd_vector esimd_integers(const struct esimd_call *call, uint32_t index)
{
    const struct esimd_vector vector = esimd_argument(call, index);

    esimd_require(call, ir_type_is_integer(vector.type),
                  "addresses or offsets that are no integers");
    return vector;
}

struct esimd_vector esimd_mask(const struct esimd_call *call, uint32_t index, uint32_t count)
{
    struct esimd_vector mask = esimd_argument(call, index);
    uint32_t alike = 0;

    esimd_require(call, mask.type == IR_BOOL && (mask.count == 1 || mask.count == count),
                  "this predicate");
    while (alike < mask.count && mask.elements[alike] == *mask.elements)
        alike++;
    if (alike == mask.count && esimd_is_constant(call->esimd, *mask.elements))
        mask.count = 1;
    return mask;
}

ir_value esimd_integer(const struct esimd_call *call, uint32_t index, enum ir_type type)
{
    return spirv_integer_operand(call->esimd->reader, esimd_argument_id(call, index), type, false);
}

uint32_t esimd_constant(const struct esimd_call *call, uint32_t index)
{
    uint64_t number = 0;

    esimd_require(call,
                  spirv_is_known(call->esimd->reader, esimd_argument_id(call, index), &number),
                  "a variable in place of a constant");
    return (uint32_t)number;
}

struct esimd_vector esimd_blank_result(const struct esimd_call *call)
{
    const struct spirv_type *type = spirv_result_type(call->esimd->reader, call->inst);

    esimd_require(call, spirv_has_integers(type) || spirv_has_floats(type),
                  "a result of this type");
    ir_value *elements = esimd_room(call->esimd, type->count);
    const ir_value undefined = ir_undef(call->esimd->builder, type->scalar);

    for (uint32_t i = 0; i < type->count; i++)
        elements[i] = undefined;
    return (struct esimd_vector){elements, type->count, type->scalar};
}

/* Mutates SPIR-V by instructions, ids and types, so that most results are still valid and reach
 * the passes. A few mutations damage the module on purpose, to exercise the reader. */
#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "base/bits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/module_editor.h"

enum { TRIES = 64, MAX_COPIED_WORDS = 32, EXTENDED_NUMBER = 4 };

/* libFuzzer calls from one thread, and this is too large for the stack. */
static struct editor editor;
static uint64_t random_state;

static uint32_t below(uint32_t limit)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

#define ONE_OF(array) (array)[below(COUNT_OF(array))]

typedef bool test(const struct edited_inst *inst);

static const struct edited_inst *find(test *is_wanted)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        const struct edited_inst *inst = &editor.insts[below(editor.inst_count)];

        if (is_wanted(inst))
            return inst;
    }
    return NULL;
}

static uint32_t *words_of(const struct edited_inst *inst)
{
    return editor.words + inst->offset;
}

static bool is_any(const struct edited_inst *inst)
{
    return inst->word_count > 1;
}

static bool is_code(const struct edited_inst *inst)
{
    return inst->block && inst->opcode != SpvOpLabel && inst->word_count > inst->first_operand;
}

static bool is_branch(const struct edited_inst *inst)
{
    return inst->opcode >= SpvOpBranch && inst->opcode <= SpvOpSwitch && is_code(inst);
}

static bool is_movable(const struct edited_inst *inst)
{
    return is_code(inst) && inst->word_count <= MAX_COPIED_WORDS &&
           (inst->opcode < SpvOpPhi || inst->opcode > SpvOpUnreachable);
}

static bool is_computed(const struct edited_inst *inst)
{
    return is_code(inst) && inst->type;
}

static bool is_literal(const struct edited_inst *inst)
{
    return (inst->opcode == SpvOpConstant || inst->opcode == SpvOpSpecConstant) &&
           inst->word_count > 3;
}

static bool is_type(const struct edited_inst *inst)
{
    return inst->opcode >= SpvOpTypeVoid && inst->opcode <= SpvOpTypeEvent;
}

/* Stands in for dominance: the value is global, or earlier in the entry block or the same one. */
static bool is_available(const struct edited_inst *value, const struct edited_inst *user)
{
    const struct edited_inst *entry = value->function ? &editor.insts[value->function - 1] : NULL;

    if (!entry)
        return true;
    if (value->function != user->function || value >= user || value->opcode == SpvOpFunction)
        return false;
    while (entry < value && !entry->block)
        entry++;
    return value->block == user->block || value->block == entry->block;
}

/* Prefers what was computed shortly before. Returns 0 if there is nothing of the type. */
static uint32_t value_of_type(uint32_t type, const struct edited_inst *user)
{
    const uint32_t index = (uint32_t)(user - editor.insts);

    for (uint32_t i = 0; i < TRIES && index > 0; i++) {
        const struct edited_inst *value = user - 1 - below(below(2) ? min_u32(index, 24) : index);

        if (value->type == type && value->opcode != SpvOpFunction && is_available(value, user))
            return value->result;
    }
    return 0;
}

/* Returns null if the word is likely to be a literal. */
static const struct edited_inst *operand_at(const struct edited_inst *inst, uint32_t at)
{
    const uint32_t opcode = inst->opcode;
    const uint32_t end = opcode == SpvOpLoad || opcode == SpvOpCompositeExtract           ? 4
                         : opcode == SpvOpCompositeInsert || opcode == SpvOpVectorShuffle ? 5
                         : opcode == SpvOpStore || opcode == SpvOpSwitch                  ? 3
                         : opcode == SpvOpVariable                                        ? 0
                                                   : inst->word_count;
    const struct edited_inst *value = editor_definition(&editor, words_of(inst)[at]);

    if (at >= end || (opcode == SpvOpExtInst && at == EXTENDED_NUMBER))
        return NULL;
    return value && value->type && value->opcode != SpvOpFunction ? value : NULL;
}

static void replace_operand(void)
{
    const struct edited_inst *inst = find(is_code);

    if (!inst)
        return;
    const uint32_t at = inst->first_operand + below(inst->word_count - inst->first_operand);
    const struct edited_inst *old = operand_at(inst, at);
    const uint32_t id = old ? value_of_type(old->type, inst) : 0;

    if (id)
        words_of(inst)[at] = id;
}

/* Members of a family take the same operands, or nearly. */
struct family {
    uint16_t first, last, step;
};

static uint32_t relative_of(uint32_t member, const struct family *families, uint32_t count)
{
    const uint32_t start = below(count);

    for (uint32_t i = 0; i < count; i++) {
        const struct family family = families[(start + i) % count];

        if (member >= family.first && member <= family.last &&
            (member - family.first) % family.step == 0)
            return family.first +
                   family.step * below((uint32_t)(family.last - family.first) / family.step + 1);
    }
    return member;
}

static void change_operation(void)
{
    static const struct family opcodes[] = {
        {SpvOpIAdd, SpvOpUDiv, 2},
        {SpvOpIMul, SpvOpSDiv, 3},
        {SpvOpUDiv, SpvOpSDiv, 1},
        {SpvOpSDiv, SpvOpUMod, 2},
        {SpvOpUMod, SpvOpSMod, 1},
        {SpvOpIAdd, SpvOpBitwiseAnd, SpvOpBitwiseAnd - SpvOpIAdd},
        {SpvOpShiftRightLogical, SpvOpBitwiseAnd, 1},
        {SpvOpFAdd, SpvOpFMul, 2},
        {SpvOpFMul, SpvOpFDiv, 3},
        {SpvOpFDiv, SpvOpFRem, 4},
        {SpvOpFRem, SpvOpFMod, 1},
        {SpvOpConvertFToU, SpvOpConvertFToS, 1},
        {SpvOpConvertSToF, SpvOpConvertUToF, 1},
        {SpvOpUConvert, SpvOpSConvert, 1},
        {SpvOpUConvert, SpvOpSatConvertSToU, 5},
        {SpvOpSatConvertSToU, SpvOpSatConvertUToS, 1},
        {SpvOpIAddCarry, SpvOpSMulExtended, 1},
        {SpvOpAny, SpvOpAll, 1},
        {SpvOpIsNan, SpvOpSignBitSet, 1},
        {SpvOpLessOrGreater, SpvOpUnordered, 1},
        {SpvOpLogicalEqual, SpvOpLogicalAnd, 1},
        {SpvOpIEqual, SpvOpSLessThanEqual, 1},
        {SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual, 1},
        {SpvOpAtomicIAdd, SpvOpAtomicXor, 1},
        {SpvOpGroupUMin, SpvOpGroupSMin, 1},
        {SpvOpGroupUMin, SpvOpGroupUMax, 3},
        {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor, 1},
        {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleDown, 1},
        {SpvOpUCountLeadingZerosINTEL, SpvOpUMul32x16INTEL, 1},
        {SpvOpSDot, SpvOpSUDotAccSat, 1},
    };
    static const struct family functions[] = {
        {OpenCLstd_Acos, OpenCLstd_Sign, 1},
        {OpenCLstd_Distance, OpenCLstd_Fast_normalize, 1},
        {OpenCLstd_SAbs, OpenCLstd_UMul24, 1},
    };
    const struct edited_inst *inst = find(is_computed);

    if (inst && inst->opcode == SpvOpExtInst && inst->word_count > EXTENDED_NUMBER)
        words_of(inst)[EXTENDED_NUMBER] =
            relative_of(words_of(inst)[EXTENDED_NUMBER], functions, COUNT_OF(functions));
    else if (inst)
        *words_of(inst) = inst->word_count << SpvWordCountShift |
                          relative_of(inst->opcode, opcodes, COUNT_OF(opcodes));
    editor_index(&editor);
}

/* Makes some later instruction of the block use the value, so that it is not dead. */
static void put_to_use(const struct edited_inst *value)
{
    for (const struct edited_inst *user = value + 1;
         user < editor.insts + editor.inst_count && user->block == value->block; user++) {
        for (uint32_t at = user->first_operand; at < user->word_count; at++) {
            const struct edited_inst *old = operand_at(user, at);

            if (old && old->type == value->type && below(2)) {
                words_of(user)[at] = value->result;
                return;
            }
        }
    }
}

/* Copies an instruction to any other place, with operands that are available there. */
static void insert_copy(void)
{
    const struct edited_inst *model = find(is_movable), *place = find(is_code);
    uint32_t words[MAX_COPIED_WORDS];

    if (!model || !place || place->opcode == SpvOpPhi)
        return;
    memcpy(words, words_of(model), model->word_count * sizeof *words);
    for (uint32_t at = model->first_operand; at < model->word_count; at++) {
        const struct edited_inst *old = operand_at(model, at);

        if (old && old->function && (words[at] = value_of_type(old->type, place)) == 0)
            return;
    }
    const uint32_t id = model->type ? editor.words[BOUND_WORD]++ : 0;

    if (id)
        words[2] = id;
    editor_splice(&editor, place->offset, 0, words, model->word_count);
    if (editor_definition(&editor, id))
        put_to_use(editor_definition(&editor, id));
}

static void remove_instruction(void)
{
    const struct edited_inst *inst = find(is_movable);
    const uint32_t substitute = inst && inst->type ? value_of_type(inst->type, inst) : 0;

    if (!inst || (inst->result && !substitute))
        return;
    for (uint32_t i = 0; substitute && i < editor.inst_count; i++) {
        const struct edited_inst *user = &editor.insts[i];

        for (uint32_t at = user->first_operand; user->block && at < user->word_count; at++) {
            if (operand_at(user, at) == inst)
                words_of(user)[at] = substitute;
        }
    }
    editor_splice(&editor, inst->offset, inst->word_count, NULL, 0);
}

/* Makes loops, irreducible flow and unreachable blocks. */
static void retarget_branch(void)
{
    const struct edited_inst *branch = find(is_branch), *target = find(is_code);

    if (branch && target && target->function == branch->function) {
        const uint32_t at =
            branch->opcode == SpvOpBranchConditional ? 2 + below(2) : branch->word_count - 1;

        words_of(branch)[min_u32(at, branch->word_count - 1)] = target->block;
    }
}

static void change_literal(void)
{
    static const uint32_t edges[] = {
        0,          1,          2,          3,          7,          8,          16,
        31,         32,         33,         63,         64,         127,        128,
        255,        256,        0x3c00,     0x7fff,     0x8000,     0xffff,     0x10000,
        0x3f800000, 0x7f800000, 0x7fc00000, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    const struct edited_inst *inst = find(is_literal);

    if (inst)
        words_of(inst)[3 + below(inst->word_count - 3)] =
            below(4) ? ONE_OF(edges) : below(UINT32_MAX) >> below(32);
}

static void change_width(void)
{
    static const uint32_t widths[] = {8, 16, 32, 64}, lengths[] = {2, 3, 4, 8, 16};
    const struct edited_inst *type = find(is_type);

    if (type && type->word_count > 2 &&
        (type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat))
        words_of(type)[2] = ONE_OF(widths);
    else if (type && type->word_count > 3 && type->opcode == SpvOpTypeVector)
        words_of(type)[3] = ONE_OF(lengths);
}

static void add_decoration(void)
{
    static const uint32_t decorations[][2] = {
        {SpvDecorationNoSignedWrap, 0},   {SpvDecorationSaturatedConversion, 0},
        {SpvDecorationNoUnsignedWrap, 0}, {SpvDecorationNoContraction, 0},
        {SpvDecorationFPRoundingMode, 4}, {SpvDecorationFPFastMathMode, 32},
    };
    const uint32_t *decoration = ONE_OF(decorations);
    const struct edited_inst *inst = find(is_computed);
    const uint32_t word_count = decoration[1] ? 4 : 3;
    const uint32_t words[] = {word_count << SpvWordCountShift | SpvOpDecorate,
                              inst ? inst->result : 1, decoration[0], below(decoration[1])};

    editor_splice(&editor, HEADER_WORDS, 0, words, word_count);
}

static void change_function_control(void)
{
    static const uint32_t controls[] = {0, SpvFunctionControlInlineMask,
                                        SpvFunctionControlDontInlineMask,
                                        SpvFunctionControlOptNoneINTELMask};
    const struct edited_inst *inst = find(is_code);

    if (inst && inst->function && editor.insts[inst->function - 1].word_count > 3)
        words_of(&editor.insts[inst->function - 1])[3] = ONE_OF(controls);
}

static void change_settings(void)
{
    editor.words[SETTINGS_WORD] ^= below(4) ? (1 + below(31)) << below(32) : below(UINT32_MAX);
}

static void damage_word(void)
{
    const struct edited_inst *inst = find(is_any);

    if (inst)
        words_of(inst)[1 + below(inst->word_count - 1)] =
            below(2) ? below(editor.words[BOUND_WORD]) : below(20);
    editor_index(&editor);
}

static void damage_instruction(void)
{
    const struct edited_inst *inst = find(is_any), *other = find(is_any);

    if (!inst || !other)
        return;
    if (below(2)) {
        *words_of(inst) = inst->word_count << SpvWordCountShift |
                          (below(2) ? other->opcode : below(SpvOpPtrDiff + 1));
        editor_index(&editor);
    } else {
        *words_of(inst) -= 1U << SpvWordCountShift;
        editor_splice(&editor, inst->offset + inst->word_count - 1, 1, NULL, 0);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static void (*const mutations[])(void) = {
        replace_operand,    replace_operand,    replace_operand,
        change_operation,   change_operation,   change_operation,
        insert_copy,        insert_copy,        insert_copy,
        remove_instruction, remove_instruction, retarget_branch,
        retarget_branch,    change_literal,     change_literal,
        change_settings,    change_settings,    change_settings,
        add_decoration,     change_width,       change_function_control,
        damage_word,        damage_instruction,
    };

    random_state = seed;
    if (size > sizeof editor.words || size > max_size || below(24) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(editor.words, data, size);
    editor.word_count = (uint32_t)(size / sizeof *editor.words);
    editor.word_limit =
        max_size < sizeof editor.words ? (uint32_t)(max_size / sizeof *editor.words) : EDITOR_WORDS;
    if (!editor_index(&editor))
        return LLVMFuzzerMutate(data, size, max_size);
    for (uint32_t left = 1 + below(3); left > 0 && editor.inst_count > 0; left--)
        ONE_OF(mutations)();
    memcpy(data, editor.words, editor.word_count * sizeof *editor.words);
    return editor.word_count * sizeof *editor.words;
}

#include "tests/fuzz/module_editor.h"

#include <string.h>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>

/* NOLINTNEXTLINE(readability-redundant-declaration): gives the header's inline function a body */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

bool editor_index(struct editor *editor)
{
    const uint32_t *words = editor->words;
    uint32_t function = 0, block = 0;

    memset(editor->definitions, 0, sizeof editor->definitions);
    editor->inst_count = 0;
    for (uint32_t offset = HEADER_WORDS; offset < editor->word_count;) {
        struct edited_inst inst = {.offset = offset,
                                   .word_count = words[offset] >> SpvWordCountShift,
                                   .opcode = words[offset] & SpvOpCodeMask};
        bool has_result, has_type;

        SpvHasResultAndType((SpvOp)inst.opcode, &has_result, &has_type);
        inst.first_operand = 1U + has_result + has_type;
        if (inst.word_count < inst.first_operand || inst.word_count > editor->word_count - offset)
            break;
        inst.type = has_type ? words[offset + 1] : 0;
        inst.result = has_result ? words[offset + 1 + has_type] : 0;
        if (inst.opcode == SpvOpFunction)
            function = editor->inst_count + 1;
        if (inst.opcode == SpvOpLabel)
            block = inst.result;
        if (inst.opcode == SpvOpFunctionEnd)
            function = block = 0;
        inst.function = function;
        inst.block = block;
        editor->insts[editor->inst_count++] = inst;
        if (inst.result != 0 && inst.result < EDITOR_IDS)
            editor->definitions[inst.result] = editor->inst_count;
        offset += inst.word_count;
    }
    return editor->inst_count > 0;
}

const struct edited_inst *editor_definition(const struct editor *editor, uint32_t id)
{
    return id < EDITOR_IDS && editor->definitions[id] ? &editor->insts[editor->definitions[id] - 1]
                                                      : NULL;
}

void editor_splice(struct editor *editor, uint32_t offset, uint32_t removed_count,
                   const uint32_t *words, uint32_t word_count)
{
    uint32_t *at = editor->words + offset;

    if (editor->word_count - removed_count + word_count > editor->word_limit)
        return;
    memmove(at + word_count, at + removed_count,
            (editor->word_count - offset - removed_count) * sizeof *at);
    if (word_count > 0)
        memcpy(at, words, word_count * sizeof *at);
    editor->word_count += word_count - removed_count;
    editor_index(editor);
}

/* Drops dead nodes and writes the rest as C tables. */
#include <stdio.h>
#include <stdlib.h>

#include "builtins/translator/translator.h"

enum { MAX_ROUTINES = 512, ARG_BITS = 16 };

struct output {
    FILE *ids, *tables;
    struct routine routines[MAX_ROUTINES];
    uint32_t routine_count, step_count;
};

static const char *const op_names[] = {
#define X(name, ...) "IR_" #name,
    IR_OPS(X)
#undef X
        "STEP_CALL",
    "STEP_IF",
    "STEP_ELSE",
    "STEP_END_IF",
    "STEP_MERGE",
    "STEP_LOOP",
    "STEP_CARRY",
    "STEP_WHILE",
    "STEP_END_LOOP",
};

struct output *open_output(const char *ids_path, const char *tables_path)
{
    static struct output out;

    out.ids = fopen(ids_path, "w");
    out.tables = fopen(tables_path, "w");
    if (!out.ids || !out.tables)
        return NULL;
    fputs("/* Generated from builtins/routines. */\nenum routine_id {\n", out.ids);
    fputs("/* Generated from builtins/routines. */\nstatic const struct step steps[] = {\n",
          out.tables);
    return &out;
}

static bool is_control(uint32_t op)
{
    return op > STEP_CALL && op != STEP_MERGE && op != STEP_CARRY;
}

static void mark_live(const struct translator *t, uint32_t node, bool *is_live)
{
    if (is_live[node])
        return;
    is_live[node] = true;
    for (uint32_t i = 0; i < STEP_ARGS; i++)
        mark_live(t, t->nodes[node].args[i], is_live);
}

/* Leaves go first, so that they exist whichever way a branch goes. Returns how many steps there
 * are. */
static uint32_t order_steps(const struct translator *t, uint32_t *order, uint32_t *numbers)
{
    bool is_live[MAX_NODES] = {true};
    uint32_t count = 0;

    for (uint32_t i = 1; i < t->node_count; i++) {
        const uint32_t op = t->nodes[i].op;

        if (op == IR_PARAM || op == IR_RETURN || is_control(op))
            mark_live(t, i, is_live);
    }
    for (int wants_leaves = 1; wants_leaves >= 0; wants_leaves--) {
        for (uint32_t i = 1; i < t->node_count; i++) {
            const bool is_leaf = t->nodes[i].op == IR_PARAM || t->nodes[i].op == IR_CONST;

            if (is_live[i] && is_leaf == wants_leaves) {
                order[count++] = i;
                numbers[i] = count;
            }
        }
    }
    return count;
}

static void write_step(FILE *file, const struct node *node, const uint32_t *numbers)
{
    static const char *const type_names[] = {"BOOL", "I32", "I32", "I64", "I64", "F32", "F64"};
    const bool is_leaf = node->op == IR_CONST || node->op == IR_PARAM;

    fprintf(file, "    {%s, IR_%s, {", op_names[node->op], type_names[node->type]);
    for (uint32_t i = 0; i < STEP_ARGS; i++) {
        uint64_t arg = is_leaf ? node->immediate >> ARG_BITS * i : numbers[node->args[i]];

        if (node->op == STEP_CALL && i == MAX_ROUTINE_PARAMS)
            arg = node->immediate;
        fprintf(file, "%u%s", (uint16_t)arg, i + 1 < STEP_ARGS ? ", " : "}},\n");
    }
}

uint32_t write_routine(struct output *out, struct translator *t, const char *name, bool is_shared,
                       struct scalar result)
{
    static uint32_t order[MAX_NODES], numbers[MAX_NODES];
    struct routine routine = {.first_step = out->step_count, .is_shared = is_shared};
    int depth = 0;

    add_node(t, IR_RETURN, result.type, &result, 1, 0);
    routine.step_count = (uint16_t)order_steps(t, order, numbers);
    if (routine.step_count >= MAX_ROUTINE_STEPS || out->routine_count == MAX_ROUTINES ||
        snprintf(routine.name, sizeof routine.name, "%s_%s", t->unit, name) >=
            (int)sizeof routine.name)
        reject(t, "the routine or its name is too long");
    fprintf(out->ids, "    ROUTINE_%s,\n", routine.name);
    fprintf(out->tables, "    /* %s */\n", routine.name);
    for (uint32_t i = 0; i < routine.step_count; i++) {
        const struct node *node = &t->nodes[order[i]];
        const struct routine *callee =
            node->op == STEP_CALL ? &out->routines[node->immediate] : NULL;

        depth += (node->op == STEP_IF || node->op == STEP_LOOP) -
                 (node->op == STEP_END_IF || node->op == STEP_END_LOOP);
        if (depth > MAX_NESTING)
            reject(t, "branches are nested too deeply");
        if (node->op == IR_PARAM)
            routine.param_count++;
        routine.branches |=
            is_control(node->op) || (callee && callee->branches && !callee->is_shared);
        write_step(out->tables, node, numbers);
    }
    out->step_count += routine.step_count;
    out->routines[out->routine_count] = routine;
    return out->routine_count++;
}

bool close_output(struct output *out)
{
    fputs("    ROUTINE_COUNT\n};\n", out->ids);
    fputs("};\n\nstatic const struct routine routines[] = {\n", out->tables);
    for (uint32_t i = 0; i < out->routine_count; i++) {
        const struct routine *routine = &out->routines[i];

        fprintf(out->tables, "    {\"%s\", %u, %u, %u, %d, %d},\n", routine->name,
                routine->first_step, routine->step_count, routine->param_count, routine->is_shared,
                routine->branches);
    }
    fputs("};\n", out->tables);
    return !ferror(out->ids) && !ferror(out->tables) && fclose(out->ids) == 0 &&
           fclose(out->tables) == 0;
}

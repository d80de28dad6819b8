/* What must stay in order within a run of a block's instructions, and how long each step takes. */
#ifndef EMIT_GEN_DEPENDENCES_H
#define EMIT_GEN_DEPENDENCES_H

#include "emit_gen/unit.h"

struct dependence {
    uint32_t node;
    uint32_t next; /* of the same earlier node; 0 ends the list */
    bool awaits_result;
};

struct dependence_node {
    uint32_t first_dependent;
    uint32_t waiting_count; /* of earlier nodes */
    uint32_t height;        /* cycles from its start to the end of all that depends on it */
    uint16_t issue_cycles, latency_cycles;
};

struct dependence_graph {
    struct dependence_node *nodes; /* in the order of the run */
    VECTOR(struct dependence) edges;
    /* Per value: 1 + the position, counted over all runs so far, of the node that defines it. */
    uint32_t *definers;
    uint32_t first_position, node_count;
};

/* Replaces the graph's last run. `nodes` must have room, and `definers` must start zeroed. */
void gen_find_dependences(const struct gen_unit *unit, const struct mir_func *func,
                          const mir_inst_id *run, uint32_t count, struct dependence_graph *graph);

#endif

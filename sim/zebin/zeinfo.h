/* The subset of YAML that .ze_info is written in, as a tree: block mappings and sequences, with
 * plain or quoted scalars. A flow sequence such as [1, 2] stays one scalar. */
#ifndef SIM_ZEINFO_H
#define SIM_ZEINFO_H

#include <stddef.h>
#include <stdint.h>

struct sim_node {
    const char *key;   /* empty for an item of a sequence */
    const char *value; /* empty if there is none */
    struct sim_node *first_child, *next;
};

struct sim_zeinfo {
    struct sim_node *root;
    char *text;
};

/* Returns null, or what is wrong with the text. Free the tree either way. */
const char *sim_zeinfo_parse(const char *text, size_t size, struct sim_zeinfo *info);
void sim_zeinfo_free(struct sim_zeinfo *info);

/* These take a null node too, so that lookups chain. */
const struct sim_node *sim_node_child(const struct sim_node *node, const char *key);
const struct sim_node *sim_node_items(const struct sim_node *node, const char *key);
const char *sim_node_text(const struct sim_node *node, const char *key);
/* `true` counts as 1. */
uint32_t sim_node_number(const struct sim_node *node, const char *key, uint32_t otherwise);

#endif

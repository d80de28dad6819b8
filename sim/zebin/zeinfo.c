/* Parses .ze_info line by line, in a copy of its text. */
#include "sim/zebin/zeinfo.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32, NODES_PER_LINE = 2 };

struct parser {
    struct sim_node *unused;
    struct {
        struct sim_node *node, *last_child;
        size_t level; /* twice the column, plus one for an item: it may line up with its key */
    } open[MAX_DEPTH];
    size_t depth;
};

static struct sim_node *add_node(struct parser *parser, size_t level)
{
    while (parser->depth > 0 && parser->open[parser->depth].level >= level)
        parser->depth--;
    if (parser->depth + 1 == MAX_DEPTH)
        return NULL;

    struct sim_node *node = parser->unused++;
    struct sim_node **last = &parser->open[parser->depth].last_child;

    *node = (struct sim_node){.key = "", .value = ""};
    *(*last ? &(*last)->next : &parser->open[parser->depth].node->first_child) = node;
    *last = node;
    parser->depth++;
    parser->open[parser->depth].node = node;
    parser->open[parser->depth].last_child = NULL;
    parser->open[parser->depth].level = level;
    return node;
}

/* Escapes stay as they are, as in the driver. */
static const char *take_scalar(char *text)
{
    text += strspn(text, " ");
    if (*text == '\'' || *text == '"') {
        char *close = strrchr(text + 1, *text);

        if (close)
            *close = '\0';
        return text + 1;
    }

    const char *comment = strstr(text, " #");
    size_t length = comment ? (size_t)(comment - text) : strlen(text);

    while (length > 0 && text[length - 1] == ' ')
        length--;
    text[*text == '#' ? 0 : length] = '\0';
    return text;
}

static const char *parse_line(struct parser *parser, char *line)
{
    const char *const too_deep = ".ze_info is nested too deeply";
    char *text = line + strspn(line, " ");
    struct sim_node *item = NULL;

    if (*text == '\0' || *text == '#' || strcmp(line, "---") == 0 || strcmp(line, "...") == 0)
        return NULL;
    if (text[0] == '-' && (text[1] == ' ' || text[1] == '\0')) {
        item = add_node(parser, 2 * (size_t)(text - line) + 1);
        if (!item)
            return too_deep;
        text += 1 + strspn(text + 1, " ");
    }

    char *colon = strchr(text, ':');

    if (!colon && !item)
        return "a line of .ze_info has no key";
    if (!colon) {
        item->value = take_scalar(text);
        return NULL;
    }

    struct sim_node *node = add_node(parser, 2 * (size_t)(text - line));

    if (!node)
        return too_deep;
    *colon = '\0';
    node->key = text;
    node->value = take_scalar(colon + 1);
    return NULL;
}

const char *sim_zeinfo_parse(const char *text, size_t size, struct sim_zeinfo *info)
{
    size_t lines = 1;

    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n' || text[i] == '\r';
    info->text = calloc(size + 1, 1);
    info->root = calloc(NODES_PER_LINE * lines + 1, sizeof *info->root);
    if (!info->text || !info->root)
        return "out of memory";
    memcpy(info->text, text, size);

    struct parser parser = {.unused = info->root + 1, .open = {{.node = info->root}}};
    const char *error = NULL;

    for (char *line = info->text; !error && *line;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = *end ? end + 1 : end;

        *end = '\0';
        error = parse_line(&parser, line);
        line = next;
    }
    return error;
}

void sim_zeinfo_free(struct sim_zeinfo *info)
{
    free(info->root);
    free(info->text);
}

const struct sim_node *sim_node_child(const struct sim_node *node, const char *key)
{
    const struct sim_node *child = node ? node->first_child : NULL;

    while (child && strcmp(child->key, key) != 0)
        child = child->next;
    return child;
}

const struct sim_node *sim_node_items(const struct sim_node *node, const char *key)
{
    const struct sim_node *child = sim_node_child(node, key);

    return child ? child->first_child : NULL;
}

const char *sim_node_text(const struct sim_node *node, const char *key)
{
    const struct sim_node *child = sim_node_child(node, key);

    return child ? child->value : "";
}

uint32_t sim_node_number(const struct sim_node *node, const char *key, uint32_t otherwise)
{
    const char *text = sim_node_text(node, key);
    char *end = NULL;
    const unsigned long value = strtoul(text, &end, 0);

    if (strcmp(text, "true") == 0)
        return 1;
    return end == text || value > UINT32_MAX ? otherwise : (uint32_t)value;
}

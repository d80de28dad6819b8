/* A crit-bit tree. A lookup takes at most a step for each bit of its name, whatever other names the
 * module holds; in a hash table, a module could choose names that collide. */
#include "frontend_spirv/module/names.h"

#include "base/bits.h"

struct spirv_name_node {
    const char *name; /* in a branch, any of the names below it */
    void *value;
    /* The names below a branch agree up to this bit of this byte. A leaf has no bit. */
    size_t byte;
    uint32_t bit;
    struct spirv_name_node *children[2];
};

static bool side_of(const struct spirv_name_node *branch, const char *name)
{
    return (uint8_t)name[branch->byte] & branch->bit;
}

/* Returns a node whose name agrees with this one for longest. */
static struct spirv_name_node *find_nearest(struct spirv_name_node *node, const char *name)
{
    const size_t length = strlen(name);

    while (node->bit && node->byte <= length)
        node = node->children[side_of(node, name)];
    return node;
}

/* Returns a branch, without children, at the first bit in which two names differ. */
static struct spirv_name_node *new_branch(struct arena *arena, const char *name, const char *other)
{
    struct spirv_name_node *branch = arena_new(arena, struct spirv_name_node);

    branch->name = name;
    while (name[branch->byte] == other[branch->byte])
        branch->byte++;
    branch->bit = 1U << highest_bit((uint8_t)name[branch->byte] ^ (uint8_t)other[branch->byte]);
    return branch;
}

static bool branches_before(const struct spirv_name_node *node,
                            const struct spirv_name_node *branch)
{
    return node->bit &&
           (node->byte != branch->byte ? node->byte < branch->byte : node->bit > branch->bit);
}

void **spirv_name_slot(struct spirv_names *names, const char *name)
{
    struct spirv_name_node *nearest = names->root ? find_nearest(names->root, name) : NULL;

    if (nearest && strcmp(nearest->name, name) == 0)
        return &nearest->value;
    struct spirv_name_node *leaf = arena_new(names->arena, struct spirv_name_node);
    struct spirv_name_node **link = &names->root;

    leaf->name = name;
    if (nearest) {
        struct spirv_name_node *branch = new_branch(names->arena, name, nearest->name);

        while (branches_before(*link, branch))
            link = &(*link)->children[side_of(*link, name)];
        branch->children[!side_of(branch, name)] = *link;
        *link = branch;
        link = &branch->children[side_of(branch, name)];
    }
    *link = leaf;
    return &leaf->value;
}

void *spirv_find_name(const struct spirv_names *names, const char *name)
{
    const struct spirv_name_node *nearest = names->root ? find_nearest(names->root, name) : NULL;

    return nearest && strcmp(nearest->name, name) == 0 ? nearest->value : NULL;
}

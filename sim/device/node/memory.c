/* The node is one large sparse file and each object is a range of it, so the driver's own mmap
 * calls work unchanged. */
#define _GNU_SOURCE
#include "sim/device/node/memory.h"

#include "sim/device/node/node.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_BYTES (UINT64_C(1) << 56)
enum { OBJECT_ALIGNMENT = 1 << 16, FIRST_HANDLE_COUNT = 256 };

static int file = -1;
static _Atomic ino_t file_inode;
static uint64_t file_used = OBJECT_ALIGNMENT;

static struct object **objects; /* by handle */
static uint32_t handle_count;
static uint32_t lowest_free_handle = 1;

int memory_open(void)
{
    if (file < 0) {
        struct stat status;

        file = memfd_create("spvgen-render-node", MFD_CLOEXEC);
        if (file < 0 || ftruncate(file, (off_t)FILE_BYTES) != 0 || fstat(file, &status) != 0) {
            node_problem("cannot create the device's memory; is the file size limited?");
            return -1;
        }
        file_inode = status.st_ino;
    }
    return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

bool memory_is_node(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == file_inode;
}

static uint32_t add_object(struct object object)
{
    while (lowest_free_handle < handle_count && objects[lowest_free_handle] != NULL)
        lowest_free_handle++;
    if (lowest_free_handle >= handle_count) {
        uint32_t grown = handle_count > 0 ? handle_count * 2 : FIRST_HANDLE_COUNT;

        objects = node_resize(objects, grown, sizeof(struct object *));
        while (handle_count < grown)
            objects[handle_count++] = NULL;
    }
    object.references = 1;
    objects[lowest_free_handle] = node_allocate(1, sizeof object);
    *objects[lowest_free_handle] = object;
    return lowest_free_handle;
}

uint32_t object_create(uint64_t size)
{
    if (size > FILE_BYTES - file_used)
        return 0;
    struct object object = {.size = size, .file_offset = file_used};

    object.host = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)file_used);
    if (object.host == MAP_FAILED)
        return 0;
    file_used += (size + OBJECT_ALIGNMENT - 1) / OBJECT_ALIGNMENT * OBJECT_ALIGNMENT;
    return add_object(object);
}

uint32_t object_wrap(void *host, uint64_t size)
{
    return add_object((struct object){.host = host, .size = size});
}

struct object *object_find(uint32_t handle)
{
    return handle < handle_count ? objects[handle] : NULL;
}

static void release(struct object *object)
{
    if (--object->references > 0)
        return;
    if (object->file_offset != 0) {
        munmap(object->host, object->size);
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)object->file_offset,
                  (off_t)object->size);
    }
    free(object);
}

void object_close(uint32_t handle)
{
    release(objects[handle]);
    objects[handle] = NULL;
    if (handle < lowest_free_handle)
        lowest_free_handle = handle;
}

static int compare_bindings(const void *left, const void *right)
{
    uint64_t a = ((const struct binding *)left)->address;
    uint64_t b = ((const struct binding *)right)->address;

    return (a > b) - (a < b);
}

struct address_space space_create(struct binding *bindings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bindings[i].object->references++;
    qsort(bindings, count, sizeof *bindings, compare_bindings);
    return (struct address_space){bindings, count};
}

void space_destroy(struct address_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        release(space->bindings[i].object);
    free(space->bindings);
}

static int locate_address(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct binding *binding = element;

    if (address < binding->address)
        return -1;
    return address - binding->address >= binding->object->size;
}

bool space_find(const struct address_space *space, uint64_t address, struct sim_allocation *found)
{
    address &= ADDRESS_MASK;
    const struct binding *binding =
        bsearch(&address, space->bindings, space->count, sizeof *binding, locate_address);

    if (binding == NULL)
        return false;
    *found =
        (struct sim_allocation){binding->address, binding->object->size, binding->object->host};
    return true;
}

void *space_host(const struct address_space *space, uint64_t address, uint64_t size)
{
    struct sim_allocation found;

    if (!space_find(space, address, &found))
        return NULL;
    uint64_t offset = (address & ADDRESS_MASK) - found.address;

    return size <= found.size - offset ? found.host + offset : NULL;
}

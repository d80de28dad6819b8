/* The byte buffer in which sources, options and results travel. The driver creates ours and also
 * passes them to Intel's front end. */
#include "adapter/cif.h"

#include <stdlib.h>
#include <string.h>

struct buffer {
    struct cif_object object;
    struct bytes contents; /* the caller's memory, until something changes it */
    uint8_t *owned;
    size_t capacity;
};

/* The methods that stay null manage custom allocators, which neither caller uses. */
struct buffer_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    void (*set_allocator)(void);
    void (*adopt)(void);
    void (*borrow)(struct cif_object *self, const void *data, size_t size);
    void (*detach)(void);
    const void *(*data)(struct cif_object *self);
    void *(*writable_data)(struct cif_object *self);
    size_t (*size)(struct cif_object *self);
    size_t (*capacity)(struct cif_object *self);
    bool (*resize)(struct cif_object *self, size_t size);
    bool (*reserve)(struct cif_object *self, size_t capacity);
    void (*clear)(struct cif_object *self);
    void (*deallocate)(struct cif_object *self);
    bool (*align)(struct cif_object *self, uint32_t alignment);
    bool (*append)(struct cif_object *self, const void *data, size_t size);
    bool (*is_borrowed)(struct cif_object *self);
};

static void borrow(struct cif_object *self, const void *data, size_t size)
{
    struct buffer *buffer = (struct buffer *)self;

    free(buffer->owned);
    buffer->owned = NULL;
    buffer->capacity = 0;
    buffer->contents = (struct bytes){data, size};
}

static void clear(struct cif_object *self)
{
    borrow(self, NULL, 0);
}

static const void *get_data(struct cif_object *self)
{
    return ((struct buffer *)self)->contents.data;
}

static size_t get_size(struct cif_object *self)
{
    return ((struct buffer *)self)->contents.size;
}

static size_t get_capacity(struct cif_object *self)
{
    return ((struct buffer *)self)->capacity;
}

static bool is_borrowed(struct cif_object *self)
{
    return get_data(self) != ((struct buffer *)self)->owned;
}

/* Leaves a null character after the contents, since readers take some buffers as strings. */
static bool reserve(struct cif_object *self, size_t capacity)
{
    struct buffer *buffer = (struct buffer *)self;
    struct bytes old = buffer->contents;

    if (buffer->owned != NULL && capacity <= buffer->capacity)
        return true;
    if (capacity < old.size * 2)
        capacity = old.size * 2;
    uint8_t *grown = capacity < SIZE_MAX ? calloc(capacity + 1, 1) : NULL;

    if (grown == NULL)
        return false;
    if (old.size > 0)
        memcpy(grown, old.data, old.size);
    borrow(self, grown, old.size);
    buffer->owned = grown;
    buffer->capacity = capacity;
    return true;
}

static void *get_writable_data(struct cif_object *self)
{
    return reserve(self, 0) ? ((struct buffer *)self)->owned : NULL;
}

static bool resize(struct cif_object *self, size_t size)
{
    if (!reserve(self, size))
        return false;
    ((struct buffer *)self)->contents.size = size;
    return true;
}

static bool align(struct cif_object *self, uint32_t alignment)
{
    return resize(self, (get_size(self) + alignment - 1) / alignment * alignment);
}

static bool append(struct cif_object *self, const void *data, size_t size)
{
    size_t start = get_size(self);

    if (!resize(self, start + size))
        return false;
    if (size > 0)
        memcpy(((struct buffer *)self)->owned + start, data, size);
    return true;
}

struct cif_object *buffer_create(void)
{
    static const struct buffer_methods methods = {
        .common = {CIF_METHODS},
        .borrow = borrow,
        .data = get_data,
        .writable_data = get_writable_data,
        .size = get_size,
        .capacity = get_capacity,
        .resize = resize,
        .reserve = reserve,
        .clear = clear,
        .deallocate = clear,
        .align = align,
        .append = append,
        .is_borrowed = is_borrowed,
    };

    return cif_create(sizeof(struct buffer), &methods, 1, clear);
}

struct bytes buffer_bytes(struct cif_object *buffer)
{
    if (buffer == NULL)
        return (struct bytes){0};
    const struct buffer_methods *methods = buffer->methods;

    return (struct bytes){methods->data(buffer), methods->size(buffer)};
}

bool buffer_append(struct cif_object *buffer, const void *data, size_t size)
{
    return buffer != NULL &&
           ((const struct buffer_methods *)buffer->methods)->append(buffer, data, size);
}

bool buffer_append_text(struct cif_object *buffer, const char *text)
{
    return buffer_append(buffer, text, strlen(text));
}

/* Reference counting, and the result object. */
#include "adapter/cif.h"

#include <stdlib.h>

void *cif_create(size_t size, const void *methods, uint64_t version,
                 void (*destroy)(struct cif_object *self))
{
    struct cif_object *object = calloc(1, size);

    if (object != NULL)
        *object = (struct cif_object){methods, 1, version, destroy};
    return object;
}

void cif_release(struct cif_object *self)
{
    if (--self->references > 0)
        return;
    if (self->destroy != NULL)
        self->destroy(self);
    free(self);
}

void cif_retain(struct cif_object *self)
{
    self->references++;
}

uint32_t cif_count_references(struct cif_object *self)
{
    return self->references;
}

uint64_t cif_version(struct cif_object *self)
{
    return self->version;
}

void cif_drop(struct cif_object *object)
{
    if (object != NULL)
        ((const struct cif_methods *)object->methods)->release(object);
}

static bool is_successful(struct cif_object *self)
{
    return ((struct output *)self)->is_successful;
}

static bool has_warnings(struct cif_object *self)
{
    return buffer_bytes(((struct output *)self)->log).size > 0;
}

static uint64_t get_code_type(struct cif_object *self)
{
    return ((struct output *)self)->code_type;
}

static struct cif_object *get_log(struct cif_object *self, uint64_t version)
{
    (void)version;
    return ((struct output *)self)->log;
}

static struct cif_object *get_code(struct cif_object *self, uint64_t version)
{
    (void)version;
    return ((struct output *)self)->code;
}

static struct cif_object *get_debug_data(struct cif_object *self, uint64_t version)
{
    (void)version;
    return ((struct output *)self)->debug_data;
}

static void destroy_output(struct cif_object *self)
{
    struct output *output = (struct output *)self;

    cif_drop(output->log);
    cif_drop(output->code);
    cif_drop(output->debug_data);
}

struct output *output_create(uint64_t code_type)
{
    static const struct output_methods methods = {
        .common = {CIF_METHODS},
        .is_successful = is_successful,
        .has_warnings = has_warnings,
        .code_type = get_code_type,
        .log = get_log,
        .code = get_code,
        .debug_data = get_debug_data,
    };
    struct output *output = cif_create(sizeof *output, &methods, 1, destroy_output);

    if (output == NULL)
        return NULL;
    output->code_type = code_type;
    output->log = buffer_create();
    output->code = buffer_create();
    output->debug_data = buffer_create();
    if (output->log != NULL && output->code != NULL && output->debug_data != NULL)
        return output;
    cif_release(&output->object);
    return NULL;
}

/* One build: the driver's buffers become a request to spvgen, and its result the driver's. */
#include "adapter/adapter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Build options to add to every program's. */
#define OPTIONS_VARIABLE "SPVGEN_OPTIONS"

/* IGC's binaries always describe their arguments, and hold the module, from which a driver rebuilds
 * one that was saved on another GPU. */
#define AS_IGC "-cl-kernel-arg-info -spvgen-embed-module "

enum { DEVICE_NAME_BYTES = 16 };

struct translation {
    struct cif_object object;
    char device[DEVICE_NAME_BYTES];
    uint64_t code_type;
    bool is_old_driver; /* it gives no IP version, and has no assert buffer */
};

/* Later versions of each method add arguments for tracing and profiling, which are not read. */
typedef struct output *plain_method(struct cif_object *self, uint64_t version,
                                    struct cif_object *source, struct cif_object *options,
                                    struct cif_object *internal_options);
typedef struct output *specialized_method(struct cif_object *self, uint64_t version,
                                          struct cif_object *source, struct cif_object *ids,
                                          struct cif_object *values, struct cif_object *options,
                                          struct cif_object *internal_options);

struct translation_methods {
    struct cif_methods common;
    struct cif_private_methods unused;
    plain_method *translate[2];
    bool (*list_constants)(struct cif_object *self, struct cif_object *source,
                           struct cif_object *ids, struct cif_object *sizes);
    specialized_method *translate_specialized[2];
};

/* The buffer's text may or may not end with a null character. Returns null without memory. */
static char *join_options(const char *before, struct cif_object *buffer, const char *after)
{
    struct bytes given = buffer_bytes(buffer);
    size_t size = strlen(before) + given.size + strlen(after) + sizeof " ";
    char *text = malloc(size);

    if (text != NULL)
        snprintf(text, size, "%s%.*s%s%s", before, (int)given.size,
                 given.size > 0 ? (const char *)given.data : "", after[0] != '\0' ? " " : "",
                 after);
    return text;
}

static spvgen_request make_request(const struct inputs *inputs)
{
    spvgen_request request = SPVGEN_REQUEST_INIT;

    request.modules = inputs->modules;
    request.module_count = inputs->module_count;
    request.constants = inputs->constants;
    request.constant_count = inputs->constant_count;
    request.module_constant_counts = inputs->module_constant_counts;
    return request;
}

static void log_error(struct output *output, const char *message)
{
    buffer_append_text(output->log, "error: ");
    buffer_append_text(output->log, message);
    buffer_append_text(output->log, "\n");
}

static void deliver(struct output *output, const void *code, size_t size)
{
    output->is_successful = buffer_append(output->code, code, size);
    if (!output->is_successful)
        log_error(output, spvgen_status_name(SPVGEN_OUT_OF_MEMORY));
}

/* Only Level Zero has an assert buffer, and only OpenCL states a version. */
static const char *own_options(const struct translation *translation,
                               struct cif_object *internal_options)
{
    char *given = join_options("", internal_options, "");
    const bool is_opencl = given != NULL && strstr(given, "-ocl-version=") != NULL;

    free(given);
    return is_opencl || translation->is_old_driver ? AS_IGC "-spvgen-no-assert-buffer "
                                                   : AS_IGC "-spvgen-assert-buffer ";
}

static void compile(const struct translation *translation, spvgen_request request,
                    struct cif_object *options, struct cif_object *internal_options,
                    struct output *output)
{
    const char *added = getenv(OPTIONS_VARIABLE);
    char *public_text = join_options("", options, "");
    char *internal_text = join_options(own_options(translation, internal_options), internal_options,
                                       added != NULL ? added : "");
    spvgen_result *result = NULL;
    spvgen_status status = SPVGEN_OUT_OF_MEMORY;
    size_t size = 0;

    request.options = public_text;
    request.internal_options = internal_text;
    if (public_text != NULL && internal_text != NULL) {
        dump_request(&request);
        status = spvgen_compile(&request, &result);
    }
    const void *binary = spvgen_result_binary(result, &size);

    if (status == SPVGEN_OK)
        deliver(output, binary, size);
    if (spvgen_result_diagnostic(result, 0) != NULL)
        buffer_append_text(output->log, spvgen_result_log(result));
    else if (status != SPVGEN_OK)
        log_error(output, spvgen_status_name(status));
    spvgen_result_free(result);
    free(public_text);
    free(internal_text);
}

static struct output *translate_specialized(struct cif_object *self, uint64_t version,
                                            struct cif_object *source, struct cif_object *ids,
                                            struct cif_object *values, struct cif_object *options,
                                            struct cif_object *internal_options)
{
    const struct translation *translation = (struct translation *)self;
    struct bytes code = buffer_bytes(source);
    struct inputs inputs = {0};
    struct output *output = knows_version(CIF_TRANSLATION_OUTPUT, version)
                                ? output_create(translation->code_type)
                                : NULL;

    if (output == NULL)
        return NULL;
    const char *error = inputs_add(
        &inputs, code, (struct packed_constants){buffer_bytes(ids), buffer_bytes(values)});
    spvgen_request request = make_request(&inputs);

    request.device = translation->device;
    if (error != NULL)
        log_error(output, error);
    else if (translation->code_type == CIF_CODE_BINARY)
        compile(translation, request, options, internal_options, output);
    else /* A library: its modules stay as they are until the final link. */
        deliver(output, code.data, code.size);
    inputs_free(&inputs);
    return output;
}

static struct output *translate(struct cif_object *self, uint64_t version,
                                struct cif_object *source, struct cif_object *options,
                                struct cif_object *internal_options)
{
    return translate_specialized(self, version, source, NULL, NULL, options, internal_options);
}

/* This query has no log, and Level Zero gives up on a build if it fails. So a module that cannot be
 * read has no constants, and its build says why. The driver skips that build if the program sets a
 * constant, which leaves only stderr. */
static bool list_constants(struct cif_object *self, struct cif_object *source,
                           struct cif_object *ids, struct cif_object *sizes)
{
    struct inputs inputs = {0};
    const char *error = inputs_add(&inputs, buffer_bytes(source), (struct packed_constants){0});
    const spvgen_request request = make_request(&inputs);
    spvgen_result *result = NULL;
    const spvgen_constant_info *constant;
    bool is_listed = true;

    (void)self;
    if (error != NULL)
        fprintf(stderr, "spvgen: error: %s\n", error);
    else if (spvgen_query_constants(&request, &result) != SPVGEN_OK)
        fprintf(stderr, "spvgen: %s",
                result != NULL ? spvgen_result_log(result) : "out of memory\n");
    for (size_t i = 0; is_listed && (constant = spvgen_result_constant(result, i)) != NULL; i++) {
        is_listed = buffer_append(ids, &constant->id, sizeof constant->id) &&
                    buffer_append(sizes, &constant->size_bytes, sizeof constant->size_bytes);
    }
    spvgen_result_free(result);
    inputs_free(&inputs);
    return is_listed;
}

/* Older drivers give no IP version, and a PCI id may be newer than spvgen's list. */
static const char *family_name(uint64_t product_family)
{
    spvgen_device device;

    for (size_t i = 0; product_family != 0 && spvgen_device_at(i, &device, sizeof device); i++) {
        if (device.product_number == product_family)
            return device.name;
    }
    return NULL;
}

/* An unknown device keeps its PCI id, for the error message. */
static void name_device(const struct platform *platform, char name[DEVICE_NAME_BYTES])
{
    const char *family = family_name(platform->product_family);
    spvgen_device device;

    snprintf(name, DEVICE_NAME_BYTES, "%" PRIu32, platform->ip_version);
    if (platform->ip_version != 0 && spvgen_device_find(name, &device, sizeof device))
        return;
    snprintf(name, DEVICE_NAME_BYTES, "0x%04x", platform->pci_id);
    if (family != NULL && !spvgen_device_find(name, &device, sizeof device))
        snprintf(name, DEVICE_NAME_BYTES, "%s", family);
}

struct cif_object *translation_create(uint64_t version, const struct platform *platform,
                                      uint64_t code_type)
{
    static const struct translation_methods methods = {
        .common = {CIF_METHODS},
        .translate = {translate, translate},
        .list_constants = list_constants,
        .translate_specialized = {translate_specialized, translate_specialized},
    };
    struct translation *translation = cif_create(sizeof *translation, &methods, version, NULL);

    if (translation == NULL)
        return NULL;
    translation->code_type = code_type;
    translation->is_old_driver = platform->ip_version == 0;
    name_device(platform, translation->device);
    return &translation->object;
}

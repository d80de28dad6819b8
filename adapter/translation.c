/* One build: the driver's buffers become a request to spvgen, and its result the driver's. */
#include "adapter/adapter.h"
#include "adapter/igc/igc.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* IGC's binaries always describe their arguments, and hold the module, from which a driver rebuilds
 * one that was saved on another GPU. A driver with 32-bit addresses says so later. */
#define AS_IGC "-m64 -cl-kernel-arg-info -spvgen-embed-module "
#define FOR_OLD_DRIVER AS_IGC "-spvgen-no-assert-buffer -spvgen-no-sync-buffer "

enum { DEVICE_NAME_BYTES = 16 };

struct translation {
    struct cif_object object;
    struct device_context *context;
    char device[DEVICE_NAME_BYTES];
    uint64_t code_type;
    bool is_old_driver; /* it gives no IP version, and has no assert or sync buffer */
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

static bool has_text(struct cif_object *buffer, const char *text)
{
    return contains(buffer_bytes(buffer), text);
}

/* Only OpenCL states a version. */
static bool is_opencl(const struct build *build)
{
    return has_text(build->internal_options, "-ocl-version=");
}

/* Only Level Zero has an assert buffer, and links binaries. */
static const char *own_options(const struct translation *translation, const struct build *build)
{
    if (translation->is_old_driver)
        return is_opencl(build) ? FOR_OLD_DRIVER "-spvgen-no-imports " : FOR_OLD_DRIVER;
    return is_opencl(build) ? AS_IGC "-spvgen-no-assert-buffer -spvgen-no-imports "
                            : AS_IGC "-spvgen-assert-buffer ";
}

static spvgen_status run_spvgen(const struct translation *translation, const struct build *build,
                                spvgen_result **result)
{
    spvgen_request request = make_request(&build->inputs);
    char *public_text = join_options("", build->options, "");
    char *internal_text = join_options(own_options(translation, build), build->internal_options,
                                       environment()->options);
    spvgen_status status = SPVGEN_OUT_OF_MEMORY;

    request.device = translation->device;
    request.options = public_text;
    request.internal_options = internal_text;
    if (public_text != NULL && internal_text != NULL) {
        dump_request(&request);
        status = spvgen_compile(&request, result);
    }
    free(public_text);
    free(internal_text);
    return status;
}

/* Names a tool that works only with IGC's code, or returns null. Under Level Zero, GTPin shows only
 * in the options. */
static const char *find_tool(const struct translation *translation, const struct build *build)
{
    if (translation->context->is_debugged || environment()->is_debugged)
        return "a debugger is in use";
    if (build->gtpin_input != NULL || has_text(build->options, "-gtpin-rera") ||
        has_text(build->internal_options, "-gtpin-rera"))
        return "GTPin is in use";
    return NULL;
}

static const char *first_error(const spvgen_result *result, spvgen_status status)
{
    const spvgen_diagnostic *diagnostic;

    for (size_t i = 0; (diagnostic = spvgen_result_diagnostic(result, i)) != NULL; i++) {
        if (diagnostic->severity == SPVGEN_ERROR)
            return diagnostic->message;
    }
    return spvgen_status_name(status);
}

static void compile(const struct translation *translation, const struct build *build,
                    struct output *output)
{
    const bool may_fall_back = environment()->falls_back;
    const char *tool = may_fall_back ? find_tool(translation, build) : NULL;
    spvgen_result *result = NULL;
    size_t size = 0;

    if (tool != NULL && fall_back(translation->context, build, tool, is_opencl(build), output))
        return;
    const spvgen_status status = run_spvgen(translation, build, &result);
    const void *binary = spvgen_result_binary(result, &size);

    if (status == SPVGEN_OK)
        deliver(output, binary, size);
    const bool is_replaced = may_fall_back && tool == NULL &&
                             (status == SPVGEN_UNSUPPORTED || status == SPVGEN_UNKNOWN_DEVICE) &&
                             fall_back(translation->context, build, first_error(result, status),
                                       is_opencl(build), output);

    if (!is_replaced && spvgen_result_diagnostic(result, 0) != NULL)
        buffer_append_text(output->log, spvgen_result_log(result));
    else if (!is_replaced && status != SPVGEN_OK)
        log_error(output, spvgen_status_name(status));
    spvgen_result_free(result);
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are the driver's */
static struct output *translate_specialized(struct cif_object *self, uint64_t version,
                                            struct cif_object *source, struct cif_object *ids,
                                            struct cif_object *values, struct cif_object *options,
                                            struct cif_object *internal_options,
                                            struct cif_object *tracing, uint32_t tracing_count,
                                            void *gtpin_input)
{
    const struct translation *translation = (struct translation *)self;
    struct bytes code = buffer_bytes(source);
    struct build build = {source, ids, values, options, internal_options, gtpin_input, {0}};
    struct output *output = knows_version(CIF_TRANSLATION_OUTPUT, version)
                                ? output_create(translation->code_type)
                                : NULL;

    (void)tracing;
    (void)tracing_count;
    if (output == NULL)
        return NULL;
    const char *error = inputs_add(
        &build.inputs, code, (struct packed_constants){buffer_bytes(ids), buffer_bytes(values)});

    if (error != NULL)
        log_error(output, error);
    else if (translation->code_type == CIF_CODE_BINARY)
        compile(translation, &build, output);
    else /* A library: its modules stay as they are until the final link. */
        deliver(output, code.data, code.size);
    inputs_free(&build.inputs);
    return output;
}

static struct output *translate_profiled(struct cif_object *self, uint64_t version,
                                         struct cif_object *source, struct cif_object *options,
                                         struct cif_object *internal_options,
                                         struct cif_object *tracing, uint32_t tracing_count,
                                         void *gtpin_input)
{
    return translate_specialized(self, version, source, NULL, NULL, options, internal_options,
                                 tracing, tracing_count, gtpin_input);
}

static struct output *translate(struct cif_object *self, uint64_t version,
                                struct cif_object *source, struct cif_object *options,
                                struct cif_object *internal_options)
{
    return translate_profiled(self, version, source, options, internal_options, NULL, 0, NULL);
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

static void destroy(struct cif_object *self)
{
    cif_release(&((struct translation *)self)->context->object);
}

struct cif_object *translation_create(uint64_t version, struct device_context *context,
                                      uint64_t code_type)
{
    static const struct compiler_translation_methods methods = {
        .common = {CIF_METHODS},
        .translate = translate,
        .translate_profiled = translate_profiled,
        .list_constants = list_constants,
        .translate_specialized = {translate_specialized, translate_specialized},
    };
    struct translation *translation = cif_create(sizeof *translation, &methods, version, destroy);
    const struct platform platform = recorder_platform(context->descriptions[PLATFORM].recorder);

    if (translation == NULL)
        return NULL;
    cif_retain(&context->object);
    translation->context = context;
    translation->code_type = code_type;
    translation->is_old_driver = platform.ip_version == 0;
    name_device(&platform, translation->device);
    return &translation->object;
}

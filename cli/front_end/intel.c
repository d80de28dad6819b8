/* Calls Intel's front end as its driver does. The layouts follow IGC/AdaptorOCL in IGC's sources.
 */
#include <dlfcn.h>
#include <string.h>

#include "adapter/front_end/front_end.h"
#include "cli/front_end/front_end.h"
#include "cli/opencl_elf.h"

/* Interfaces and kinds of code are named by short strings, packed into 64 bits. */
#define INTERFACE_BUFFER UINT64_C(0xfffe2429681d9502)
#define INTERFACE_DEVICE UINT64_C(0x015483dac4edac45)
#define CODE_OPENCL_C UINT64_C(0x1ffffffffe2dac4e)
#define CODE_ELF UINT64_C(0x0fffffffffff9564)
#define CODE_SPIRV UINT64_C(0x1fffffffff58a1f2)

/* Every release has the first version of each interface. */
enum { VERSION = 1, OPENCL_3_0 = 300 };

/* A C++ object of the library, and the virtual methods that are called here. */
struct object {
    const struct methods *methods;
};

struct methods {
    void (*release)(struct object *self);
    void *unused[7];
    struct object *(*create)(struct object *self, uint64_t interface, uint64_t version);
    void *implementation[2];
    union {
        struct {
            void *allocation[2];
            void (*borrow)(struct object *self, const void *data, size_t size);
            void *detach;
            const char *(*data)(struct object *self);
            void *writable_data;
            size_t (*size)(struct object *self);
        } buffer;
        struct {
            void (*set_api_version)(struct object *self, uint32_t version);
            struct object *(*create_translator)(struct object *self, uint64_t version,
                                                uint64_t from, uint64_t to);
        } device;
        struct object *(*translate)(struct object *self, uint64_t output_version,
                                    struct object *source, struct object *options,
                                    struct object *internal_options, struct object *tracing,
                                    uint32_t tracing_count);
        struct {
            bool (*is_successful)(struct object *self);
            void *has_warnings, *code_type;
            struct object *(*log)(struct object *self, uint64_t version);
            struct object *(*code)(struct object *self, uint64_t version);
        } output;
    };
};

static void release(struct object *object)
{
    if (object)
        object->methods->release(object);
}

static struct object *load_front_end(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    struct object *(*create)(void) = library ? dlsym(library, "CIFCreateMain") : NULL;

    if (!create)
        return NULL;
    front_end_speed_up(library);
    return create();
}

static struct object *lend(struct object *library, const void *bytes, size_t size_bytes)
{
    struct object *buffer = library->methods->create(library, INTERFACE_BUFFER, VERSION);

    if (buffer)
        buffer->methods->buffer.borrow(buffer, bytes, size_bytes);
    return buffer;
}

static void copy_out(struct object *from, struct buffer *to)
{
    if (from)
        buffer_append(to, from->methods->buffer.data(from), from->methods->buffer.size(from));
}

static struct buffer pack_with_headers(const struct translation *translation)
{
    struct elf_part part = {SHT_OPENCL_SOURCE, "CLMain", translation->text,
                            strlen(translation->text) + 1};
    struct buffer parts = {0};
    struct record header;

    buffer_append(&parts, &part, sizeof part);
    for (size_t offset = 0; next_record(translation->headers, RECORD_HEADER, &offset, &header);) {
        part = (struct elf_part){SHT_OPENCL_HEADER, header.name, header.bytes,
                                 strlen(header.bytes) + 1};
        buffer_append(&parts, &part, sizeof part);
    }
    const struct buffer elf =
        pack_opencl_elf(ET_OPENCL_SOURCE, (void *)parts.bytes, parts.length / sizeof part);

    buffer_free(&parts);
    return elf;
}

static enum outcome read_output(struct object *output, struct buffer *module)
{
    struct buffer log = {0};

    copy_out(output->methods->output.log(output, VERSION), &log);
    fputs(buffer_string(&log), stderr);
    buffer_free(&log);
    copy_out(output->methods->output.code(output, VERSION), module);
    return output->methods->output.is_successful(output) ? TRANSLATED : REJECTED;
}

static struct object *translate(struct object *library, struct object *device,
                                const struct translation *translation)
{
    struct record header;
    const bool has_headers = find_record(translation->headers, RECORD_HEADER, &header);
    struct buffer text = {0}, named = {0};

    if (has_headers)
        text = pack_with_headers(translation);
    else
        buffer_append(&text, translation->text, strlen(translation->text) + 1);
    /* The name serves diagnostics, debug information and includes from the source's folder. */
    buffer_format(&named, "-s \"%s\"%s", translation->name, translation->options);
    device->methods->device.set_api_version(device, OPENCL_3_0);

    struct object *translator = device->methods->device.create_translator(
        device, VERSION, has_headers ? CODE_ELF : CODE_OPENCL_C, CODE_SPIRV);
    struct object *source = lend(library, text.bytes, text.length);
    struct object *options = lend(library, named.bytes, named.length + 1);
    struct object *internal_options =
        lend(library, translation->internal_options, strlen(translation->internal_options) + 1);
    struct object *output = NULL;

    if (translator && source && options && internal_options)
        output = translator->methods->translate(translator, VERSION, source, options,
                                                internal_options, NULL, 0);
    release(internal_options);
    release(options);
    release(source);
    release(translator);
    buffer_free(&named);
    buffer_free(&text);
    return output;
}

static enum outcome translate_with(struct object *library, const struct translation *translation,
                                   struct buffer *module)
{
    struct object *device = library->methods->create(library, INTERFACE_DEVICE, VERSION);
    struct object *output = device ? translate(library, device, translation) : NULL;
    const enum outcome outcome = output ? read_output(output, module) : REJECTED;

    if (!output)
        complain(BUILD_FAILED, "Intel's front end gave no result for %s", translation->name);
    release(output);
    release(device);
    release(library);
    return outcome;
}

enum outcome translate_with_intel(const struct translation *translation, struct buffer *module)
{
    struct object *library = load_front_end("libigdfcl.so.2");

    if (library)
        return translate_with(library, translation, module);
    if (!(library = load_front_end("libigdfcl.so.1")))
        return NOT_INSTALLED;

    struct translation older = *translation;
    struct buffer text = {0};

    buffer_format(&text, WITHOUT_DOT_PRODUCTS "#line 1\n%s", translation->text);
    older.text = text.bytes;
    const enum outcome outcome = translate_with(library, &older, module);
    buffer_free(&text);
    return outcome;
}

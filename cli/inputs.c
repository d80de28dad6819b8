#define _GNU_SOURCE
#include "cli/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "cli/source/source.h"

enum { SNIFFED_BYTES = 64 * 1024 };

static bool is_text(const char *bytes, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i++) {
        if ((unsigned char)bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r'))
            return false;
    }
    return size_bytes > 0;
}

static bool is_module(const struct file *file)
{
    return file->size_bytes >= 4 && (memcmp(file->bytes, "\x03\x02\x23\x07", 4) == 0 ||
                                     memcmp(file->bytes, "\x07\x23\x02\x03", 4) == 0);
}

static bool contains(const char *bytes, size_t size_bytes, const char *word)
{
    return memmem(bytes, size_bytes, word, strlen(word)) != NULL;
}

/* Appends the text as one word for a shell. */
static void append_quoted(struct buffer *command, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
    const char *quote = text[strspn(text, plain)] == '\0' ? "" : "'";

    buffer_put(command, quote);
    for (; *text; text++) {
        if (*text == '\'')
            buffer_put(command, "'\\''");
        else
            buffer_append(command, text, 1);
    }
    buffer_put(command, quote);
}

enum language { LANGUAGE_BINARY, LANGUAGE_TEXT, LANGUAGE_OPENCL_C, LANGUAGE_SPIRV, LANGUAGE_LLVM };

static enum language language_of(const char *path, const struct file *file)
{
    const char *bytes = file->bytes;
    size_t size_bytes = file->size_bytes < SNIFFED_BYTES ? file->size_bytes : SNIFFED_BYTES;

    if (size_bytes > 0 && bytes[size_bytes - 1] == '\0') /* callers of libocloc count it in */
        size_bytes--;
    if (ends_with(path, ".cl") && !is_module(file))
        return LANGUAGE_OPENCL_C;
    if (!is_text(bytes, size_bytes))
        return LANGUAGE_BINARY;
    if (contains(bytes, size_bytes, "OpCapability"))
        return LANGUAGE_SPIRV;
    if (ends_with(path, ".ll") || contains(bytes, size_bytes, "target triple = ") ||
        contains(bytes, size_bytes, " spir_kernel "))
        return LANGUAGE_LLVM;
    return contains(bytes, size_bytes, "kernel") ? LANGUAGE_OPENCL_C : LANGUAGE_TEXT;
}

static enum verdict refuse_source(const char *path, const struct file *file)
{
    const enum language language = language_of(path, file);

    if (language != LANGUAGE_SPIRV && language != LANGUAGE_LLVM)
        return DONE;

    struct buffer source = {0}, stem = {0}, name = {0};
    append_quoted(&source, path);
    append_stem(&stem, is_same(path, "-") ? "module" : path);
    if (ends_with(path, ".spv") || ends_with(path, ".bc")) /* do not overwrite the source */
        buffer_put(&stem, "-binary");
    append_quoted(&name, stem.bytes);
    if (language == LANGUAGE_SPIRV)
        complain(BUILD_FAILED,
                 "%s is SPIR-V assembly, not a module. Make one with:\n"
                 "    spirv-as --target-env spv1.4 %s -o %s.spv",
                 path, source.bytes, name.bytes);
    else
        complain(BUILD_FAILED,
                 "%s is LLVM IR text, not a SPIR-V module. Make one with:\n"
                 "    llvm-as-15 %s -o %s.bc && llvm-spirv-15 %s.bc -o %s.spv",
                 path, source.bytes, name.bytes, name.bytes, name.bytes);
    buffer_free(&source);
    buffer_free(&stem);
    buffer_free(&name);
    return BUILD_FAILED;
}

enum verdict read_inputs(struct inputs *inputs, const char *const *paths, size_t count)
{
    enum verdict verdict = DONE;

    *inputs = (struct inputs){
        .paths = paths,
        .files = resize(NULL, count * sizeof *inputs->files),
        .modules = resize(NULL, count * sizeof *inputs->modules),
    };
    while (inputs->count < count && verdict == DONE) {
        const size_t i = inputs->count++;
        struct file *file = &inputs->files[i];

        verdict = read_file(paths[i], file);

        /* build.c names a single module itself, so that its cached log holds no path. */
        inputs->modules[i] =
            (spvgen_module){file->bytes, file->size_bytes, count > 1 ? paths[i] : NULL};
    }
    return verdict;
}

enum verdict load_inputs(struct inputs *inputs, const char *const *paths, size_t count)
{
    enum verdict verdict = read_inputs(inputs, paths, count);

    for (size_t i = 0; i < count && verdict == DONE; i++)
        verdict = refuse_source(paths[i], &inputs->files[i]);
    return verdict;
}

bool is_source(const struct inputs *inputs, size_t index, bool is_expected)
{
    const enum language language = language_of(inputs->paths[index], &inputs->files[index]);

    return language == LANGUAGE_OPENCL_C || (is_expected && language == LANGUAGE_TEXT);
}

enum verdict translate_sources(struct inputs *inputs, const char *device_name, const char *options)
{
    enum verdict verdict = DONE;
    spvgen_device device;

    for (size_t i = 0; i < inputs->count && verdict == DONE; i++) {
        if (!is_source(inputs, i, false))
            continue;
        /* The compile will name an unknown device. */
        const abilities has = spvgen_device_find(device_name, &device, sizeof device)
                                  ? abilities_of(&device)
                                  : HAS_DOUBLES | HAS_IMAGES;
        struct file text = inputs->files[i], *module = &inputs->files[i];
        const struct source source = {inputs->paths[i], &text, NULL, has, options, "", false};

        verdict = translate_source(&source, module);
        inputs->modules[i].bytes = module->bytes;
        inputs->modules[i].size_bytes = module->size_bytes;
        close_file(&text);
    }
    return verdict;
}

void release_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        close_file(&inputs->files[i]);
    free(inputs->files);
    free(inputs->modules);
    *inputs = (struct inputs){0};
}

enum verdict protect_inputs(const struct inputs *inputs, const char *output_path)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_same_file(output_path, inputs->paths[i]))
            return complain(BAD_USAGE, "the output would overwrite the input %s", output_path);
    }
    return DONE;
}

/* Stands between libigdfcl, which chooses the options and macros, and opencl-clang's Compile. */
#define _GNU_SOURCE
#include "adapter/front_end/front_end.h"

#include "adapter/front_end/guess.h"
#include "adapter/imports.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODE_VARIABLE "SPVGEN_FRONT_END"
#define INTEL_HEADER "CTHeader.h"
#define SHORT_HEADER "spvgen-opencl-c.h"
/* opencl-clang always includes its own header, but clang can be told to read another in its place.
 */
#define USE_SHORT_HEADER " -remap-file opencl-c.h;" SHORT_HEADER

/* Some builds of it have that header precompiled for some GPUs. They are quick, and refuse ours. */
#define PRECOMPILED_ERROR "'opencl-c.h' from the precompiled header"

/* opencl-clang's IOCLFEBinaryResult. */
struct result {
    const struct {
        void (*getters[4])(void);
        const char *(*log)(const struct result *self);
        void (*release)(struct result *self);
    } * methods;
};

/* Returns 0 on success. */
typedef int compile_function(const char *source, const char **headers, unsigned header_count,
                             const char **header_names, const char *precompiled,
                             size_t precompiled_bytes, const char *options,
                             const char *driver_options, const char *version,
                             struct result **result);

static struct {
    pthread_mutex_t lock;
    compile_function *compile;
    const char *texts[HEADER_COUNT];
    struct headers headers; /* read at the first compile, and then constant */
    bool is_indexed;
    bool is_traced;
    _Atomic bool is_precompiled;
} front_end = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct headers *find_headers(const char *intel_text)
{
    pthread_mutex_lock(&front_end.lock);
    if (front_end.texts[HEADER_INTEL] == NULL) {
        front_end.texts[HEADER_INTEL] = strdup(intel_text);
        front_end.is_indexed = front_end.texts[HEADER_INTEL] != NULL &&
                               headers_index(&front_end.headers, front_end.texts);
    }
    bool is_usable = front_end.is_indexed && strcmp(front_end.texts[HEADER_INTEL], intel_text) == 0;

    pthread_mutex_unlock(&front_end.lock);
    return is_usable ? &front_end.headers : NULL;
}

/* libigdfcl puts its own last. */
static bool has_usual_headers(const char **names, unsigned count)
{
    for (unsigned i = 0; i + 1 < count; i++) {
        if (strstr(names[i], INTEL_HEADER) != NULL || strstr(names[i], SHORT_HEADER) != NULL)
            return false;
    }
    return count > 0 && strcmp(names[count - 1], INTEL_HEADER) == 0;
}

static bool compile_with_short_headers(const struct headers *headers, const struct program *program,
                                       const char **header_names, const char *version,
                                       struct result **result)
{
    const size_t count = program->header_count + 2;
    bool *is_named = calloc(headers->functions.count + 1, sizeof *is_named);
    const char **texts = calloc(count, sizeof *texts), **names = calloc(count, sizeof *names);
    char *standard = NULL, *intel = NULL, *driver_options = NULL;
    bool is_compiled = false;

    if (is_named != NULL) {
        guess_functions(headers, program, is_named);
        standard = headers_shorten(headers, HEADER_STANDARD, is_named);
        intel = headers_shorten(headers, HEADER_INTEL, is_named);
    }
    if (texts != NULL && names != NULL && standard != NULL && intel != NULL &&
        asprintf(&driver_options, "%s" USE_SHORT_HEADER, program->driver_options) >= 0) {
        memcpy(texts, program->headers, program->header_count * sizeof *texts);
        memcpy(names, header_names, program->header_count * sizeof *names);
        texts[count - 2] = intel;
        names[count - 2] = INTEL_HEADER;
        texts[count - 1] = standard;
        names[count - 1] = SHORT_HEADER;
        *result = NULL;
        is_compiled = front_end.compile(program->source, texts, (unsigned)count, names, NULL, 0,
                                        program->options, driver_options, version, result) == 0;
        if (!is_compiled && *result != NULL) {
            if (strstr((*result)->methods->log(*result), PRECOMPILED_ERROR) != NULL)
                front_end.is_precompiled = true;
            (*result)->methods->release(*result);
            *result = NULL;
        }
        free(driver_options);
    }
    free(intel);
    free(standard);
    free(names);
    free(texts);
    free(is_named);
    return is_compiled;
}

static void trace(const char *what)
{
    if (front_end.is_traced)
        fprintf(stderr, "spvgen: front end: %s\n", what);
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are opencl-clang's */
static int compile(const char *source, const char **texts, unsigned count, const char **names,
                   const char *precompiled, size_t precompiled_bytes, const char *options,
                   const char *driver_options, const char *version, struct result **result)
{
    bool is_usual = source != NULL && precompiled == NULL && options != NULL &&
                    driver_options != NULL && result != NULL && has_usual_headers(names, count);
    const struct headers *headers = is_usual ? find_headers(texts[count - 1]) : NULL;
    const struct program program = {source, texts, count - 1, options, driver_options};

    if (headers == NULL) {
        trace("full headers, for an unusual request");
    } else if (front_end.is_precompiled) {
        trace("full headers, which are precompiled");
    } else if (options_change_headers(headers, options)) {
        trace("full headers, since a -D option changes them");
    } else if (!compile_with_short_headers(headers, &program, names, version, result)) {
        trace("full headers, after an error with the short ones");
    } else {
        trace("short headers");
        return 0;
    }
    return front_end.compile(source, texts, count, names, precompiled, precompiled_bytes, options,
                             driver_options, version, result);
}

/* The size may or may not count a final null character. */
static const char *find_resource(void *library, const char *name, const char *size_name)
{
    const char *text = dlsym(library, name);
    const uint32_t *size = dlsym(library, size_name);

    if (text == NULL || size == NULL || *size == 0)
        return NULL;
    return text[*size - 1] == '\0' ? text : strndup(text, *size);
}

static bool attach(void *library)
{
    Dl_info info;
    const void *entry = dlsym(library, "CIFCreateMain");

    front_end.compile = (compile_function *)dlsym(library, "Compile");
    front_end.texts[HEADER_BASE] =
        find_resource(library, "PCM_OPENCL_C_BASE_H", "PCM_OPENCL_C_BASE_H_size");
    front_end.texts[HEADER_STANDARD] =
        find_resource(library, "PCM_OPENCL_C_H", "PCM_OPENCL_C_H_size");
    if (front_end.compile == NULL || front_end.texts[HEADER_BASE] == NULL ||
        front_end.texts[HEADER_STANDARD] == NULL)
        return false;
    /* Each library will point into the other, so both stay loaded. */
    if (dladdr(entry, &info) != 0)
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (dladdr(&front_end, &info) != 0)
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return redirect_import(entry, "Compile", (void (*)(void))compile);
}

void front_end_speed_up(void *library)
{
    static bool is_attached;
    const char *mode = getenv(MODE_VARIABLE);

    if (mode != NULL && strcmp(mode, "full") == 0)
        return;
    pthread_mutex_lock(&front_end.lock);
    if (!is_attached) {
        front_end.is_traced = mode != NULL && strcmp(mode, "trace") == 0;
        is_attached = attach(library);
    }
    pthread_mutex_unlock(&front_end.lock);
}

void front_end_speed_up_loaded(void)
{
    static const char *const names[] = {"libigdfcl.so.2", "libigdfcl.so.1"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);

        if (library != NULL) {
            front_end_speed_up(library);
            dlclose(library);
        }
    }
}

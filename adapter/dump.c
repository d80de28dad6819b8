/* Saves what the driver sends, so that a build inside an application can be repeated with the
 * command-line compiler. */
#include "adapter/adapter.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { PATH_BYTES = 4096 };

static FILE *create_file(const char *folder, unsigned build, size_t index, const char *extension)
{
    char path[PATH_BYTES];

    snprintf(path, sizeof path, "%s/%d-%u-%zu.%s", folder, getpid(), build, index, extension);
    FILE *file = fopen(path, "wb");

    if (file == NULL)
        fprintf(stderr, "spvgen: cannot write %s\n", path);
    return file;
}

void dump_request(const spvgen_request *request)
{
    static _Atomic unsigned build_count;
    const char *folder = environment()->dump_folder;
    FILE *file;

    if (folder[0] == '\0')
        return;
    unsigned build = build_count++;

    for (size_t i = 0; i < request->module_count; i++) {
        if ((file = create_file(folder, build, i, "spv")) == NULL)
            return;
        fwrite(request->modules[i].bytes, 1, request->modules[i].size_bytes, file);
        fclose(file);
    }
    if ((file = create_file(folder, build, 0, "txt")) == NULL)
        return;
    fprintf(file, "device: %s\noptions: %s\ninternal options: %s\n", request->device,
            request->options, request->internal_options);
    const spvgen_constant *constant = request->constants;

    for (size_t module = 0; module < request->module_count; module++) {
        for (size_t i = 0; i < request->module_constant_counts[module]; i++, constant++)
            fprintf(file, "module %zu, constant %" PRIu32 ": 0x%" PRIx64 "\n", module, constant->id,
                    constant->bits);
    }
    fclose(file);
}

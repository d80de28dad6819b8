/* Passes a build on to IGC. The two compilers' calling conventions differ, so IGC's answer is used
 * only if no call can cross between it and another module. Its binary shows that where the SPIR-V
 * does not: front ends export every function, and import IGC's built-ins like any other. */
#include "adapter/igc/igc.h"

#include <elf.h>
#include <string.h>

#define NOT_USED "note: IGC does not take over: "

enum { TRANSLATION_VERSION = 3, OUTPUT_VERSION = 1, BUFFER_VERSION = 1 };

static bool read_section(struct bytes file, size_t index, Elf64_Shdr *header,
                         struct bytes *contents)
{
    Elf64_Ehdr elf;
    struct bytes entry;

    if (file.size < sizeof elf)
        return false;
    memcpy(&elf, file.data, sizeof elf);
    if (index >= elf.e_shnum ||
        !slice(file, elf.e_shoff + index * sizeof *header, sizeof *header, &entry))
        return false;
    memcpy(header, entry.data, sizeof *header);
    if (!slice(file, header->sh_offset, header->sh_size, contents))
        *contents = (struct bytes){0};
    return true;
}

static bool name_starts_with(struct bytes names, uint32_t offset, const char *prefix)
{
    struct bytes start;

    return slice(names, offset, strlen(prefix), &start) &&
           memcmp(start.data, prefix, start.size) == 0;
}

/* Whether a symbol is left for another module to define. The driver fills in some itself. */
static bool has_import(struct bytes zebin, struct bytes symbols, uint32_t names_index)
{
    Elf64_Shdr header;
    struct bytes names = {0};
    Elf64_Sym symbol;

    read_section(zebin, names_index, &header, &names);
    for (size_t at = sizeof symbol; at + sizeof symbol <= symbols.size; at += sizeof symbol) {
        memcpy(&symbol, symbols.data + at, sizeof symbol);
        if (symbol.st_shndx == SHN_UNDEF && !name_starts_with(names, symbol.st_name, "__INTEL_") &&
            !name_starts_with(names, symbol.st_name, "INTEL_") &&
            !name_starts_with(names, symbol.st_name, "__SubDeviceID"))
            return true;
    }
    return false;
}

/* The metadata lists the functions that can be called from outside. An import's symbol has no type,
 * so one of a variable counts too if the module makes calls. */
static bool shares_functions(struct bytes zebin)
{
    static const uint32_t metadata_type = 0xff000011;
    bool exports = false, makes_calls = false, imports = false;
    Elf64_Shdr header;
    struct bytes contents;

    for (size_t i = 0; read_section(zebin, i, &header, &contents); i++) {
        if (header.sh_type == SHT_SYMTAB)
            imports |= has_import(zebin, contents, header.sh_link);
        if (header.sh_type == metadata_type) {
            exports |= contains(contents, "\nfunctions:");
            makes_calls |= contains(contents, "has_stack_calls:");
        }
    }
    return exports || (imports && makes_calls);
}

/* Returns null if there is none. An older IGC's own format is not read here, but OpenCL links no
 * binaries, so there it is safe. */
static const char *find_objection(struct bytes binary, bool is_opencl)
{
    if (!is_container(binary))
        return is_opencl ? NULL : "its binary is no zebin, and may import or export functions";
    return shares_functions(binary)
               ? "the module imports or exports functions, and the calling conventions differ"
               : NULL;
}

static struct cif_object *run_igc(struct cif_object *igc, const struct build *build)
{
    const bool is_link = is_container(buffer_bytes(build->source));
    struct cif_object *flat = buffer_create();
    struct cif_object *result = NULL;
    struct cif_object *translation =
        ((const struct compiler_device_methods *)igc->methods)
            ->create_translation(igc, TRANSLATION_VERSION,
                                 is_link ? CIF_CODE_CONTAINER : CIF_CODE_SPIRV, CIF_CODE_BINARY);

    if (translation != NULL && (!is_link || inputs_pack(&build->inputs, flat)))
        result =
            (struct cif_object *)((const struct compiler_translation_methods *)translation->methods)
                ->translate_specialized[0](
                    translation, OUTPUT_VERSION, is_link ? flat : build->source,
                    is_link ? NULL : build->ids, is_link ? NULL : build->values, build->options,
                    build->internal_options, NULL, 0, build->gtpin_input);
    cif_drop(translation);
    cif_drop(flat);
    return result;
}

static void log_note(struct output *output, const char *start, const char *reason)
{
    buffer_append_text(output->log, start);
    buffer_append(output->log, reason, strcspn(reason, "\n"));
    buffer_append_text(output->log, "\n");
}

/* It may end with a null character, which would hide what follows. */
static void append_log(struct output *output, struct bytes log)
{
    while (log.size > 0 && (log.data[log.size - 1] == '\0' || log.data[log.size - 1] == '\n'))
        log.size--;
    if (log.size > 0 && buffer_append(output->log, log.data, log.size))
        buffer_append_text(output->log, "\n");
}

static bool take_result(struct cif_object *result, const char *reason, bool is_opencl,
                        struct output *output)
{
    const struct output_methods *methods = result->methods;
    const struct bytes code = buffer_bytes(methods->code(result, BUFFER_VERSION));
    const struct bytes debug_data = buffer_bytes(methods->debug_data(result, BUFFER_VERSION));
    const char *objection =
        methods->is_successful(result) ? find_objection(code, is_opencl) : "it fails too";

    if (objection != NULL) {
        log_note(output, NOT_USED, objection);
    } else if (buffer_append(output->debug_data, debug_data.data, debug_data.size) &&
               buffer_append(output->code, code.data, code.size)) {
        log_note(output, "note: compiled by IGC, not spvgen: ", reason);
        output->is_successful = true;
    }
    append_log(output, buffer_bytes(methods->log(result, BUFFER_VERSION)));
    return output->is_successful;
}

bool fall_back(struct device_context *context, const struct build *build, const char *reason,
               bool is_opencl, struct output *output)
{
    struct cif_object *igc = igc_device(context);
    struct cif_object *result = igc != NULL ? run_igc(igc, build) : NULL;
    const bool is_done = result != NULL && take_result(result, reason, is_opencl, output);

    if (result == NULL)
        log_note(output, NOT_USED,
                 igc == NULL ? "it is not installed, or does not load" : "it fails too");
    cif_drop(result);
    return is_done;
}

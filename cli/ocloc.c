/* ocloc's commands other than compile. */
#include "cli/ocloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/archive.h"
#include "cli/device_list.h"
#include "cli/files.h"
#include "cli/tables.h"

/* What the compiler implements; the driver adds the extensions of the API. */
#define COMMON_EXTENSIONS                                                                     \
    "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 cl_khr_global_int32_base_atomics " \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                   \
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "                          \
    "cl_khr_int64_extended_atomics cl_khr_subgroups cl_khr_subgroup_extended_types "          \
    "cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot "                                \
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle "                         \
    "cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce "                      \
    "cl_khr_integer_dot_product cl_khr_spirv_no_integer_wrap_decoration "                     \
    "cl_khr_spirv_linkonce_odr cl_khr_expect_assume cl_ext_float_atomics cl_intel_subgroups " \
    "cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long "               \
    "cl_intel_spirv_subgroups cl_intel_required_subgroup_size "

enum verdict ocloc_print_help(void)
{
    puts("spvgen takes the command lines of ocloc, for SPIR-V input.\n"
         "\n"
         "  [compile] -file IN.spv -spirv_input -device DEVICES [OPTION]...\n"
         "  ids DEVICES                    print the IP versions that match\n"
         "  query KEY [-device DEVICES]    write the answer to a file called KEY\n"
         "  concat A.ar B.ar... [-out F]   merge fat binaries\n"
         "  multi FILE                     run the compile on each line of FILE\n"
         "\n"
         "DEVICES is a name, IP version or PCI id; or, for a fat binary, a family (xe-hpg),\n"
         "a list (tgllp,dg2) or a range (dg1:acm-g10).\n"
         "\n"
         "  -o FILE                        write exactly FILE\n"
         "  -output NAME                   write NAME_DEVICE.bin instead of IN_DEVICE.bin\n"
         "  -output_no_suffix              leave out _DEVICE\n"
         "  -out_dir DIR                   write into DIR, creating it\n"
         "  -options_name                  add the options to the file name\n"
         "  -options STRING                add build options\n"
         "  -internal_options STRING       add build options that the binary does not record\n"
         "  -device_options LIST STRING    add build options for some devices\n"
         "  -spec_const FILE               set constants from lines of ID: VALUE\n"
         "  -exclude_ir                    do not store the SPIR-V in the output\n"
         "  -stateful_address_mode MODE    default, bindful or bindless\n"
         "  -allow_caching                 reuse binaries kept in ocloc_cache, or in\n"
         "  -cache_dir DIR                 this folder\n"
         "  -q                             print only errors\n"
         "\n"
         "Exit status: 0, 245 (build failed), 223 (unknown device), 226 (bad command line),\n"
         "225 (a file cannot be read or written).");
    return DONE;
}

static enum verdict print_ids(char **words)
{
    struct device_list list;

    if (!words[0] || words[1])
        return complain(BAD_USAGE, "ids takes one device name");
    if (parse_device_list(words[0], &list) != DONE)
        return BAD_USAGE;
    puts("Matched ids:");
    for (size_t i = 0; i < list.count; i++)
        puts(ip_version_text(list.items[i].device.ip_version).text);
    return DONE;
}

static void describe_devices(struct buffer *yaml)
{
    spvgen_device device;

    buffer_put(yaml, "ocloc:\n  device_ip_versions:\n");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++)
        buffer_format(yaml, "    - 0x%x\n", device.ip_version);
    buffer_put(yaml, "  acronym:\n");
    for (size_t i = 0; spvgen_device_at(i, &device, sizeof device); i++) {
        struct buffer names = {0};

        buffer_format(&names, "%s%s%s", device.name, *device.aliases ? " " : "", device.aliases);
        for (char *cursor = names.bytes, *name; (name = next_part(&cursor, ' '));)
            buffer_format(yaml, "    %s: 0x%x\n", name, device.ip_version);
        buffer_free(&names);
    }
}

static bool answer_query(const char *key, const struct device_list *list, struct buffer *answer)
{
    bool all_have_images = true;

    for (size_t i = 0; i < list->count; i++)
        all_have_images &= list->items[i].device.has_images;
    if (is_same(key, "OCL_DRIVER_VERSION"))
        buffer_put(answer, spvgen_version());
    else if (is_same(key, "IGC_REVISION") || is_same(key, "NEO_REVISION"))
        buffer_put(answer, spvgen_build_id());
    else if (is_same(key, "CL_DEVICE_PROFILE"))
        buffer_put(answer, "FULL_PROFILE");
    else if (is_same(key, "CL_DEVICE_EXTENSIONS"))
        buffer_format(answer, COMMON_EXTENSIONS "%s",
                      all_have_images ? "cl_khr_3d_image_writes " : "");
    else if (is_same(key, "SUPPORTED_DEVICES"))
        describe_devices(answer);
    return answer->length > 0;
}

static enum verdict query(char **words)
{
    const char *key = NULL, *devices = "*";
    struct device_list list;
    struct buffer answer = {0};

    for (; *words; words++) {
        if (is_same(*words, "-device") && words[1])
            devices = *++words;
        else if (!key && **words != '-')
            key = *words;
        else if (!is_same(*words, "-merge") && !is_same(*words, "-concat"))
            return complain(BAD_USAGE, "query does not take %s", *words);
    }
    if (parse_device_list(devices, &list) != DONE)
        return BAD_USAGE;
    if (!key || !answer_query(key, &list, &answer))
        return complain(BAD_USAGE, "query takes OCL_DRIVER_VERSION, IGC_REVISION, NEO_REVISION, "
                                   "CL_DEVICE_PROFILE, CL_DEVICE_EXTENSIONS or SUPPORTED_DEVICES");
    const bool is_yaml = is_same(key, "SUPPORTED_DEVICES");
    if (!is_yaml)
        puts(answer.bytes);
    const enum verdict verdict = write_file(is_yaml ? "ocloc_supported_devices_concat.yaml" : key,
                                            answer.bytes, answer.length);
    buffer_free(&answer);
    return verdict;
}

static enum verdict concatenate(char **words)
{
    const char *output = "concat.ar";
    struct buffer archive = {0};
    enum verdict verdict = DONE;

    for (; *words && verdict == DONE; words++) {
        struct file file;

        if (is_same(*words, "-out") && words[1]) {
            output = *++words;
            continue;
        }
        verdict = read_file(*words, &file);
        if (verdict == DONE && !archive_add_all(&archive, file.bytes, file.size_bytes))
            verdict = complain(UNREADABLE_FILE, "%s is not a fat binary", *words);
        close_file(&file);
    }
    if (verdict == DONE && archive.length == 0)
        verdict = complain(BAD_USAGE, "concat needs the fat binaries to merge");
    if (verdict == DONE)
        verdict = write_file(output, archive.bytes, archive.length);
    buffer_free(&archive);
    return verdict;
}

/* Splits the line in place into a null-terminated list. Double quotes group words. */
static char **split_words(char *line)
{
    char **words = resize(NULL, (strlen(line) + 1) * sizeof *words), **last = words;

    for (line += strspn(line, " \t"); *line; line += strspn(line, " \t")) {
        const bool is_quoted = *line == '"';

        *last++ = line += is_quoted;
        line += strcspn(line, is_quoted ? "\"" : " \t");
        if (*line)
            *line++ = '\0';
    }
    *last = NULL;
    return words;
}

static enum verdict compile_lines(char **words)
{
    struct buffer text = {0}, folder = {0};
    size_t line_count = 1;

    if (!words[0] || (words[1] && !is_same(words[1], "-q")))
        return complain(BAD_USAGE, "multi takes one file, with a compile on each line");
    enum verdict verdict = read_text_file(words[0], &text);
    char *cursor = verdict == DONE ? text.bytes : NULL, *line;
    for (size_t i = 0; i + 1 < text.length; i++)
        line_count += text.bytes[i] == '\n';
    append_stem(&folder, base_name(words[0]));
    for (size_t i = 0; (line = next_part(&cursor, '\n')); i++) {
        char base[sizeof "build_no_18446744073709551615"];

        snprintf(base, sizeof base, "build_no_%zu", i + 1);
        show_progress(i, line_count, line);
        char **command = split_words(line);
        const enum verdict own = *command ? ocloc_compile(command, folder.bytes, base) : DONE;
        verdict = verdict == DONE ? own : verdict;
        free(command);
    }
    clear_progress();
    buffer_free(&text);
    buffer_free(&folder);
    return verdict;
}

static enum verdict compile(char **words)
{
    return ocloc_compile(words, NULL, NULL);
}

static const struct command {
    const char *word;
    enum verdict (*run)(char **words); /* null: only Intel's ocloc has it */
    const char *advice;
} commands[] = {
    {"compile", compile, NULL},
    {"ids", print_ids, NULL},
    {"query", query, NULL},
    {"concat", concatenate, NULL},
    {"multi", compile_lines, NULL},
    {"link", NULL, "'spvgen A.spv B.spv -d DEVICE' links modules and compiles them"},
    {"validate", NULL, "spvgen-check FILE.bin checks a binary"},
    {"disasm", NULL, "'spvgen IN.spv -d DEVICE -S' writes assembly"},
    {"asm", NULL, "iga64 assembles a listing"},
};

static const struct command *find_command(const char *word)
{
    for (size_t i = 0; word && i < COUNT_OF(commands); i++) {
        if (is_same(word, commands[i].word))
            return &commands[i];
    }
    return NULL;
}

bool is_ocloc_command(char **words)
{
    if (find_command(words[0]))
        return true;
    for (; *words && !is_same(*words, "--"); words++) {
        if (is_same(*words, "-file") || is_same(*words, "-device"))
            return true;
    }
    return false;
}

enum verdict run_ocloc_command(char **words)
{
    const struct command *command = find_command(words[0]);

    if (!words[0] || (command && words[1] && is_same(words[1], "--help")))
        return ocloc_print_help();
    if (is_same(words[0], "--version")) {
        puts(spvgen_version());
        return DONE;
    }
    if (!command)
        return compile(words);
    if (!command->run)
        return complain(BAD_USAGE, "ocloc's command '%s' is not supported; %s", command->word,
                        command->advice);
    return command->run(words + 1);
}

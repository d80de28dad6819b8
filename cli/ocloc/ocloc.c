/* Picks one of ocloc's commands. Those that only repeat or merge compiles are here too. */
#include "cli/ocloc/ocloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ocloc/archive.h"
#include "cli/support/files.h"

enum verdict ocloc_print_help(void)
{
    puts("spvgen takes the command lines of ocloc.\n"
         "\n"
         "  [compile] -file IN.spv -spirv_input -device DEVICES [OPTION]...\n"
         "  [compile] -file IN.cl -device DEVICES [OPTION]...\n"
         "  ids DEVICES                    print the IP versions that match\n"
         "  query KEY... [-device DEVICES]  write each answer to a file called KEY\n"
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
         "  -spv_only                      stop at the SPIR-V of an OpenCL C source\n"
         "  -gen_file                      also write the binary as IN_DEVICE.gen\n"
         "  -cpp_file                      also write it as an array in IN_DEVICE.cpp\n"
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
    {"ids", ocloc_print_ids, NULL},
    {"query", ocloc_query, NULL},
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
        if (is_same(*words, "-file") || is_same(*words, "-device") || is_same(*words, "-spv_only"))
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
        puts(ocloc_version());
        return DONE;
    }
    if (!command)
        return compile(words);
    if (!command->run)
        return complain(BAD_USAGE, "ocloc's command '%s' is not supported; %s", command->word,
                        command->advice);
    return command->run(words + 1);
}

#include "cli/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/support/files.h"

enum effect {
    HEADING,
    BUILD_OPTION,
    TASK,
    DEVICE,
    OUTPUT,
    ASSEMBLY,
    OPTIONS,
    OPTIONS_FILE,
    PREPROCESSOR,
    CONSTANT,
    CONSTANTS_FILE,
    THREADS,
    MEMORY_LIMIT,
    CACHE_FOLDER,
    CACHE_SIZE,
    STATISTICS,
    PASS_TIMES,
    DUMP_AFTER,
    RUN_PASS,
    REPORT,
};

struct flag {
    const char *short_name, *long_name; /* either may be null */
    const char *value_name;             /* null if it takes no value */
    const char *help;
    enum effect effect;
    const char *build_option;
    enum task task;
};

#define SECTION(title)                   \
    {                                    \
        .help = title, .effect = HEADING \
    }
#define DOES(what) .effect = what
#define PASSES_ON(option) .effect = BUILD_OPTION, .build_option = option
#define STARTS(which) .effect = TASK, .task = which

/* The help, and through it the manual page and the shell completion, come from this table. */
static const struct flag flags[] = {
    SECTION("Input and output"),
    {"-d", "--device", "NAME", "the GPU: a name, an IP version or a PCI id", DOES(DEVICE)},
    {"-o", "--output", "FILE", "where to write (default: IN.bin; -: stdout)", DOES(OUTPUT)},
    {"-S", NULL, NULL, "write assembly instead (default: to stdout)", DOES(ASSEMBLY)},
    {NULL, "--batch", NULL, "compile each input alone, into the folder -o", STARTS(TASK_BATCH)},
    {"-k", "--keep-going", NULL, "leave out kernels that cannot be compiled",
     PASSES_ON("-spvgen-keep-going")},
    {"-w", NULL, NULL, "print no warnings", PASSES_ON("-w")},

    SECTION("Source"),
    {"-D", NULL, "NAME[=VALUE]", "define a macro", DOES(PREPROCESSOR)},
    {"-I", NULL, "DIR", "look for headers in DIR too", DOES(PREPROCESSOR)},

    SECTION("Code"),
    {"-O0", NULL, NULL, "do not optimise", PASSES_ON("-cl-opt-disable")},
    {"-O2", NULL, NULL, "optimise (the default; also -O1 and -O3)", PASSES_ON("-ze-opt-level=2")},
    {"-g", NULL, NULL, "write debug information", PASSES_ON("-g")},
    {NULL, "--simd", "N", "use SIMD width 8, 16 or 32", PASSES_ON("-spvgen-simd")},
    {NULL, "--options", "STRING", "add OpenCL or Level Zero build options", DOES(OPTIONS)},
    {NULL, "--options-file", "FILE", "add build options from a file", DOES(OPTIONS_FILE)},
    {NULL, "--constant", "ID=VALUE", "set a specialization constant's bits", DOES(CONSTANT)},
    {NULL, "--constants", "FILE", "set them from lines of ID: VALUE", DOES(CONSTANTS_FILE)},
    {NULL, "--function-control", "MODE", "default, inline, subroutine or stack-call",
     PASSES_ON("-spvgen-function-control")},
    {NULL, "--keep-stack-call-linkage", NULL, "keep stack-call functions external",
     PASSES_ON("-spvgen-keep-stack-call-linkage")},
    {NULL, "--stack-size", "BYTES", "stack per work-item, for recursion",
     PASSES_ON("-spvgen-stack-size")},

    SECTION("Resources"),
    {"-j", "--jobs", "N", "compile kernels on N threads", DOES(THREADS)},
    {NULL, "--memory-limit", "SIZE", "fail rather than use more (default: 2G)", DOES(MEMORY_LIMIT)},
    {NULL, "--cache-dir", "DIR", "reuse binaries kept in DIR", DOES(CACHE_FOLDER)},
    {NULL, "--cache-size", "SIZE", "the cache's limit (default: 256M)", DOES(CACHE_SIZE)},

    SECTION("Insight"),
    {NULL, "--stats", NULL, "print each kernel's facts and what passes did", DOES(STATISTICS)},
    {NULL, "--report", "FILE", "write an HTML page about each kernel", DOES(REPORT)},
    {NULL, "--time-passes", NULL, "print the time that each pass took", DOES(PASS_TIMES)},
    {NULL, "--dump-after", "PASS", "print the IR after a pass, or after all", DOES(DUMP_AFTER)},
    {NULL, "--run-pass", "PASS", "run only that pass, on a dump; print the result", DOES(RUN_PASS)},
    {NULL, "--disable-pass", "PASS", "skip an optional pass", PASSES_ON("-spvgen-disable-pass")},
    {NULL, "--verify", NULL, "check the IR and the register allocation",
     PASSES_ON("-spvgen-verify")},
    {NULL, "--registers", "N", "use only N registers, to force spills",
     PASSES_ON("-spvgen-registers")},

    SECTION("Information"),
    {NULL, "--list-devices", NULL, "list the GPUs", STARTS(TASK_LIST_DEVICES)},
    {NULL, "--list-passes", NULL, "list the passes", STARTS(TASK_LIST_PASSES)},
    {NULL, "--list-constants", NULL, "list the inputs' specialization constants",
     STARTS(TASK_LIST_CONSTANTS)},
    {"-h", "--help", NULL, "print this help", STARTS(TASK_HELP)},
    {NULL, "--version", NULL, "print the version", STARTS(TASK_VERSION)},
};

enum { HELP_COLUMN = 30, MAX_THREADS = 1023 };

static void print_flag(const struct flag *flag)
{
    int width = printf("  %s%s%s", flag->short_name ? flag->short_name : "",
                       flag->short_name && flag->long_name ? ", " : "",
                       flag->long_name ? flag->long_name : "");

    if (flag->value_name)
        width += printf("%c%s", flag->long_name ? '=' : ' ', flag->value_name);
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
}

void print_help(void)
{
    puts("Usage: spvgen IN.spv... -d DEVICE [-o OUT.bin] [OPTION]...\n"
         "  or:  spvgen [compile] -file IN.spv -spirv_input -device DEVICE [OCLOC-OPTION]...\n"
         "Compiles SPIR-V kernels to an Intel GPU binary. OpenCL C goes through Intel's front end\n"
         "first, or else clang. Several inputs are linked, and - reads stdin. Build options that\n"
         "start with -cl- or -ze-, and -library-compilation, may be given directly.\n"
         "'spvgen compile --help' describes the second form, which is ocloc's.");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].effect == HEADING)
            printf("\n%s:\n", flags[i].help);
        else
            print_flag(&flags[i]);
    }
    puts("\nUnder the driver:\n"
         "  spvgen enable [--system]   make spvgen the driver's compiler, for you or for everyone\n"
         "  spvgen disable [--system]  undo that\n"
         "  spvgen doctor              say what a program would get, and run a small kernel");
    puts("\nExit status:\n"
         "  0  success\n"
         "  1  the input is invalid or not supported, or a file cannot be read or written\n"
         "  2  bad usage");
}

/* Takes a number above 0, with K, M or G after it if it may be that large. */
/* As in coreutils, M and MiB are powers of 1024, and MB of 1000. Returns 0 for any other text. */
static uint64_t unit_bytes(const char *unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    const char *rest = prefix ? unit + 1 : unit;
    const bool is_decimal = strcasecmp(rest, "B") == 0;
    uint64_t bytes = 1;

    if (*rest && !is_decimal && !(prefix && strcasecmp(rest, "iB") == 0))
        return 0;
    for (const char *at = prefixes; prefix && at <= prefix; at++)
        bytes *= is_decimal ? 1000 : 1024;
    return bytes;
}

static enum verdict parse_amount(const struct flag *flag, const char *text, uint64_t most,
                                 uint64_t *amount)
{
    char *end;

    errno = 0;
    const uint64_t number = strtoull(text, &end, 10);
    const uint64_t unit = unit_bytes(end + (end[0] == ' ' && end[1]));
    if (!isdigit((unsigned char)*text) || errno != 0 || unit == 0 || number == 0 ||
        number > most / unit)
        return complain(BAD_USAGE, "'%s' is not a valid %s for %s", text, flag->value_name,
                        flag->long_name);
    *amount = number * unit;
    return DONE;
}

/* Quotes the value where it would not stay one word of the options. */
static void add_build_option(struct buffer *options, const char *name, const char *value)
{
    const char *quote = value && strpbrk(value, " \t\n\v\f\r") ? "\"" : "";

    buffer_put_word(options, name);
    if (!value)
        return;
    buffer_format(options, "=%s", quote);
    for (; *value; value++) {
        if (strchr("\"'\\", *value))
            buffer_put(options, "\\");
        buffer_append(options, value, 1);
    }
    buffer_put(options, quote);
}

static void add_to_list(struct buffer *list, const char *item)
{
    buffer_put(list, list->length > 0 ? "," : "");
    buffer_put(list, item);
}

static enum verdict apply(const struct flag *flag, const char *value, struct arguments *arguments)
{
    switch (flag->effect) {
    case HEADING: break;
    case BUILD_OPTION: add_build_option(&arguments->options, flag->build_option, value); break;
    case TASK: arguments->task = flag->task; break;
    case DEVICE: arguments->device = value; break;
    case OUTPUT: arguments->output = value; break;
    case ASSEMBLY: arguments->wants_assembly = true; break;
    case OPTIONS: buffer_put_word(&arguments->options, value); break;
    case OPTIONS_FILE:
        buffer_put_word(&arguments->options, "");
        return read_text_file(value, &arguments->options);
    case PREPROCESSOR:
        if (strchr(value, '"'))
            return complain(BAD_USAGE, "%s takes no double quote; use a header", flag->short_name);
        buffer_format(&arguments->options, " %s \"%s\"", flag->short_name, value);
        break;
    case CONSTANT: return add_constant(&arguments->constants, value);
    case CONSTANTS_FILE: return add_constants_from_file(&arguments->constants, value);
    case THREADS: return parse_amount(flag, value, MAX_THREADS, &arguments->thread_count);
    case MEMORY_LIMIT: return parse_amount(flag, value, SIZE_MAX, &arguments->memory_limit_bytes);
    case CACHE_FOLDER: arguments->cache.folder = value; break;
    case CACHE_SIZE: return parse_amount(flag, value, UINT64_MAX, &arguments->cache.limit_bytes);
    case STATISTICS: arguments->wants_statistics = true; break;
    case PASS_TIMES: arguments->wants_pass_times = true; break;
    case DUMP_AFTER: add_to_list(&arguments->dump_after, value); break;
    case RUN_PASS:
        arguments->task = TASK_RUN_PASS;
        add_to_list(&arguments->passes, value);
        break;
    case REPORT: arguments->report = value; break;
    }
    return DONE;
}

/* Sets `value` if the word holds one, as in --simd=16 and -j4. */
static bool matches(const struct flag *flag, const char *word, const char **value)
{
    const char *const names[] = {flag->long_name, flag->short_name};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!names[i] || !starts_with(word, names[i]))
            continue;
        const char *rest = word + strlen(names[i]);
        const bool is_joined = flag->effect == PREPROCESSOR ||
                               (flag->effect == THREADS && isdigit((unsigned char)*rest));
        if (*rest == '\0' || (flag->value_name && (*rest == '=' || is_joined))) {
            *value = *rest == '\0' ? NULL : rest + (*rest == '=');
            return true;
        }
    }
    return false;
}

static const char *usual_spelling(const char *word)
{
    if (is_same(word, "-O1") || is_same(word, "-O3"))
        return "-O2";
    return is_same(word, "-options") ? "--options" : word;
}

/* Advances `cursor` to the last word that it uses. */
static enum verdict parse_flag(char ***cursor, struct arguments *arguments)
{
    const char *word = usual_spelling(**cursor), *value;

    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (!matches(flag, word, &value))
            continue;
        if (flag->value_name && !value && (*cursor)[1])
            value = *++*cursor;
        if (flag->value_name && (!value || (*value == '\0' && flag->effect != OPTIONS)))
            return complain(BAD_USAGE, "%s needs a value (%s)", word, flag->value_name);
        return apply(flag, value, arguments);
    }
    if (!starts_with(word, "-cl-") && !starts_with(word, "-ze-") &&
        !is_same(word, "-library-compilation"))
        return complain(BAD_USAGE, "unknown option %s; see spvgen --help", word);
    const bool names_kernel = ends_with(word, "-grf-kernel") && (*cursor)[1];
    add_build_option(&arguments->options, word, names_kernel ? *++*cursor : NULL);
    return DONE;
}

static enum verdict check_combination(const struct arguments *arguments)
{
    const bool compiles = arguments->task == TASK_COMPILE || arguments->task == TASK_BATCH ||
                          arguments->task == TASK_RUN_PASS;

    if (arguments->input_count == 0 && (compiles || arguments->task == TASK_LIST_CONSTANTS))
        return complain(BAD_USAGE, "no input file; see spvgen --help");
    if (compiles && !arguments->device)
        return complain(BAD_USAGE, "no device: name one with -d; --list-devices shows them");
    if (arguments->task == TASK_BATCH && arguments->report)
        return complain(BAD_USAGE, "--report describes one compile, so it cannot go with --batch");
    if (arguments->passes.length > 0 &&
        (arguments->task == TASK_BATCH || arguments->report || arguments->wants_assembly ||
         arguments->wants_statistics || arguments->wants_pass_times ||
         arguments->dump_after.length > 0))
        return complain(BAD_USAGE,
                        "--run-pass prints one text, so it goes with no other kind of output");
    return DONE;
}

enum verdict parse_arguments(char **words, struct arguments *arguments)
{
    enum verdict verdict = DONE;
    bool flags_have_ended = false;
    size_t word_count = 0;

    while (words[word_count])
        word_count++;
    *arguments = (struct arguments){
        .inputs = resize(NULL, word_count * sizeof *arguments->inputs),
        .cache.limit_bytes = DEFAULT_CACHE_BYTES,
    };
    for (; *words && verdict == DONE; words++) {
        if (flags_have_ended || **words != '-' || is_same(*words, "-"))
            arguments->inputs[arguments->input_count++] = *words;
        else if (is_same(*words, "--"))
            flags_have_ended = true;
        else
            verdict = parse_flag(&words, arguments);
    }
    return verdict == DONE ? check_combination(arguments) : verdict;
}

void release_arguments(struct arguments *arguments)
{
    free(arguments->inputs);
    free(arguments->constants.items);
    buffer_free(&arguments->options);
    buffer_free(&arguments->dump_after);
    buffer_free(&arguments->passes);
}

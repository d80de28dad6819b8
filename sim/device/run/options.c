/* The command line. */
#define _GNU_SOURCE
#include "sim/device/run/run.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: spvgen-run [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "Runs an OpenCL or Level Zero program on Intel's driver and a virtual GPU.\n"
    "\n"
    "  --device NAME            a virtual GPU (default tgllp), or 'real'\n"
    "  --compiler spvgen|driver the compiler of the program's kernels (default spvgen)\n"
    "  --driver system|current  the installed driver and IGC, or the current ones, which are\n"
    "                           unpacked on first use (default: one that knows the device)\n"
    "  --build-options TEXT     add these to each of spvgen's builds, as in -spvgen-simd=8\n"
    "  --fallback               leave to IGC what spvgen does not support, as on a real GPU\n"
    "  --emulate-doubles        offer doubles on a GPU that lacks them\n"
    "  --report FILE            write each kernel's counts as JSON\n"
    "  --list-devices\n"
    "\n"
    "The simulator:\n"
    "  --seed N                 interleave threads by this seed (default 0: in order)\n"
    "  --run-skipped-blocks     enter skipped blocks with no lanes, as fused EUs may\n"
    "  --math-error none|high|low|random\n"
    "                           give approximate instructions their worst documented error\n"
    "  --budget N               the instructions that one thread may run\n"
    "  --no-strict              hold spvgen's code only to the rules that IGC's follows\n"
    "  --no-caches              let every thread see every write at once\n"
    "  --no-checks              leave out the scoreboard, register and rule checks\n"
    "\n"
    "The exit status is the program's, or 1 if that is 0 and the simulator reported a problem.\n";

enum option_id {
    OPTION_DEVICE = 1,
    OPTION_COMPILER,
    OPTION_DRIVER,
    OPTION_BUILD_OPTIONS,
    OPTION_FALLBACK,
    OPTION_EMULATE_DOUBLES,
    OPTION_REPORT,
    OPTION_LIST_DEVICES,
    OPTION_SEED,
    OPTION_RUN_SKIPPED_BLOCKS,
    OPTION_MATH_ERROR,
    OPTION_BUDGET,
    OPTION_NO_STRICT,
    OPTION_NO_CACHES,
    OPTION_NO_CHECKS,
    OPTION_HELP = 'h',
};

static const struct option long_options[] = {
    {"device", required_argument, NULL, OPTION_DEVICE},
    {"compiler", required_argument, NULL, OPTION_COMPILER},
    {"driver", required_argument, NULL, OPTION_DRIVER},
    {"build-options", required_argument, NULL, OPTION_BUILD_OPTIONS},
    {"fallback", no_argument, NULL, OPTION_FALLBACK},
    {"emulate-doubles", no_argument, NULL, OPTION_EMULATE_DOUBLES},
    {"report", required_argument, NULL, OPTION_REPORT},
    {"list-devices", no_argument, NULL, OPTION_LIST_DEVICES},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"run-skipped-blocks", no_argument, NULL, OPTION_RUN_SKIPPED_BLOCKS},
    {"math-error", required_argument, NULL, OPTION_MATH_ERROR},
    {"budget", required_argument, NULL, OPTION_BUDGET},
    {"no-strict", no_argument, NULL, OPTION_NO_STRICT},
    {"no-caches", no_argument, NULL, OPTION_NO_CACHES},
    {"no-checks", no_argument, NULL, OPTION_NO_CHECKS},
    {"help", no_argument, NULL, OPTION_HELP},
    {0},
};

static _Noreturn void print_and_exit(const char *text)
{
    exit(puts(text) >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static const char *device_names(const char *separator)
{
    const char *names = model_at(0)->name;

    for (size_t i = 1; model_at(i) != NULL; i++)
        names = format_text("%s%s%s", names, separator, model_at(i)->name);
    return names;
}

static const struct model *parse_device(const char *name)
{
    const struct model *model = model_find(name);

    if (model == NULL && strcmp(name, "real") != 0)
        stop(EXIT_USAGE, "unknown device '%s'; choose from %s and real", name, device_names(", "));
    return model;
}

/* Returns the position of the value among choices of the form "a|b|c". */
static unsigned parse_choice(const char *option, const char *value, const char *choices)
{
    const char *choice = choices;

    for (unsigned position = 0; *choice != '\0'; position++) {
        size_t length = strcspn(choice, "|");

        if (strlen(value) == length && strncmp(value, choice, length) == 0)
            return position;
        choice += length + (choice[length] == '|');
    }
    stop(EXIT_USAGE, "--%s takes %s, not '%s'", option, choices, value);
}

static uint64_t parse_number(const char *option, const char *value)
{
    char *end;

    errno = 0;
    uint64_t number = strtoull(value, &end, 10);

    if (!isdigit((unsigned char)value[0]) || *end != '\0' || errno != 0)
        stop(EXIT_USAGE, "--%s takes a whole number, not '%s'", option, value);
    return number;
}

static void apply_option(struct run_options *options, enum option_id id, const char *name)
{
    struct sim_options *simulator = &options->settings.simulator;

    switch (id) {
    case OPTION_DEVICE: options->settings.model = parse_device(optarg); break;
    case OPTION_COMPILER: options->uses_spvgen = parse_choice(name, optarg, "driver|spvgen"); break;
    case OPTION_DRIVER: options->driver = parse_choice(name, optarg, "system|current"); break;
    case OPTION_BUILD_OPTIONS:
        options->build_options = format_text("%s %s", options->build_options, optarg);
        break;
    case OPTION_FALLBACK: options->falls_back = true; break;
    case OPTION_EMULATE_DOUBLES: options->emulates_doubles = true; break;
    case OPTION_REPORT: options->report_path = optarg; break;
    case OPTION_SEED: simulator->seed = parse_number(name, optarg); break;
    case OPTION_RUN_SKIPPED_BLOCKS: simulator->run_skipped_blocks = true; break;
    case OPTION_MATH_ERROR:
        simulator->math_error = parse_choice(name, optarg, "none|high|low|random");
        break;
    case OPTION_BUDGET: simulator->instruction_budget = parse_number(name, optarg); break;
    case OPTION_NO_STRICT: simulator->strict = false; break;
    case OPTION_NO_CACHES: simulator->has_caches = false; break;
    case OPTION_NO_CHECKS: simulator->unchecked = true; break;
    case OPTION_LIST_DEVICES: print_and_exit(device_names("\n"));
    case OPTION_HELP: print_and_exit(usage);
    default: stop(EXIT_USAGE, "see spvgen-run --help");
    }
}

static void check_options(const struct run_options *options)
{
    const struct model *model = options->settings.model;

    if (options->program[0] == NULL)
        stop(EXIT_USAGE, "no program to run; see spvgen-run --help");
    if (model == NULL && options->report_path != NULL)
        stop(EXIT_USAGE, "--report needs a virtual device: the counts come from the simulator");
    if (!options->uses_spvgen && options->build_options[0] != '\0')
        stop(EXIT_USAGE, "--build-options needs --compiler spvgen");
    if (!options->uses_spvgen && options->falls_back)
        stop(EXIT_USAGE, "--fallback needs --compiler spvgen");
    if (model != NULL && (model->flags & MODEL_LEGACY) != 0 && options->driver == DRIVER_CURRENT)
        stop(EXIT_USAGE, "the current driver no longer supports %s", model->name);
}

struct run_options parse_options(int argc, char **argv)
{
    struct run_options options = {
        .settings = {.model = model_find("tgllp"),
                     .simulator = {.strict = true, .has_caches = true}},
        .uses_spvgen = true,
        .build_options = "",
    };
    bool names_driver = false;
    int index = 0;

    for (int id; (id = getopt_long(argc, argv, "+h", long_options, &index)) != -1;) {
        apply_option(&options, (enum option_id)id, long_options[index].name);
        names_driver |= id == OPTION_DRIVER;
    }
    if (!names_driver && options.settings.model != NULL)
        options.driver = options.settings.model->default_driver;
    options.settings.simulator.estimate_cycles = options.report_path != NULL;
    options.program = argv + optind;
    check_options(&options);
    return options;
}

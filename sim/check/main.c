/* spvgen-check: applies the hardware rules to zebins without running them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/check/program.h"
#include "sim/zebin/lines.h"

enum status { CLEAN, FAULTY, BAD_USAGE };

static const char usage[] =
    "usage: spvgen-check [--no-strict] [--disassemble] FILE.bin...\n"
    "\n"
    "Reports every breach of the rules in docs/hardware-rules.md that the code alone decides.\n"
    "\n"
    "  --no-strict    leave out the cautious rules that Intel's own code breaks\n"
    "  --disassemble  list the instructions instead\n"
    "\n"
    "Exit status: 0 if all is well, 1 for a breach or a file that cannot be read, 2 for bad "
    "usage.\n";

struct checker {
    bool strict, disassemble;
    const char *path;
    const struct sim_zebin *zebin;
    const struct sim_zebin_kernel *kernel;
    unsigned long breaches;
};

static void report(void *user, const char *rule, uint32_t address, const struct sim_inst *inst,
                   const char *text)
{
    struct checker *checker = user;
    const struct sim_source_line source =
        sim_find_line(checker->zebin, checker->kernel->section, address);
    char line[SIM_TEXT_BYTES];

    printf("%s: %s+0x%x: %s: %s\n", checker->path, checker->kernel->name, address, rule, text);
    if (inst) {
        sim_disassemble(checker->zebin->platform, inst, address, line);
        printf("    %s\n", line);
    }
    if (source.file)
        printf("    at %s:%u\n", source.file, source.line);
    checker->breaches++;
}

static void disassemble(const struct sim_platform *platform, const struct sim_zebin_kernel *kernel)
{
    struct sim_inst inst;

    printf("// %s\n", kernel->name);
    for (uint32_t address = 0; address < kernel->code_bytes; address += inst.size_bytes) {
        const char *error =
            sim_decode(platform, kernel->code + address, kernel->code_bytes - address, &inst);
        char line[SIM_TEXT_BYTES];

        if (error)
            snprintf(line, sizeof line, "illegal // %s", error);
        else
            sim_disassemble(platform, &inst, address, line);
        printf("L%u: %s\n", address, line);
    }
}

static const char *check_bytes(struct checker *checker, const uint8_t *bytes, size_t size)
{
    const struct sim_rules rules = {.strict = checker->strict, .report = report, .user = checker};
    struct sim_zebin zebin;
    const char *error = sim_zebin_load(bytes, size, &zebin);

    checker->zebin = &zebin;
    for (uint32_t i = 0; i < zebin.kernel_count && !error; i++) {
        checker->kernel = &zebin.kernels[i];
        if (checker->disassemble)
            disassemble(zebin.platform, checker->kernel);
        else if (!sim_check_kernel(&zebin, checker->kernel, rules))
            error = strerror(ENOMEM);
    }
    sim_zebin_free(&zebin);
    return error;
}

/* Reads in growing pieces, so that a pipe will do. */
static const char *check_stream(struct checker *checker, FILE *file)
{
    enum { FIRST_CAPACITY = 1 << 16 };
    uint8_t *bytes = NULL;
    size_t size = 0;
    const char *error = NULL;

    for (size_t capacity = FIRST_CAPACITY; !error && !feof(file); capacity *= 2) {
        uint8_t *larger = capacity <= INT32_MAX ? realloc(bytes, capacity) : NULL;

        if (!larger) {
            error = "the file is too large";
            break;
        }
        bytes = larger;
        size += fread(bytes + size, 1, capacity - size, file);
        if (ferror(file))
            error = strerror(errno);
    }
    if (!error)
        error = check_bytes(checker, bytes, size);
    free(bytes);
    return error;
}

static bool check_file(struct checker *checker, const char *path)
{
    FILE *file = fopen(path, "rb");

    checker->path = path;

    const char *error = file ? check_stream(checker, file) : strerror(errno);

    if (file)
        fclose(file);
    if (error)
        fprintf(stderr, "spvgen-check: %s: %s\n", path, error);
    return !error;
}

int main(int argc, char **argv)
{
    struct checker checker = {.strict = true};
    int file_count = 0;
    bool readable = true;

    for (int i = 1; i < argc; i++) {
        if (argv[i][0] != '-') {
            argv[file_count++] = argv[i];
        } else if (strcmp(argv[i], "--no-strict") == 0) {
            checker.strict = false;
        } else if (strcmp(argv[i], "--disassemble") == 0) {
            checker.disassemble = true;
        } else if (strcmp(argv[i], "--help") == 0) {
            fputs(usage, stdout);
            return CLEAN;
        } else {
            fprintf(stderr, "spvgen-check: unknown option %s\n%s", argv[i], usage);
            return BAD_USAGE;
        }
    }
    if (file_count == 0) {
        fputs(usage, stderr);
        return BAD_USAGE;
    }
    for (int i = 0; i < file_count; i++)
        readable &= check_file(&checker, argv[i]);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("spvgen-check: the output could not be written\n", stderr);
        return FAULTY;
    }
    if (checker.breaches)
        fprintf(stderr, "spvgen-check: %lu %s\n", checker.breaches,
                checker.breaches == 1 ? "breach" : "breaches");
    return readable && !checker.breaches ? CLEAN : FAULTY;
}

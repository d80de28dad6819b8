/* Gives each instruction of some zebins to Mesa's EU validator.
 *
 *   validate MESA_DEVICE FILE.bin...
 *
 * Prints a line for each objection (place, text and instruction, between tabs), and last the number
 * of instructions. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/decode/decode.h"
#include "sim/zebin/zebin.h"

struct subject {
    const char *path;
    const struct sim_platform *platform;
    const struct sim_zebin_kernel *kernel;
    uint32_t address;
    struct sim_inst inst;
    jmp_buf on_assertion;
};

/* What build-validator makes. Mesa only hands its disasm_info back, so any pointer will do. */
extern struct intel_device_info mesa_device;
extern struct brw_isa_info mesa_isa;
int intel_device_name_to_pci_device_id(const char *name);
bool intel_get_device_info_for_build(int pci_id, struct intel_device_info *device);
void brw_init_isa_info(struct brw_isa_info *isa, const struct intel_device_info *device);
bool brw_validate_instructions(const struct brw_isa_info *isa, const void *code, int start, int end,
                               struct subject *disasm_info);

/* Mesa's assertions have no argument to pass it in. */
static struct subject current;

static void print_objection(const struct subject *subject, const char *text, size_t length)
{
    char line[SIM_TEXT_BYTES];

    sim_disassemble(subject->platform, &subject->inst, subject->address, line);
    printf("%s: %s+0x%x\t%.*s\t%s\n", subject->path, subject->kernel->name, subject->address,
           (int)length, text, line);
}

/* Mesa calls this with lines of the form "\tERROR: text\n". */
void disasm_insert_error(struct subject *subject, int offset, int size, const char *errors)
{
    static const char prefix[] = "ERROR: ";

    (void)offset, (void)size;
    for (const char *at = strstr(errors, prefix); at; at = strstr(at, prefix)) {
        at += strlen(prefix);
        print_objection(subject, at, strcspn(at, "\n"));
    }
}

_Noreturn void mesa_assertion_failed(const char *text, const char *file, unsigned line,
                                     const char *function)
{
    (void)file, (void)line, (void)function;
    if (!current.kernel) {
        fprintf(stderr, "validate: Mesa asserts %s\n", text);
        exit(EXIT_FAILURE);
    }
    print_objection(&current, text, strlen(text));
    longjmp(current.on_assertion, 1);
}

static void validate_instruction(void)
{
    if (setjmp(current.on_assertion) == 0)
        brw_validate_instructions(&mesa_isa, current.kernel->code, (int)current.address,
                                  (int)current.address + current.inst.size_bytes, &current);
}

/* Opcode 0 aligns functions and ends IGC's kernels. Rule E1 shows that none is reached. */
static bool is_padding(const uint8_t *code)
{
    enum { OPCODE_MASK = 0x7F };

    return (code[0] & OPCODE_MASK) == 0;
}

static const char *validate_kernel(const struct sim_zebin_kernel *kernel, unsigned long *count)
{
    current.kernel = kernel;
    for (current.address = 0; current.address < kernel->code_bytes;
         current.address += current.inst.size_bytes) {
        const uint8_t *code = kernel->code + current.address;
        const char *error =
            sim_decode(current.platform, code, kernel->code_bytes - current.address, &current.inst);

        if (is_padding(code))
            continue;
        if (error)
            return error;
        validate_instruction();
        ++*count;
    }
    return NULL;
}

static const char *validate_file(const char *path, unsigned long *count)
{
    static uint8_t bytes[1 << 27];
    FILE *file = fopen(path, "rb");

    if (!file)
        return "it cannot be opened";

    const size_t size = fread(bytes, 1, sizeof bytes, file);
    struct sim_zebin zebin;
    const char *error = sim_zebin_load(bytes, size, &zebin);

    fclose(file);
    current.path = path;
    current.platform = zebin.platform;
    for (uint32_t i = 0; i < zebin.kernel_count && !error; i++)
        error = validate_kernel(&zebin.kernels[i], count);
    sim_zebin_free(&zebin);
    return error;
}

int main(int argc, char **argv)
{
    const int pci_id = argc > 1 ? intel_device_name_to_pci_device_id(argv[1]) : -1;
    unsigned long count = 0;

    if (pci_id < 0 || !intel_get_device_info_for_build(pci_id, &mesa_device)) {
        fputs("usage: validate MESA_DEVICE FILE.bin...\n", stderr);
        return EXIT_FAILURE;
    }
    brw_init_isa_info(&mesa_isa, &mesa_device);
    for (int i = 2; i < argc; i++) {
        const char *error = validate_file(argv[i], &count);

        if (error) {
            fprintf(stderr, "validate: %s: %s\n", argv[i], error);
            return EXIT_FAILURE;
        }
    }
    printf("%lu\n", count);
    return EXIT_SUCCESS;
}

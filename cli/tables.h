/* The text that the listing and insight options print. */
#ifndef CLI_TABLES_H
#define CLI_TABLES_H

#include <stdio.h>

#include "cli/support/buffer.h"
#include "spvgen.h"

void print_devices(void);
void print_passes(void);
void print_constants(const spvgen_result *result);

void print_dumps(FILE *out, const spvgen_result *result);
void print_statistics(FILE *out, const spvgen_result *result);
void print_pass_times(FILE *out, const spvgen_result *result);

struct fact {
    const char *name;
    uint32_t value;
};

struct kernel_facts {
    struct fact items[8];
};

struct kernel_facts facts_of(const spvgen_kernel *kernel);

/* As in "12.55.8". */
struct version_text {
    char text[sizeof "1023.255.63"];
};

struct version_text ip_version_text(uint32_t ip_version);

#endif

/* The parts of spvgen-run. */
#ifndef DEVICE_RUN_RUN_H
#define DEVICE_RUN_RUN_H

#include "sim/device/protocol.h"

enum exit_status {
    EXIT_PROBLEMS = 1, /* the program succeeded, but the simulator reported something */
    EXIT_USAGE = 2,
    EXIT_SET_UP = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

struct run_options {
    struct settings settings; /* no model: the real GPU */
    enum driver driver;
    bool uses_spvgen, falls_back, emulates_doubles;
    const char *build_options;
    const char *report_path;
    char **program;
};

struct run_options parse_options(int argc, char **argv);

/* Points this process's environment at the driver, the compiler and the device. */
void set_up_environment(const struct run_options *options, int journal);

/* Returns the folder of the current driver's libraries, unpacking them on first use. */
char *current_driver_libraries(const char *runtime_folder);

/* Starts a program and waits for it. Returns its status as a shell would. */
int run_program(char **arguments, bool output_to_stderr);

struct kernel_total {
    char *name;
    enum code_origin origin;
    uint32_t simd;
    uint64_t dispatches;
    struct sim_counts counts;
};

struct totals {
    struct kernel_total *kernels; /* in the order that they first ran */
    size_t kernel_count;
    uint64_t problems;
};

void totals_add(struct totals *totals, const struct record *dispatch);
/* Replaces the file only once all of it is written. */
void write_report(const struct run_options *options, const struct totals *totals);

__attribute__((format(printf, 2, 3))) _Noreturn void stop(enum exit_status status,
                                                          const char *format, ...);
/* The text lives until the process ends. */
__attribute__((format(printf, 1, 2))) char *format_text(const char *format, ...);

#endif

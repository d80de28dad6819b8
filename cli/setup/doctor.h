/* The doctor's parts. Each prints what it finds, and names the first thing that is amiss. */
#ifndef CLI_SETUP_DOCTOR_H
#define CLI_SETUP_DOCTOR_H

#include "cli/support/buffer.h"

enum finding {
    HEALTHY,
    NO_LOADER,
    NO_GPU,
    NO_ACCESS,
    NO_DRIVER,
    GPU_NOT_OFFERED,
    SWITCHED_OFF,
    OLD_SESSION,
    OVERRIDDEN,
    NO_FRONT_END,
    KERNEL_NOT_BUILT,
    LEFT_TO_IGC,
    KERNEL_NOT_RUN,
    WRONG_VALUES,
    CRASH,
    HANG,
    FINDING_COUNT
};

/* One line of the report. */
void print_fact(const char *subject, const char *format, ...) PRINTF_LIKE(2);

/* Returns what is to blame should OpenCL offer no Intel GPU. */
enum finding describe_machine(void);

/* Does as a program would, with each Intel GPU. The driver may crash or hang in it. Returns NO_GPU
 * if there is none, and SWITCHED_OFF if the compiler is not spvgen, whatever the reasons. */
enum finding try_opencl(void);

#endif

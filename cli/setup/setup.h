/* `spvgen doctor`, `enable` and `disable`. They are a program of their own, since the doctor loads
 * the driver and spvgen itself is linked statically. */
#ifndef CLI_SETUP_SETUP_H
#define CLI_SETUP_SETUP_H

#include "cli/support/buffer.h"

enum scope { FOR_USER, FOR_SYSTEM };

enum verdict switch_on(enum scope scope, const char *adapter_folder);
enum verdict switch_off(enum scope scope);
bool is_switched_on(enum scope scope);

/* Prints the report. Returns whether a program would get right values from spvgen's code. */
bool run_doctor(const char *adapter_folder, unsigned timeout_seconds);

#endif
